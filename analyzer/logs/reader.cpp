#include "analyzer/logs/reader.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <future>
#include <set>

#include <fmt/core.h>

#include "analyzer/logs/event.h"
#include "analyzer/logs/formats/chunker.h"
#include "analyzer/logs/limits.h"
#include "analyzer/logs/sqlserver/files.h"
#include "base/dates.h"
#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"

namespace headroom::analyzer::logs {
namespace {

namespace fs = std::filesystem;

struct Batch {
  Chunk chunk;
  std::deque<std::string> rewritten;
  std::vector<Event> events;
  std::optional<std::uint64_t> line_in_other_encoding;
};

// The server's own words, as against the statement or the value that they quote, which may be in
// any client's encoding.
bool is_in_other_encoding(const Entry& entry) {
  constexpr std::size_t kOpening = 64;
  const std::string_view opening = entry.message.substr(0, kOpening);
  if (is_utf8(opening)) return false;
  const std::size_t statement = opening.find("statement: ");
  return !is_utf8(opening.substr(0, std::min(statement, opening.find_first_of("\"'"))));
}

// On the heap, since its views point into itself.
std::unique_ptr<Batch> parse(std::string text, const Layout* layout) {
  auto batch = std::make_unique<Batch>();
  batch->chunk.text = std::move(text);
  layout->format->parse(batch->chunk, layout->style);
  batch->events.reserve(batch->chunk.entries.size());
  for (const Entry& entry : batch->chunk.entries) {
    batch->events.push_back(event_of(entry, batch->rewritten));
    if (!batch->line_in_other_encoding && is_in_other_encoding(entry))
      batch->line_in_other_encoding = entry.line;
  }
  return batch;
}

class FileReader {
 public:
  FileReader(std::size_t number, const ReadOptions& options, const Listener& listener)
      : options_(options), listener_(listener), place_{.file = number} {}

  bool wants_more() const { return wants_more_ && !options_.stop.stop_requested(); }

  LogFile read(const LogInput& input) {
    file_.name = input.name;
    std::optional<TextStream> stream;
    try {
      input.bytes != nullptr ? stream.emplace(*input.bytes) : stream.emplace(fs::path(input.name));
    } catch (const StreamError& error) {
      throw InputError(fmt::format("{}: {}", input.name, error.what()));
    }
    if (read_if_from_sqlserver(*stream, file_, options_)) return file_;
    Chunker chunker(*stream, file_, options_.stop);
    if (const std::optional<Layout>& layout = chunker.layout()) {
      file_.format = layout->format->name;
      file_.dialect = place_.dialect = layout->format->dialect;
      file_.wrapper = layout->wrapper;
      file_.prefix = layout->prefix;
      read_chunks(chunker, *layout);
    }
    file_.is_newest_first = steps_back_ > 2 && steps_back_ > 3 * steps_on_;
    return file_;
  }

 private:
  void read_chunks(Chunker& chunker, const Layout& layout) {
    const auto launch = options_.threads > 1 ? std::launch::async : std::launch::deferred;
    const std::size_t most_ahead = options_.threads > 1 ? options_.threads + 1 : 0;
    std::deque<std::pair<std::size_t, std::future<std::unique_ptr<Batch>>>> ahead;
    std::size_t bytes_ahead = 0;
    for (bool ended = false; wants_more() && !(ended && ahead.empty());) {
      if (!ended && ahead.size() <= most_ahead && bytes_ahead < kBytesInFlight) {
        std::string text = chunker.next();
        const std::size_t size = text.size();
        ended = size == 0;
        bytes_ahead += size;
        if (!ended) ahead.emplace_back(size, std::async(launch, parse, std::move(text), &layout));
      } else {
        tell(*ahead.front().second.get());
        bytes_ahead -= ahead.front().first;
        ahead.pop_front();
      }
    }
  }

  void tell(const Batch& batch) {
    if (const auto& line = batch.line_in_other_encoding)
      throw InputError(fmt::format("{}:{}: {}", file_.name, file_.lines + *line + 1, kNotUnicode));
    for (const Event& event : batch.events) {
      place_.line = file_.lines + event.entry->line + 1;
      if (event.entry->at) note_time(*event.entry->at);
      const bool is_outside = place_.at && (place_.at < options_.since ||
                                            (options_.until && place_.at >= options_.until));
      if (wants_more_ && !is_outside) wants_more_ = listener_(event, place_);
    }
    file_.lines += batch.chunk.lines;
    file_.skipped_lines += batch.chunk.skipped_lines;
    file_.entries += batch.events.size();
    options_.on_progress(file_);
  }

  void note_time(double at) {
    if (place_.at && at != place_.at) ++(at < place_.at ? steps_back_ : steps_on_);
    place_.at = at;
    file_.first_at = std::min(file_.first_at.value_or(at), at);
    file_.last_at = std::max(file_.last_at.value_or(at), at);
  }

