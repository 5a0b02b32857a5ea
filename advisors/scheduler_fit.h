#pragma once

#include "model/report.h"
#include "model/server/scheduler.h"

// What a known scheduler's profile changes in the findings of any command.
namespace headroom::advisors {

// Its answer is itself advice that the scheduler bans.
bool is_banned_answer(const Finding& finding, const Scheduler& scheduler);
void withhold_banned(const Scheduler& scheduler, Finding& finding);
// Puts the scheduler's own settings in place of those of client libraries that it does not use.
void point_to_settings(const Scheduler& scheduler, Finding& finding);

// Does all that to a finished report that has a scheduler, and says who sends each statement.
void fit_to_scheduler(Report& report);

}  // namespace headroom::advisors
