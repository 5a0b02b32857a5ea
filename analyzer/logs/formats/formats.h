#pragma once

#include <string_view>

#include "analyzer/logs/formats/entry.h"
#include "analyzer/logs/formats/prefix.h"
#include "model/dialect.h"

namespace headroom::analyzer::logs {

// One way in which a server writes its log. Both functions take any bytes and are thread-safe.
struct Format {
  std::string_view name;
  Dialect dialect;
  // Whether the log can be cut before `line`, which follows `previous`.
  bool (*starts_entry)(std::string_view previous, std::string_view line, const LineStyle& style);
  // Fills in the entries, and counts the lines.
  void (*parse)(Chunk& chunk, const LineStyle& style);
};

// One for each file of that name.
extern const Format kStderrLog;
extern const Format kCsvLog;
extern const Format kJsonLog;
extern const Format kSlowLog;
extern const Format kMariadbSlowLog;  // the same, told by the QC_hit in each entry

}  // namespace headroom::analyzer::logs
