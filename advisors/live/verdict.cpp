#include "advisors/live/verdict.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "advisors/live/forms.h"
#include "advisors/live/ruling_out.h"
#include "advisors/timing.h"
#include "advisors/wording.h"
#include "base/units.h"

namespace headroom::advisors::live {
namespace {

std::string_view doing(WaitKind kind) {
  constexpr std::array words{"running",
                             "waiting for locks",
                             "reading or writing data",
                             "flushing the log",
                             "waiting for a replica",
                             "contending inside the server",
                             "waiting for their client",
                             "sleeping",
                             "waiting for something else"};
  return words.at(static_cast<std::size_t>(kind));
}

double mean_ms(const Statement& statement) {
  return statement.calls > 0 ? ratio(statement.work.server_ms, statement.calls)
                             : statement.longest_ms.value_or(0);
}

// On average, without those that wait for their client.
double sessions_at_work(const Activity& activity) {
  return ratio(busy_samples(activity) - samples_of(activity, WaitKind::client), activity.looks);
}

// Empty where the server is neither hard at work nor slow.
std::string sign_of_strain(const Run& run) {
  constexpr double kHardAtWork = 1;
  constexpr double kSlowMs = 500;
  if (const double working = sessions_at_work(run.activity); working >= kHardAtWork) {
    const auto main = std::ranges::find_if(
        run.activity.waits, [](const Wait& wait) { return wait.kind != WaitKind::client; });
    return fmt::format("the server is busy: on average {} sessions were at work, mostly {}",
                       format_number(working), doing(main->kind));
  }
  const auto slowest = std::ranges::max_element(run.statements, {}, mean_ms);
  if (slowest == run.statements.end() || mean_ms(*slowest) < kSlowMs) return "";
  return fmt::format("{} takes {}", cited(slowest->sql), format_ms(mean_ms(*slowest)));
}

bool is_idle(const Run& run) {
  const LiveFacts& facts = run.live->facts;
  const auto is_unjudged = [](const Statement& one) {
    return one.entry.assessment == Assessment::unjudged;
  };
  const auto was_used = [](const Table& table) { return table.activity.buffers > 0; };
  // Samples miss most statements, and the tables' counters do not.
  const bool may_have_missed = !facts.counts_statements || run.live->counts.statement_evictions > 0;
  return !facts.single_look && facts.sees_sessions && !run.catalog.tables.empty() &&
         !touched_tables(run) && sessions_at_work(run.activity) <= 0 &&
         std::ranges::none_of(run.statements, is_unjudged) &&
         !(may_have_missed && std::ranges::any_of(run.catalog.tables, was_used));
}

}  // namespace

Inspection inspection_of(const Report& report) {
  using Outcome = Inspection::Outcome;
  const Run& run = *report.run;
  const Account& account = *report.account;
  if (account.outcome == Account::Outcome::faults)
    return {Outcome::faults, report.findings.front().summary};
  const std::string subject = run.live->facts.standby ? "This read-only database" : "The database";
  if (is_idle(run)) {
    return {Outcome::idle,
            fmt::format("{} is idle: no statement was seen to use it in {}. If the scheduler "
                        "should be at work, look at the scheduler, or at its link.",
                        subject, period_of(run))};
  }
  const std::string strain = run.doubts.empty() ? sign_of_strain(run) : "";
  if (account.outcome == Account::Outcome::unsure) {
    const std::string unsure = "Unsure. " + account.doubts.front();
    if (strain.empty()) return {Outcome::unsure, unsure};
    return {Outcome::busy, fmt::format("{} No fault was found, but {}.", unsure, strain)};
  }
  if (!strain.empty()) return {Outcome::busy, fmt::format("No fault was found, but {}.", strain)};
  const bool awaits_clients =
      ratio(samples_of(run.activity, WaitKind::client), run.activity.looks) >= 0.5;
  return {Outcome::healthy,
          fmt::format("{} is not the problem: on average {} sessions were at work, and no "
                      "statement was slow. {}",
                      subject, format_number(sessions_at_work(run.activity)),
                      awaits_clients ? "Its transactions mostly wait for their client, so look at "
                                       "the scheduler and its link."
                                     : "Look at the scheduler, its nodes or the network.")};
}

}  // namespace headroom::advisors::live
