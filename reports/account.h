#pragma once

#include <string>

#include "model/report.h"
#include "reports/formats/document.h"

// The account in words: the first paragraph, and where the time went. All of these give nothing for
// a report that has no account.
namespace headroom::reports {

// What the largest fault costs in time, and what its fix gains: "'SELECT …' takes 1.3 s a call, and
// 51% of the database's time. With this index it takes 2 ms." Empty where no statement is at fault.
std::string lead_of(const Report& report);

// For a report without faults: that it is healthy, or why we cannot say so.
Text outcome_text(const Report& report);

// Adds how much of the time was judged, and the doubts that the headline has not told.
void add_coverage(const Report& report, Verdict& verdict);

// The statements that take the most time, with their assessments.
Sheet time_sheet(const Report& report, std::size_t most_rows);
Section account_section(const Report& report);

}  // namespace headroom::reports
