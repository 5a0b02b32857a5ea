#include "trials/gate/under_load.h"

#include <algorithm>
#include <deque>
#include <future>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "loadgen/sleep.h"
#include "sql/idiom.h"
#include "sql/mask.h"
#include "sql/quote.h"

namespace headroom::gate {
namespace {

using namespace std::chrono_literals;

constexpr int kTries = 3;
constexpr double kMostPassesASecond = 500;  // enough to meet every lock, and to leave a core free

// Statements of the load, before the migration, between its transactions and after it.
constexpr std::uint64_t kCallsBefore = 30;
constexpr std::uint64_t kCallsBetween = 20;
constexpr std::uint64_t kCallsAfter = 200;
constexpr Duration kAllPauses = 2s;

std::set<std::string> quick_classes(const Run& baseline, const GateLimits& limits) {
  const auto is_foreground = [&](const std::string& name) {
    const Operation* operation = baseline.find_operation(name);
    return operation && !operation->background;
  };
  std::set<std::string> keys;
  for (const Statement& statement : baseline.statements) {
    if (!statement.latency_ms.empty() && statement.latency_ms.quantile(0.5) < limits.stall_ms / 2 &&
        std::ranges::any_of(statement.operations, is_foreground)) {
      keys.insert(class_key(statement.sql, baseline.server.dialect));
    }
  }
  return keys;
}

loadgen::Plan plan_for(const CheckContext& context) {
  loadgen::Plan plan{.duration = from_ms(context.request.limits.migration_ms) + 1min,
                     .warm_up = 0s,
                     .checks_invariants = true};
  if (context.runner.load().counts_passes && !context.request.has_own_rate) {
    plan.adjustments.rate =
        std::clamp(context.baseline.load.per_second / 2, 1.0, kMostPassesASecond);
    const Load& ran = context.baseline.load;
    if (ran.tasks_finished)
      *plan.adjustments.rate *=
          ratio(std::max<std::uint64_t>(*ran.tasks_finished, 1), ran.per_second * ran.seconds);
  }
  return plan;
}

// A migration that has stopped the load for this long has shown enough.
Duration longest_stall(const GateLimits& limits) {
  return std::max<Duration>(5s, from_ms(2 * limits.stall_ms));
}

// A small store runs quickly what the log shows to be slow, so its tables are held for that long.
std::vector<loadgen::CheckedScript> slow_logged_statements(const CheckContext& context) {
  const Dialect dialect = context.baseline.server.dialect;
  std::vector<loadgen::CheckedScript> scripts;
  for (const Statement& statement : context.baseline.statements) {
    const double ms = statement.logged ? statement.logged->max_ms.value_or(0) : 0;
    if (ms <= context.request.limits.stall_ms || !statement.shape) continue;
    std::string text = fmt::format("{};\n", idiom_of(dialect).begin);
    for (const Access& access : statement.shape->accesses) {
      if (!context.baseline.catalog.find_table(access.table)) continue;
      const bool writes = access.write != Write::none;
      text += fmt::format("{} FROM {} WHERE 1 = 0;\n", writes ? "DELETE" : "SELECT 1",
                          sql_name(access.table, dialect));
    }
    text += fmt::format("\\sleep {:.0f} ms\nROLLBACK;\n", ms);
    scripts.emplace_back(loadgen::parse_script(text, "logged.sql", dialect));
  }
  return scripts;
}

// The running statements that another session was waiting for, by when we looked.
using Holders = std::multimap<Clock::time_point, std::string>;

Holders watch_holders(db::Probes& probes, const std::stop_token& stop) {
  Holders holders;
  while (loadgen::sleep_for(5ms, stop)) {
    const auto now = Clock::now();
    for (const db::BusySession& session : probes.busy_sessions()) {
      if (session.blocking && !session.blocking->holder_idle)
        holders.emplace(now, trimmed(session.blocking->holder_sql));
    }
  }
  return holders;
}

// The server may cut a statement's text short, or keep its semicolon.
void mark_holders(const Holders& holders, Applied& applied) {
  for (std::size_t at = 0; at < applied.steps.size(); ++at) {
    const std::string_view sql = trimmed(applied.steps[at].sql);
    applied.steps[at].held_up_load =
        std::any_of(holders.lower_bound(applied.spans[at].start),
                    holders.upper_bound(applied.spans[at].end), [&](const auto& one) {
                      return !one.second.empty() &&
                             (sql.starts_with(one.second) || one.second.starts_with(sql));
                    });
  }
}

Applied migrate_beside(const CheckContext& context, db::Database& copy, const Migration& migration,
                       const std::set<int>& overlapped, LoadWatch& watch) {
  const auto extra = context.runner.workload().extra_passes(watch, slow_logged_statements(context),
                                                            context.runner.stop());
  const auto overlap = [&](int transaction) {
    if (overlapped.contains(transaction)) extra->restart();
  };
  watch.await_calls(kCallsBefore, 3s);
  // So that the load meets each state that the migration leaves for others to see.
  Duration pauses_left = kAllPauses;
  const auto pause = [&](std::size_t /*steps_done*/) {
    const auto start = Clock::now();
    watch.await_calls(kCallsBetween, std::clamp<Duration>(pauses_left, 0s, 200ms));
    pauses_left -= Clock::now() - start;
  };
  const auto stands_too_long = [&] {
    return watch.longest_wait() > longest_stall(context.request.limits);
  };
  const auto probes = copy.probes();
  std::packaged_task<Holders(std::stop_token)> watching(
      [&](const std::stop_token& stop) { return watch_holders(*probes, stop); });
  std::future<Holders> holders = watching.get_future();
  std::jthread watcher(std::move(watching));
  Applied applied = context.migrate(
      copy, migration,
      {.before_transaction = overlap, .after_commit = pause, .gives_up = stands_too_long});
  watcher.request_stop();
  mark_holders(holders.get(), applied);
  if (applied.ending == Applied::Ending::done) watch.await_calls(kCallsAfter, 2s);
  return applied;
}

void add_stalls(const LoadWatch& watch, LoadedRun& run) {
  std::vector<MigrationStep>& steps = run.applied.steps;
  std::map<int, Span> transactions;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const Span& span = run.applied.spans[at];
    steps[at].stall_ms = to_ms(watch.stall_in(span));
    transactions.try_emplace(steps[at].transaction, span).first->second.end = span.end;
  }
  std::map<int, double> stalls;
  for (const auto& [number, span] : transactions) stalls[number] = to_ms(watch.stall_in(span));
  for (const MigrationStep& step : steps) {
    run.transaction_stalls_ms.push_back(stalls[step.transaction]);
    run.stall_ms = std::max(run.stall_ms, stalls[step.transaction]);
  }
}

LoadedRun try_once(const CheckContext& context, const Migration& migration,
                   const std::set<int>& overlapped) {
  const auto copy = context.store.clone();
  LoadWatch watch(*copy, quick_classes(context.baseline, context.request.limits),
                  context.baseline.server.dialect);
  std::stop_source stop_load;
  const std::stop_callback on_stop(context.runner.stop(), [&] { stop_load.request_stop(); });
  std::future<Applied> migrating;
  const auto start_migrating = [&] {
    migrating = std::async(std::launch::async, [&] {
      const std::shared_ptr<void> on_leaving(nullptr, [&](void*) {
        watch.note_load_ended();
        stop_load.request_stop();
      });
      return migrate_beside(context, *copy, migration, overlapped, watch);
    });
  };
  LoadedRun run;
  bool load_has_ended = false;
  const auto await_migration = [&] {
    watch.note_load_ended();
    run.applied = migrating.get();
    load_has_ended = true;
  };
  try {
    run.invariants =
        context.runner.workload()
            .run(context.runner.engine(), watch, plan_for(context),
                 {.on_start = start_migrating, .on_end = await_migration}, stop_load.get_token())
            .invariants;
    for (InvariantCheck& own : check_invariants(*copy, context.request.invariants)) {
      run.invariants.push_back(std::move(own));
    }
  } catch (const MeasureError& error) {
    if (!load_has_ended) throw;
    run.invariants_unchecked = error.what();  // they may name what the migration has removed
  }
  if (watch.calls() == 0) throw MeasureError("the load sent nothing while the migration ran");
  run.failures = watch.failures();
  add_stalls(watch, run);
  return run;
}

}  // namespace

