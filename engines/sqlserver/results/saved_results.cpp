#include "engines/sqlserver/results/saved_results.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "base/units.h"
#include "base/utf8.h"
#include "engines/sqlserver/results/saved_text.h"

namespace headroom::sqlserver {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostFiles = 200;
constexpr std::size_t kMostBytes = 50'000'000;  // of one file's text
constexpr const char* kHowTo = "`headroom inspect --script` prints the script that gives them";

// A folder may hold other things too, but one of these was meant for us.
bool is_meant_as_results(const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  return extension == ".csv" || extension == ".tsv" || extension == ".rpt";
}

std::vector<fs::path> files_in(const fs::path& place) {
  std::error_code error;
  if (fs::exists(place, error) && !fs::is_directory(place, error)) return {place};
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(place, error)) {
    // Hidden files, and Excel's locks.
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.') || name.starts_with("~$") || !fs::is_regular_file(entry)) continue;
    files.push_back(entry.path());
    if (files.size() > kMostFiles) {
      throw InputError(
          fmt::format("{}: holds more than {} files. Give the results a folder of "
                      "their own.",
                      place.string(), kMostFiles));
    }
  }
  if (error) throw InputError(fmt::format("{}: {}", place.string(), error.message()));
  std::ranges::sort(files);
  return files;
}

// Empty for a file that is no text of ours, and was not meant to be.
std::string text_of(const fs::path& file) try {
  std::string text;
  TextStream stream(file);
  for (std::size_t checked = 0; stream.append_to(text); checked = text.size()) {
    if (text.find('\0', checked) != std::string::npos) {
      throw StreamError("it is not text. Save it as CSV, in UTF-8 or with a byte-order mark");
    }
    if (text.size() > kMostBytes) {
      throw StreamError("it is larger than " + format_bytes(kMostBytes));
    }
  }
  if (!is_utf8(text + '\n') && is_meant_as_results(file)) throw StreamError(kNotUnicode);
  return text;
} catch (const StreamError& error) {
  if (!is_meant_as_results(file)) return {};
  throw InputError(fmt::format("{}: {}", file.string(), error.what()));
}

// Its statements could pass for rows.
bool is_trace(std::string_view text) {
  constexpr std::size_t kOpening = 4096;
  const std::string_view opening = text.substr(0, kOpening);
  return trimmed(opening).starts_with('<') || opening.find("<event name=") != std::string::npos;
}

class Collector {
 public:
  void add(const fs::path& file) {
    const std::string text = text_of(file);
    if (is_trace(text)) return;
    SavedText saved = parse_saved(text, file.string());
    // Without headers, a result of no rows is saved as an empty file or a row count.
    const bool has_content = text.find_first_of(",;\t|") != std::string::npos;
    if (saved.results.empty() && saved.server_error.empty() && has_content &&
        is_meant_as_results(file)) {
      throw InputError(fmt::format("{}:1: this is none of the results that inspect reads; {}",
                                   file.string(), kHowTo));
    }
    if (all_.server_error.empty()) all_.server_error = saved.server_error;
    for (auto& [name, rows] : saved.results) {
      const auto [earlier, is_new] = all_.results.try_emplace(name, rows);
      files_.try_emplace(name, file.string());
      if (is_new || earlier->second == rows) continue;
      throw InputError(
          fmt::format("{}: the result '{}' is also in {}, with other rows. Keep each "
                      "run of the script in a folder of its own.",
                      file.string(), name, files_[name]));
    }
  }

  SavedText take() { return std::move(all_); }

 private:
  SavedText all_;
  std::map<std::string, std::string> files_;  // where each result came from
};

}  // namespace

Results read_saved_results(const fs::path& place) {
  Collector collector;
  for (const fs::path& file : files_in(place)) collector.add(file);
  SavedText saved = collector.take();
  const std::string error =
      saved.server_error.empty() ? "" : " The server answered: " + saved.server_error;
  if (saved.results.empty()) {
    throw InputError(
        fmt::format("{}: holds none of the results that inspect reads, as CSV or "
                    "text; {}.{}",
                    place.string(), kHowTo, error));
  }
  return Results([results = std::move(saved.results), error](std::string_view name) -> Answer {
    if (const auto found = results.find(name); found != results.end()) return {found->second};
    return {.why_not = fmt::format("The result '{}' is not in the files. If it has no rows, save "
                                   "it with its header.{}",
                                   name, error)};
  });
}

}  // namespace headroom::sqlserver
