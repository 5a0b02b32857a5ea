#include "advisors/live/manual.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "advisors/mariadb/forms.h"
#include "advisors/rules.h"
#include "advisors/scheduler_fit.h"
#include "advisors/usage.h"
#include "base/text.h"
#include "base/units.h"
#include "model/traits.h"

namespace headroom::advisors::live {
namespace {

using Recommendation = Scheduler::Recommendation;

std::string as_switch(const std::string& value) {
  std::string word = lower_case(value);
  if (word == "1" || word == "true" || word == "yes") return "on";
  return word == "0" || word == "false" || word == "no" ? "off" : word;
}

// Servers count memory in powers of two.
std::string amount_text(double amount) {
  if (amount >= 0x1p30) return format_number(amount / 0x1p30) + " GiB";
  return amount >= 0x1p20 ? format_number(amount / 0x1p20) + " MiB" : format_number(amount);
}

// A share is of what the other setting will be once it is put right too.
std::optional<double> least_for(const Recommendation& wish, const Scheduler& scheduler,
                                const Server& server) {
  if (!wish.at_least_share) return wish.at_least;
  const auto other = server.settings.find(wish.of);
  double whole = other == server.settings.end() ? 0 : amount_in(other->second).value_or(0);
  for (const Recommendation& sibling : scheduler.recommendations) {
    if (sibling.setting == wish.of) whole = std::max(whole, sibling.at_least.value_or(0));
  }
  return whole * *wish.at_least_share;
}

std::optional<Finding> unmet(const Recommendation& wish, const Scheduler& scheduler,
                             const Server& server) {
  const auto setting = server.settings.find(wish.setting);
  if (setting == server.settings.end()) return std::nullopt;
  const std::optional<double> least = least_for(wish, scheduler, server);
  const std::optional<double> amount = amount_in(setting->second);
  if (least ? amount.value_or(*least) >= *least
            : as_switch(setting->second) == as_switch(wish.equals)) {
    return std::nullopt;
  }
  const std::string wanted = least ? "at least " + amount_text(*least) : wish.equals;
  Finding finding{.rule = std::string(kServerSettings.id),
                  .severity = wish.severity,
                  .subject = {About::setting, wish.setting},
                  .summary = fmt::format("{} is {}, and {} asks for {}.", wish.setting,
                                         least ? amount_text(*amount) : setting->second,
                                         scheduler.name, wanted),
                  .action = fmt::format("Set {} to {}.", wish.setting, wanted)};
  if (!wish.why.empty()) finding.evidence = {wish.why};
  if (!wish.fix.text.empty()) finding.snippets = {wish.fix};
  if (traits_of(server.dialect).persists_settings) {
    const std::string value = least ? fmt::format("{:.0f}", std::ceil(*least)) : wish.equals;
    finding.snippets.push_back(mariadb::set_persist(wish.setting, value));
  }
  return finding;
}

std::optional<Finding> unpurged(const Run& run, const Scheduler& scheduler) {
  constexpr double kManyRows = 1e6;
  const Scheduler::Retention& retention = *scheduler.retention;
  double rows = 0;
  double bytes = 0;
  for (const Table& table : run.catalog.tables) {
    const auto names_it = [&](const std::string& pattern) {
      return matches(pattern, table.name.name);
    };
    if (std::ranges::none_of(retention.tables, names_it)) continue;
    const auto purges_it = [&](const Statement& statement) {
      return has_access(run, statement, table,
                        [](const Access& access) { return access.write == Write::remove; });
    };
    const TableActivity activity = table.all_time.value_or(table.activity);
    const bool loses_rows = activity.deletes > 0.01 * std::max(activity.inserts, table.after.rows);
    if (loses_rows || std::ranges::any_of(run.statements, purges_it)) return std::nullopt;
    rows += table.after.rows;
    bytes += table.after.bytes;
  }
  // No count of deletes is not a count of none.
  if (std::ranges::count(run.unseen, Evidence::index_use, &Unseen::evidence) > 0) {
    return Finding{
        .rule = std::string(kHistoryGrowth.id),
        .actor = Actor::configuration,
        .subject = {About::server, "retention"},
        .summary = fmt::format(
            "The server counts no deletes, so we cannot tell whether {} purges its history.",
            scheduler.name),
        .action = "Check that a retention is set.",
        .evidence = {retention.by_default}};
  }
  return Finding{
      .rule = std::string(kHistoryGrowth.id),
      .severity =
          rows >= kManyRows ? std::min(Severity::warning, retention.severity) : retention.severity,
      .actor = Actor::configuration,
      .subject = {About::server, "retention"},
      .summary =
          fmt::format("Nothing shows that {} purges its history, so the store grows without bound.",
                      scheduler.name),
      .action = fmt::format("Set a retention, so that {} purges old jobs.", scheduler.name),
      .evidence =
          {retention.by_default,
           fmt::format(
               "Its history has {} rows in {}, and the server shows next to no deletes from it.",
               format_number(rows), format_bytes(bytes))},
      .caveats = {"Its settings are not in the database. If a purge is set and has had nothing to "
                  "do yet, all is well.",
                  "A purge deletes data, and the first one on a large store can take long."}};
}

// In place of any finding that says the same in general terms.
void put(Finding finding, const Scheduler& scheduler, Advice& advice) {
  std::erase_if(advice.proposals, [&](const Proposal& other) {
    return other.finding.rule == finding.rule && other.finding.subject.name == finding.subject.name;
  });
  finding.basis = fmt::format("What the makers of {} document{}.", scheduler.name,
                              scheduler.manual.empty() ? "" : ", at " + scheduler.manual);
  advice.proposals.push_back({.finding = std::move(finding)});
}

}  // namespace

void follow_manual(const Run& run, const Scheduler& scheduler, Advice& advice) {
  std::erase_if(advice.proposals, [&](const Proposal& proposal) {
    return is_banned_answer(proposal.finding, scheduler);
  });
  for (Proposal& proposal : advice.proposals) withhold_banned(scheduler, proposal.finding);
  for (const Recommendation& wish : scheduler.recommendations) {
    if (auto finding = unmet(wish, scheduler, run.server))
      put(std::move(*finding), scheduler, advice);
  }
  const std::optional<Scheduler::Retention>& retention = scheduler.retention;
  if (auto finding =
          retention && !retention->purges_by_default ? unpurged(run, scheduler) : std::nullopt) {
    put(std::move(*finding), scheduler, advice);
  }
  for (Proposal& proposal : advice.proposals) {
    point_to_settings(scheduler, proposal.finding);
  }
}

}  // namespace headroom::advisors::live
