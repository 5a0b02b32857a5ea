#include "trials/gate/harm/harm.h"

#include <algorithm>
#include <cmath>

#include "base/units.h"
#include "trials/search/comparison.h"

namespace headroom::gate {
namespace {

using Kind = Harm::Kind;

constexpr std::uint64_t kFewestOperations = 3;
constexpr double kLeastRise = 1;  // one more buffer is the least that a plan can change by

bool belongs_to(const Statement& statement, const std::string& operation) {
  return std::ranges::count(statement.operations, operation) > 0;
}

double work_of_a_call(const Statement& statement) {
  return ratio(statement.work.buffers, statement.calls);
}

// Deadlocks and timeouts come by chance, so they must rise by more than that. An error that the
// operation never had before need not.
std::optional<Harm> failure_of(const Operation* before, const Operation& after, const Run& run) {
  const auto tries = [](const Operation& one) { return one.ok + total_of(one.errors); };
  const auto failed = static_cast<double>(total_of(after.errors));
  const double share_before = before ? ratio(total_of(before->errors), tries(*before)) : 0;
  const bool is_new = count_of(after.errors, FailureKind::other) > 0 &&
                      (!before || count_of(before->errors, FailureKind::other) == 0);
  const double expected = share_before * static_cast<double>(tries(after));
  if (!is_new && !trials::exceeds_by_more_than_chance(failed, expected)) return std::nullopt;
  Harm harm{Kind::fails, after.name, {share_before, ratio(failed, tries(after))}};
  harm.message = after.first_error;
  std::uint64_t most = 0;
  for (const Statement& statement : run.statements) {
    if (!belongs_to(statement, after.name) || total_of(statement.errors) <= most) continue;
    most = total_of(statement.errors);
    harm.statement = statement.sql;
  }
  return harm;
}

// As when a migration renames the states that a claim looks for. A rare sweep may rightly find
// nothing, so only the operations that make up the load count.
std::optional<Harm> emptiness_of(const Operation& operation, const Run& before, const Run& after) {
  constexpr std::uint64_t kFewestCalls = 20;
  constexpr double kLeastShareOfCalls = 0.1;
  double all = 0;
  for (const Operation& one : before.operations) all += static_cast<double>(one.ok);
  if (operation.background || ratio(operation.ok, all) < kLeastShareOfCalls) return std::nullopt;
  for (const Statement& was : before.statements) {
    const Statement* now = find_statement(after, was.sql, was.nested);
    const bool finds = was.work.buffers > 0 && ratio(was.work.rows, was.calls) >= 0.5;
    if (finds && belongs_to(was, operation.name) && now && now->work.rows == 0 &&
        std::min(was.calls, now->calls) >= kFewestCalls) {
      return Harm{
          Kind::finds_nothing, operation.name, {ratio(was.work.rows, was.calls), 0}, was.sql};
    }
  }
  return std::nullopt;
}

std::optional<Harm> rise_of(const Operation& was, const Operation& now, const GateLimits& limits) {
  const Pair work{was.work->buffers, now.work->buffers};
  const Pair wal{was.work->wal_bytes, now.work->wal_bytes};
  // A session's first calls also read the catalog.
  constexpr double kClearRise = 50;
  if (was.ok < kFewestOperations && work.after < 2 * work.before + kClearRise) return std::nullopt;
  if (work.after >= work.before * (1 + limits.work_rise) &&
      work.after - work.before >= kLeastRise) {
    return Harm{Kind::more_work, was.name, work};
  }
  if (limits.wal_rise && wal.before > 0 && wal.after >= wal.before * (1 + *limits.wal_rise)) {
    return Harm{Kind::more_wal, was.name, wal};
  }
  return std::nullopt;
}

// The server's mean leaves out planning and commits, which the client's median has.
std::optional<Harm> slowing_of(const Operation& was, const Operation& now,
                               const GateLimits& limits) {
  constexpr std::uint64_t kEnoughForAMean = 20;
  constexpr double kLeastMs = 0.05;
  constexpr double kLeastMsOfFew = 5;  // a session's first calls also compile functions
  const bool are_few = std::min(was.ok, now.ok) < kEnoughForAMean;
  std::optional<Harm> harm;
  for (const Pair ms : {Pair{was.work->server_ms, now.work->server_ms},
                        Pair{was.service_ms.quantile(0.5), now.service_ms.quantile(0.5)}}) {
    const bool rose = ms.after >= ms.before * (1 + limits.work_rise) &&
                      ms.after - ms.before >= (are_few ? kLeastMsOfFew : kLeastMs);
    if (rose && (!harm || ms.after * harm->figures.before > harm->figures.after * ms.before))
      harm = Harm{Kind::more_time, was.name, ms};
  }
  return harm;
}

std::optional<Harm> harm_to(const Operation& now, const Run& before, const Run& after,
                            const GateLimits& limits) {
  const Operation* was = before.find_operation(now.name);
  if (std::optional<Harm> failure = failure_of(was, now, after)) return failure;
  if (!was || !can_compare(*was, &now)) return std::nullopt;
  if (std::optional<Harm> emptiness = emptiness_of(*was, before, after)) return emptiness;
  std::optional<Harm> rise = rise_of(*was, now, limits);
  const Statement* dearer = largest_regression(before, after, now.name, false);
  if (rise && dearer) rise->statement = dearer->sql;
  return rise;
}

// How many times the work on the smaller store. A statement that is new has its operation's.
double earlier_growth(const Statement& statement, const Run& smaller, const Run& larger) {
  const Statement* small = find_statement(smaller, statement.sql);
  const Statement* large = find_statement(larger, statement.sql);
  if (small && large) return ratio(work_of_a_call(*large), work_of_a_call(*small));
  const Operation* few = smaller.find_operation(statement.operations.front());
  const Operation* many = larger.find_operation(statement.operations.front());
  return few && can_compare(*few, many) ? ratio(many->work->buffers, few->work->buffers) : 1;
}

}  // namespace

bool can_compare(const Operation& before, const Operation* after) {
  if (!after || !before.work || !after->work) return false;
  // A log may have only one or two, and both arms then send those very ones.
  if (before.ok < kFewestOperations) {
    return before.background ? before.ok > 0 && after->ok > 0
                             : before.ok == before.scheduled && after->ok == before.ok;
  }
  // What the migration has made crawl ends only once or twice before its run is cut.
  const bool crawls = after->ok > 0 && before.ok >= 2 * kFewestOperations * after->ok;
  return after->ok >= kFewestOperations || crawls;
}

std::vector<Harm> harms_in(const Run& before, const Run& after, const GateLimits& limits) {
  std::vector<Harm> harms;
  for (const Operation& operation : after.operations) {
    if (std::optional<Harm> harm = harm_to(operation, before, after, limits)) {
      harms.push_back(std::move(*harm));
      if (harms.back().breaks()) continue;
    }
    // Beside any other, so that neither hides the other in some pairs.
    const Operation* was = before.find_operation(operation.name);
    if (!was || !can_compare(*was, &operation) || was->work->buffers == 0) continue;
    if (std::optional<Harm> slowing = slowing_of(*was, operation, limits)) {
      const Statement* slower =
          largest_regression(before, after, operation.name, false, &Work::server_ms);
      if (slower) slowing->statement = slower->sql;
      harms.push_back(std::move(*slowing));
    }
  }
  for (const InvariantCheck& now : after.invariants) {
    const auto was = std::ranges::find(before.invariants, now.name, &InvariantCheck::name);
    if (now.violations > 0 && (was == before.invariants.end() || was->violations == 0)) {
      harms.push_back({Kind::violates, now.name, {0, static_cast<double>(now.violations)}});
    }
  }
  return harms;
}

std::vector<Harm> other_states_in(const RunPair& pair) {
  constexpr double kFewestRows = 20;
  constexpr double kLeastShareOfMoves = 0.25;
  const auto passes = [](const Run& run) {
    double all = 0;
    for (const Operation& operation : run.operations) all += static_cast<double>(operation.ok);
    return all;
  };
  // A run that was cut short shows in its time or its failures.
  if (passes(pair.after) < passes(pair.before) / 2) return {};
  std::map<std::string, double> moved;
  std::map<std::string, Harm> by_column;
  for (const auto& [state, gain] : pair.gains_before) {
    if (!state.is_checksum) {
      moved[state.column] += std::max(0.0, gain);
    } else if (gain != 0 && pair.gains_after.contains(state) && pair.gains_after.at(state) == 0) {
      by_column[state.column] = {Kind::writes_nothing, state.column, {1, 0}};
    }
  }
  for (const auto& [state, rows] : gains(pair.gains_before, pair.gains_after)) {
    const Pair gain{pair.gains_before.contains(state) ? pair.gains_before.at(state) : 0,
                    pair.gains_after.contains(state) ? pair.gains_after.at(state) : 0};
    const double least = std::max(kFewestRows, kLeastShareOfMoves * moved[state.column]);
    const bool is_lost = gain.before >= least && gain.after == 0;
    const bool is_new = gain.before == 0 && gain.after >= least;
    if (state.is_checksum || moved[state.column] < kFewestRows || (!is_lost && !is_new)) continue;
    if (is_lost || !by_column.contains(state.column))
      by_column[state.column] = {Kind::other_states, state.column, gain, "",
                                 state.value.value_or("")};
  }
  std::vector<Harm> harms;
  harms.reserve(by_column.size());
  for (auto& [column, harm] : by_column) harms.push_back(std::move(harm));
  std::ranges::stable_sort(harms, {}, &Harm::kind);
  return harms;
}

std::vector<Harm> growth_in(const RunPair& smaller, const RunPair& larger, double factor) {
  // Half-way, on a scale of ratios, between work that stays the same and work in proportion. A
  // statement's fixed work hides its growth on a small store, so a large rise in it counts too.
  const double grows = std::sqrt(factor);
  constexpr double kClearRise = 5;
  constexpr double kBeyondEarlier = 1.5;
  std::vector<Harm> harms;
  for (const Statement& large : larger.after.statements) {
    const Statement* small = find_statement(smaller.after, large.sql);
    if (large.nested || large.operations.empty() || !small ||
        std::min(small->calls, large.calls) < kFewestOperations) {
      continue;
    }
    const Pair work{work_of_a_call(*small), work_of_a_call(large)};
    const double growth = ratio(work.after, work.before);
    const double rise = work.after - work.before;
    const double earlier = earlier_growth(large, smaller.before, larger.before);
    if (earlier < grows && growth >= kBeyondEarlier * std::max(earlier, 1.0) &&
        (rise >= kClearRise || (growth >= grows && rise >= 2 * kLeastRise))) {
      harms.push_back({Kind::grows, large.operations.front(), work, large.sql});
    }
  }
  return harms;
}

const Statement* find_statement(const Run& run, const std::string& sql, bool nested) {
  const auto found = std::ranges::find_if(run.statements, [&](const Statement& statement) {
    return statement.nested == nested && statement.sql == sql;
  });
  return found == run.statements.end() ? nullptr : &*found;
}

const Statement* largest_regression(const Run& before, const Run& after,
                                    const std::string& operation, bool nested,
                                    double Work::*measure) {
  const Statement* costliest = nullptr;
  double largest_rise = 0;
  for (const Statement& now : after.statements) {
    if (now.nested != nested || (!nested && !belongs_to(now, operation))) continue;
    const Statement* was = find_statement(before, now.sql, nested);
    const double rise =
        now.work.*measure -
        (was ? ratio(was->work.*measure, was->calls) * static_cast<double>(now.calls) : 0);
    if (rise <= largest_rise) continue;
    largest_rise = rise;
    costliest = &now;
  }
  return costliest;
}

}  // namespace headroom::gate
