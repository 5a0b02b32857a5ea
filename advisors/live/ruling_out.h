#pragma once

#include <string>
#include <vector>

#include "advisors/rules.h"
#include "model/commands/inspection.h"
#include "model/report.h"

// Which rules a watch can rule out: only those whose evidence it collected.
namespace headroom::advisors::live {

// Some statement was seen to use the store.
bool touched_tables(const Run& run);

// It tells that something does not matter, and asks for nothing.
bool is_only_an_answer(const Finding& finding);

bool names(const std::vector<NotChecked>& gaps, std::string_view rule);

// Adds to the gaps of a report that has its account each rule that lacked its evidence, and returns
// those that had it and found nothing.
std::vector<RuledOut> rule_out(Report& report);

// The run could not have shown a fault of this rule.
bool is_blind_to(const Rule& rule, const Run& run);

}  // namespace headroom::advisors::live
