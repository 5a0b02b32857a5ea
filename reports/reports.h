#pragma once

#include <string>

#include "model/report.h"

// One function for each format. Each depends on its arguments alone, and keeps users' text as text.
namespace headroom::reports {

struct TerminalStyle {
  int width = 100;
  bool colour = false;
  int height = 40;  // lines; every part keeps its first entry, even where that takes more
};

// One screen. Its last line says what to do next with the files in `out_dir`.
std::string terminal(const Report& report, const std::string& out_dir, TerminalStyle style);

std::string markdown(const Report& report);

// One file that needs no network.
std::string html(const Report& report);

// Thresholds and invariants as test cases.
std::string junit(const Report& report);

// The findings marked in_apply_sql, word for word and in order. There is no transaction around
// them, because an index cannot be built concurrently inside one.
std::string apply_sql(const Report& report);
// The same for in_review_sql, each with its risk. It runs after apply.sql.
std::string review_sql(const Report& report);
// Takes them back, last first.
std::string undo_sql(const Report& report);

}  // namespace headroom::reports