LoadedRun run_under_load(const CheckContext& context, const Migration& migration,
                         std::set<int> overlapped) {
  std::vector<std::string> failures;
  for (int tries = 1;; ++tries) {
    LoadedRun run = try_once(context, migration, overlapped);
    run.earlier_failures = failures;
    if (run.applied.ending != Applied::Ending::rejected || tries == kTries) return run;
    const MigrationStep& step = run.applied.steps[run.applied.stopped_at];
    failures.push_back(fmt::format("{}: {}", place_of(step), step.failure->message));
    // It has shown that it gives way. The next try is to show the rest of it.
    if (step.failure->kind == FailureKind::lock_timeout) overlapped.erase(step.transaction);
  }
}

std::vector<std::optional<std::size_t>> match_steps(const std::vector<MigrationStep>& loaded,
                                                    const std::vector<MigrationStep>& quiet) {
  // A tool's statements can differ between runs, in their number and in their literals.
  std::map<std::string, std::deque<std::size_t>> places;
  for (std::size_t at = 0; at < quiet.size(); ++at) {
    places[class_key(quiet[at].sql, quiet[at].dialect)].push_back(at);
  }
  std::vector<std::optional<std::size_t>> matches;
  for (const MigrationStep& step : loaded) {
    std::deque<std::size_t>& left = places[class_key(step.sql, step.dialect)];
    matches.push_back(left.empty() ? std::nullopt : std::optional(left.front()));
    if (!left.empty()) left.pop_front();
  }
  return matches;
}

}  // namespace headroom::gate
