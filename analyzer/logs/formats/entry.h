#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace headroom::analyzer::logs {

// What stands before the colon in a line of PostgreSQL's log.
enum class Label {
  log,
  notice,  // also WARNING, INFO and DEBUG
  error,   // also FATAL
  panic,
  slow,  // no label, but a record of a slow log
  // These go on with the entry before them.
  detail,
  context,
  statement,
  hint,  // also QUERY, LOCATION and BACKTRACE
};

constexpr bool starts_entry(Label label) { return label < Label::detail; }

// One message of a server, in whichever format it was. The views point into its Chunk.
struct Entry {
  std::uint64_t line = 0;  // in the chunk, from 0
  std::optional<double> at;
  std::uint64_t session = 0;  // 0 where the log does not say
  Label severity = Label::log;
  std::string_view code;  // SQLSTATE
  std::string_view database;
  std::string_view message;  // of a slow log: the record's header
  std::string_view detail;
  std::string_view context;
  std::string_view sql;  // the statement that the message is about
};

// Whole entries of a log. Parsing decodes `text` in place.
struct Chunk {
  std::string text;
  std::vector<Entry> entries;
  std::uint64_t lines = 0;
  std::uint64_t skipped_lines = 0;

  char* writable(const char* place) { return text.data() + (place - text.data()); }
};

}  // namespace headroom::analyzer::logs
