#pragma once

#include <fstream>
#include <sstream>
#include <string>

#include "model/json/json.h"

namespace headroom::reports {

// A report in format 1, with model-written figures and something in every section. The file must
// never change: it stands for the reports that users have kept.
inline std::string stored_text() {
  std::ostringstream text;
  text << std::ifstream(HEADROOM_SOURCE_DIR "/tests/reports/stored/format-1.json").rdbuf();
  return text.str();
}

inline Report tune_report() { return report_from_json(stored_text()); }

inline Report stress_report() {
  Report report = tune_report();
  report.command = "stress";
  report.findings.clear();
  report.combined.reset();
  report.trace.reset();
  return report;
}

inline Report trace_report() { return {.command = "trace", .trace = tune_report().trace}; }

}  // namespace headroom::reports