  const ReadOptions& options_;
  const Listener& listener_;
  Place place_;
  LogFile file_;
  std::uint64_t steps_on_ = 0;
  std::uint64_t steps_back_ = 0;
  bool wants_more_ = true;
};

std::vector<LogInput> with_folders_opened(std::vector<LogInput> inputs) {
  std::vector<LogInput> files;
  for (LogInput& input : inputs) {
    std::error_code error;
    if (input.bytes != nullptr || !fs::is_directory(input.name, error)) {
      files.push_back(std::move(input));
      continue;
    }
    std::set<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(input.name, error)) {
      if (entry.is_regular_file(error)) names.insert(entry.path().string());
    }
    if (names.empty()) throw InputError(input.name + ": the folder has no readable files");
    for (const std::string& name : names) files.push_back({name});
  }
  return files;
}

// Where log_destination names several formats, the server writes each entry to a file of each. Of
// those, stderr's is the one that may lack entries.
void keep_one_format(std::vector<LogInput>& inputs) {
  std::set<std::string> names;
  for (const LogInput& input : inputs) names.insert(input.name);
  std::erase_if(inputs, [&](const LogInput& input) {
    const fs::path path = input.name;
    const auto has_twin = [&](const char* extension) {
      return names.contains(fs::path(path).replace_extension(extension).string());
    };
    return (path.extension() == ".log" && (has_twin(".csv") || has_twin(".json"))) ||
           (path.extension() == ".csv" && has_twin(".json"));
  });
}

// Names do not tell the order: postgresql.log.10 sorts before .2, and both are older than .1.
void sort_by_age(std::vector<LogInput>& inputs) {
  const auto can_read_twice = [](const LogInput& input) {
    std::error_code unknown;
    return input.bytes == nullptr &&
           (fs::is_regular_file(input.name, unknown) || !fs::exists(input.name, unknown));
  };
  if (inputs.size() < 2 || !std::ranges::all_of(inputs, can_read_twice)) return;
  const Listener until_a_time = [](const Event&, const Place& place) { return !place.at; };
  const ReadOptions options;
  std::multimap<std::optional<double>, LogInput> by_start;
  for (LogInput& input : inputs) {
    const LogFile start = FileReader(0, options, until_a_time).read(input);
    by_start.emplace(start.first_at, std::move(input));
  }
  inputs.clear();
  for (auto& [start, input] : by_start) inputs.push_back(std::move(input));
}

}  // namespace

std::vector<LogFile> read_logs(std::vector<LogInput> inputs, const ReadOptions& options,
                               const Listener& listener) {
  inputs = with_folders_opened(std::move(inputs));
  keep_one_format(inputs);
  sort_by_age(inputs);
  std::vector<LogFile> files;
  for (const LogInput& input : inputs) {
    FileReader reader(files.size(), options, listener);
    files.push_back(reader.read(input));
    if (!reader.wants_more()) break;
  }
  if (std::ranges::any_of(files, [](const LogFile& file) { return file.entries > 0; }))
    return files;
  if (options.stop.stop_requested()) throw Interrupted();
  if (!files.empty() &&
      std::ranges::all_of(files, [](const LogFile& file) { return file.damage.has_value(); }))
    throw InputError(files[0].name + ": " + *files[0].damage);
  refuse_logs(files,
              "nothing here reads as PostgreSQL's stderr, csvlog or jsonlog, or as a slow log of "
              "MySQL or MariaDB");
}

void refuse_logs(const std::vector<LogFile>& files, std::string_view cause) {
  throw InputError(fmt::format(
      "{}{}: {}.\n"
      "For PostgreSQL, set log_min_duration_statement = 0 (or a threshold, if not for --replay), "
      "log_lock_waits = on, log_connections = on, log_disconnections = on, log_temp_files = 0, "
      "log_autovacuum_min_duration = 0 and lc_messages = 'C'.\n"
      "For MySQL or MariaDB, set slow_query_log = ON, log_output = FILE and long_query_time = 0 "
      "(or a threshold).\n"
      "For SQL Server, `headroom digest --script` prints a trace's session, and how to save it.",
      files.empty() ? "no file" : files[0].name, files.size() > 1 ? " and the other files" : "",
      cause));
}

double parse_log_time(std::string_view text, std::string_view what) {
  for (const char* rest_of_it : {"", ":00", " 00:00:00"}) {
    const std::string whole = std::string(trimmed(text)) + rest_of_it;
    std::string_view rest = whole;
    if (const std::optional<double> time = take_time(rest); time && rest.empty()) return *time;
  }
  throw InputError(
      fmt::format("{}: '{}' is not a time such as '2024-03-01 14:05'. Give it on the log's clock, "
                  "with no zone.",
                  what, text));
}

}  // namespace headroom::analyzer::logs
