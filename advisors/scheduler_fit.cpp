#include "advisors/scheduler_fit.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/rules.h"
#include "base/text.h"
#include "model/commands/digest.h"

namespace headroom::advisors {
namespace {

bool says_banned(const std::string& text, const Scheduler::Ban& ban) {
  return lower_case(text).find(lower_case(ban.containing)) != std::string::npos;
}

void fit_findings(Report& report) {
  const Scheduler& scheduler = *report.scheduler;
  std::erase_if(report.findings,
                [&](const Finding& finding) { return is_banned_answer(finding, scheduler); });
  for (Finding& finding : report.findings) {
    const bool was_applied = finding.in_apply_sql;
    withhold_banned(scheduler, finding);
    // That trial no longer measures apply.sql.
    if (was_applied && !finding.in_apply_sql) report.combined.reset();
    point_to_settings(scheduler, finding);
  }
}

}  // namespace

bool is_banned_answer(const Finding& finding, const Scheduler& scheduler) {
  return !finding.question.empty() && finding.action.empty() &&
         std::ranges::any_of(scheduler.bans, [&](const Scheduler::Ban& ban) {
           return says_banned(finding.summary, ban);
         });
}

void withhold_banned(const Scheduler& scheduler, Finding& finding) {
  for (const Scheduler::Ban& ban : scheduler.bans) {
    std::erase_if(finding.snippets,
                  [&](const Snippet& snippet) { return says_banned(snippet.text, ban); });
    for (Grid& grid : finding.grids) {
      std::erase_if(grid.rows, [&](const auto& row) { return says_banned(joined(row, " "), ban); });
    }
    if (!says_banned(finding.action, ban) && !says_banned(finding.apply, ban)) continue;
    finding.action = finding.apply = finding.undo = finding.lock = "";
    finding.in_apply_sql = finding.in_review_sql = false;
    finding.risk = finding.risk_query = "";
    finding.caveats.push_back("The usual fix is withheld. " + ban.why);
  }
}

void point_to_settings(const Scheduler& scheduler, Finding& finding) {
  // Its own purge knows which rows belong together.
  const std::optional<Scheduler::Retention>& retention = scheduler.retention;
  if (finding.rule == kHistoryGrowth.id && retention && !retention->fix.text.empty()) {
    finding.snippets = {retention->fix};
  }
  std::erase_if(finding.snippets, [&](const Snippet& snippet) {
    return !scheduler.client.empty() && !snippet.client.empty() &&
           snippet.client != scheduler.client;
  });
  for (const Scheduler::Setting& setting : scheduler.settings) {
    if (std::ranges::count(setting.rules, finding.rule) == 0) continue;
    finding.snippets.push_back(
        {fmt::format("{}. {}: {}", scheduler.name, setting.about, setting.where),
         setting.example.empty() ? setting.name : setting.example});
  }
}

void fit_to_scheduler(Report& report) {
  const auto name_senders = [&](auto& statements) {
    for (auto& one : statements) one.entry.sender = report.scheduler->sender_of(one.sql);
  };
  if (report.digest) {
    name_senders(report.digest->statements);
    fit_findings(report);
  } else if (report.run) {
    name_senders(report.run->statements);
    // A live store's findings were fitted before its verdict was drawn from them.
    if (!report.run->live) fit_findings(report);
  }
}

}  // namespace headroom::advisors
