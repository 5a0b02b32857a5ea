#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyzer/logs/formats/entry.h"

// PostgreSQL logs in the language of lc_messages. languages.toml has the phrases that we need.
namespace headroom::analyzer::logs {

struct SpelledLabel {
  std::string_view spelling;
  Label label;
};

// The label, in any language, that `text` ends with.
std::optional<SpelledLabel> label_ending(std::string_view text);

// Empty for a message that is in English already, or that we do not know.
std::optional<std::string> in_english(std::string_view message);

}  // namespace headroom::analyzer::logs
