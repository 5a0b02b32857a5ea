#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/logs/formats/entry.h"

// A line of PostgreSQL's stderr format is "PREFIX LABEL:  MESSAGE". The prefix is whatever
// log_line_prefix says, so we find the label first, and know the prefix's fields by their form.
namespace headroom::analyzer::logs {

// What one line alone cannot tell.
struct LineStyle {
  bool has_one_space = false;  // after the label; a relay or a web page has dropped the other
  // Which of the prefix's bare numbers is the process id, where nothing marks that.
  std::optional<std::size_t> process_number;
};

struct Header {
  std::string_view prefix;
  Label label = Label::log;
  std::string_view message;
};

// The views are parts of the prefix, and empty for a field that it lacks.
struct PrefixFields {
  std::optional<double> at;
  std::string_view time;
  std::string_view session;
  std::string_view database;
};

std::optional<Header> header_of(std::string_view line, const LineStyle& style);
PrefixFields fields_of(std::string_view prefix, const LineStyle& style);

// Both take the first lines of a log.
LineStyle infer_style(std::string_view sample);
// Such as "%m [%p] …@%d ". It holds nothing of the log but punctuation and the names of fields.
std::string infer_prefix(std::string_view sample, const LineStyle& style);

// For Entry::session. A process id stands for itself.
std::uint64_t session_number(std::string_view id);

}  // namespace headroom::analyzer::logs
