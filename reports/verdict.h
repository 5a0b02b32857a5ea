#pragma once

#include <cstdint>
#include <vector>

#include "model/report.h"
#include "reports/formats/document.h"

// What a report comes to. Every format takes its verdict and its order of findings from here.
namespace headroom::reports {

Verdict verdict_of(const Report& report);

// Each finding is in exactly one group. They point into the report.
struct FindingGroups {
  std::vector<const Finding*> changes;  // verified ones by gain, then the rest by severity
  std::vector<const Finding*> answers;  // notes that answer a question
  std::vector<const Finding*> refuted;
  std::vector<const Finding*> notes;
};
FindingGroups groups_of(const Report& report);

// Those marked in_apply_sql, in the order to apply them.
std::vector<const Finding*> findings_to_apply(const Report& report);
// The same for in_review_sql.
std::vector<const Finding*> findings_to_review(const Report& report);

// The report's own list with the run's, each entry once.
std::vector<NotChecked> all_not_checked(const Report& report);

struct Totals {
  std::uint64_t scheduled = 0;
  std::uint64_t failed = 0;
  std::uint64_t skipped = 0;
  std::uint64_t timeouts = 0;
  Histogram foreground_ms;
};
Totals totals_of(const Run& run);

}  // namespace headroom::reports
