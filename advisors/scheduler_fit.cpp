#include "advisors/scheduler_fit.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "advisors/rules.h"
#include "advisors/snippets.h"
#include "base/text.h"
#include "model/commands/digest.h"

namespace headroom::advisors {
namespace {

bool says_banned(const std::string& text, const Scheduler::Ban& ban) {
  return lower_case(text).find(lower_case(ban.containing)) != std::string::npos;
}

constexpr std::string_view kSeconds = "{seconds}";

std::string with_seconds(std::string example, const std::string& seconds) {
  for (std::size_t at = 0; (at = example.find(kSeconds)) != std::string::npos;)
    example.replace(at, kSeconds.size(), seconds);
  return example;
}

// One that governs the statement's sender comes before those that govern all.
std::vector<const Scheduler::Setting*> settings_for(const Scheduler& scheduler,
                                                    const Finding& finding) {
  const std::string sender =
      finding.statements.empty() ? "" : scheduler.sender_of(finding.statements.front().sql);
  std::vector<const Scheduler::Setting*> settings;
  for (const Scheduler::Setting& setting : scheduler.settings) {
    if (std::ranges::count(setting.rules, finding.rule) > 0) settings.push_back(&setting);
  }
  std::ranges::stable_sort(settings, {}, [&](const Scheduler::Setting* setting) {
    return setting->sender.empty() ? 1 : setting->sender == sender ? 0 : 2;
  });
  return settings;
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
  const auto value = std::ranges::find(finding.snippets, kAnyClient, &Snippet::client);
  const std::string seconds = value == finding.snippets.end() ? "" : value->text;
  std::erase_if(finding.snippets, [&](const Snippet& snippet) {
    return !scheduler.client.empty() && !snippet.client.empty() &&
           snippet.client != scheduler.client;
  });
  bool is_told = finding.action.empty() || seconds.empty();
  for (const Scheduler::Setting* setting : settings_for(scheduler, finding)) {
    const bool takes_value = setting->example.find(kSeconds) != std::string::npos;
    const bool has_line = !setting->example.empty() && !(takes_value && seconds.empty());
    const std::string line = has_line ? with_seconds(setting->example, seconds) : setting->name;
    finding.snippets.push_back(
        {fmt::format("{}. {}: {}", scheduler.name, setting->about, setting->where), line});
    if (!takes_value || std::exchange(is_told, true)) continue;
    finding.action = fmt::format("Raise {}'s timeout to {} s with '{}'. {}.", scheduler.name,
                                 seconds, on_one_line(line), setting->where);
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
