#pragma once

#include <string>

#include "model/report.h"

// The files that `check` writes for CI, besides junit.xml.
namespace headroom::reports {

// Markdown that fits a comment on a pull request.
std::string gate_summary(const Report& report);

// GitHub Actions' workflow commands, one a line.
std::string annotations(const Report& report);

// The whole migration in its safe form. Empty where none passed.
std::string safe_sql(const Report& report);

}  // namespace headroom::reports
