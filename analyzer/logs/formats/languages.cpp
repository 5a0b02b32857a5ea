#include "analyzer/logs/formats/languages.h"

#include <algorithm>
#include <array>
#include <vector>

#include <toml++/toml.h>

#include "base/embedded.h"
#include "sql/message.h"

namespace headroom::analyzer::logs {

const EmbeddedFiles& language_files();

namespace {

constexpr auto kEnglish = std::to_array<SpelledLabel>({{"LOG", Label::log},
                                                       {"DETAIL", Label::detail},
                                                       {"ERROR", Label::error},
                                                       {"STATEMENT", Label::statement},
                                                       {"CONTEXT", Label::context},
                                                       {"FATAL", Label::error},
                                                       {"PANIC", Label::panic},
                                                       {"WARNING", Label::notice},
                                                       {"NOTICE", Label::notice},
                                                       {"INFO", Label::notice},
                                                       {"DEBUG", Label::notice},
                                                       {"HINT", Label::hint},
                                                       {"QUERY", Label::hint},
                                                       {"LOCATION", Label::hint},
                                                       {"BACKTRACE", Label::hint}});

struct Translations {
  Translations() : file(toml::parse(language_files().at("languages.toml"))) {
    for (const SpelledLabel& english : kEnglish) {
      const toml::array* spellings = file["labels"][english.spelling].as_array();
      if (spellings == nullptr) continue;
      for (const toml::node& one : *spellings) {
        labels.push_back({one.as_string()->get(), english.label});
      }
    }
    for (const auto& [english, patterns] : *file["messages"].as_table()) {
      for (const toml::node& one : *patterns.as_array()) {
        messages.emplace_back(one.as_string()->get(), english.str());
      }
    }
    // One phrase may be the start or the end of another.
    std::ranges::sort(labels, std::greater(), [](const auto& one) { return one.spelling.size(); });
    std::ranges::sort(messages, std::greater(), [](const auto& one) { return one.first.size(); });
  }

  toml::table file;
  std::vector<SpelledLabel> labels;
  std::vector<std::pair<std::string_view, std::string_view>> messages;  // with their English
};

const Translations& translations() {
  static const Translations all;
  return all;
}

}  // namespace

std::optional<SpelledLabel> label_ending(std::string_view text) {
  for (const SpelledLabel& one : kEnglish) {
    if (text.ends_with(one.spelling)) return one;
  }
  for (const SpelledLabel& one : translations().labels) {
    if (text.ends_with(one.spelling)) return one;
  }
  return std::nullopt;
}

std::optional<std::string> in_english(std::string_view message) {
  for (const auto& [pattern, english] : translations().messages) {
    if (const std::optional<Holes> holes = matched(pattern, message))
      return filled(english, *holes);
  }
  return std::nullopt;
}

}  // namespace headroom::analyzer::logs
