#pragma once

#include <vector>

#include "model/dialect.h"
#include "model/finding.h"

namespace headroom::advisors {

struct Timeouts {
  double connect_ms = 0;
  double statement_ms = 0;
  double lock_ms = 0;  // below statement_ms, or it would never fire
};

// The line to paste, for each client library.
std::vector<Snippet> timeout_snippets(const Timeouts& timeouts,
                                      Dialect dialect = Dialect::postgres);

}  // namespace headroom::advisors
