#include "advisors/live/ruling_out.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/wording.h"
#include "base/units.h"
#include "model/limits.h"
#include "model/server/live.h"

namespace headroom::advisors::live {
namespace {

// Empty where we saw enough.
std::string what_was_unseen(const Rule& rule, const Run& run) {
  const Live& live = *run.live;
  if (live.is_down()) return "The server does not answer.";
  if (rule.needs_on(run.server.dialect, Evidence::sessions) &&
      (!live.facts.sees_sessions || run.activity.looks == 0))
    return "The server's sessions could not be watched.";
  if (!rule.needs_on(run.server.dialect, Evidence::statements)) return "";
  if (!live.facts.counts_statements) return "The server's counts of statements could not be read.";
  if (live.counts.statement_evictions > 0)
    return "The server had no room to count every statement.";
  if (touched_tables(run)) return "";
  return live.facts.single_look ? "The results have no statement that used the store."
                                : "No statement was counted on the store during the watch. Watch "
                                  "again while it is slow, or for longer.";
}

std::string what_is_unexplained(const Rule& rule, const Report& report) {
  if (!rule.needs_on(report.run->server.dialect, Evidence::statements)) return "";
  if (const double judged = report.account->judged_share(); judged < limits::kHealthyShare)
    return fmt::format("Only {} of the statements' time could be judged.", format_share(judged));
  const std::vector<Statement>& statements = report.run->statements;
  const auto costly = std::ranges::find(statements, Assessment::costly,
                                        [](const Statement& one) { return one.entry.assessment; });
  if (!rule.may_explain_cost || costly == statements.end()) return "";
  return fmt::format("{} is costly, and its cause was not found.", cited(*costly));
}

}  // namespace

bool touched_tables(const Run& run) {
  return std::ranges::any_of(run.statements, [](const Statement& statement) {
    return statement.work.buffers > 0 || (statement.shape && !statement.shape->accesses.empty());
  });
}

bool is_only_an_answer(const Finding& finding) {
  return finding.severity == Severity::note && !finding.question.empty() && finding.action.empty();
}

bool names(const std::vector<NotChecked>& gaps, std::string_view rule) {
  return std::ranges::count(gaps, rule, &NotChecked::rule) > 0;
}

std::vector<RuledOut> rule_out(Report& report) {
  std::vector<RuledOut> all;
  for (const Rule* rule : kRules) {
    const std::string_view because = rule->ruled_out_on(report.run->server.dialect);
    if (because.empty() || names(report.not_checked, rule->id)) continue;
    const bool has_fired = std::ranges::any_of(report.findings, [&](const Finding& finding) {
      return finding.rule == rule->id && !is_only_an_answer(finding);
    });
    std::string lack = what_was_unseen(*rule, *report.run);
    if (lack.empty() && !has_fired) lack = what_is_unexplained(*rule, report);
    if (!lack.empty()) {
      report.not_checked.push_back({std::string(rule->id), std::move(lack)});
    } else if (!has_fired) {
      all.push_back({std::string(rule->id), std::string(because)});
    }
  }
  return all;
}

bool is_blind_to(const Rule& rule, const Run& run) {
  return rule.needs_on(run.server.dialect, Evidence::statements)
             ? !touched_tables(run)
             : !what_was_unseen(rule, run).empty();
}

}  // namespace headroom::advisors::live
