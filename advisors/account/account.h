#pragma once

#include <string>
#include <vector>

#include "model/report.h"

// From the statements of a run and the findings about them, to an outcome. That no rule fired says
// nothing: a store is healthy only where nearly all of its time was judged, and found efficient.
namespace headroom::advisors {

enum class Predictions {
  stand,         // nothing could be tried, so a likely fix counts as one
  need_a_trial,  // a fix that was not verified leaves its statement costly
};

// Assesses each statement of the report's run, appends a costly-statement finding for those that no
// finding fixes, and sets Finding::saved_share and Report::account. A predicted fix for a statement
// that is out of proportion becomes a warning. `doubts` join those of the run.
void add_account(Report& report, Predictions predictions, std::vector<std::string> doubts = {});

// For a command that stopped early: its outcome is `unsure`, unless it has found a fault.
void leave_open(Report& report);

// Of the run's time, what the finding's fix would save. 0 where it names no statement.
double saved_share(const Finding& finding, const Run& run);

// Sets the outcome from the shares, the doubts and the report's findings, and adds a doubt where
// too little time is efficient. `unjudged` says what the largest unjudged statement is, if any.
void conclude(Account& account, const Report& report, const std::string& unjudged);

}  // namespace headroom::advisors
