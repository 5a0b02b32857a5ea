#include "advisors/account/doubts.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "advisors/account/effort.h"
#include "advisors/timing.h"
#include "advisors/wording.h"
#include "base/units.h"
#include "model/limits.h"

namespace headroom::advisors {
namespace {

// By the server's counters, or by the text of a statement that ran.
std::set<const Table*> tables_used(const Run& run) {
  std::set<const Table*> used;
  for (const Table& table : run.catalog.tables) {
    const TableActivity& did = table.activity;
    if (did.index_scans + did.inserts + did.updates + did.deletes + did.rows_scanned > 0)
      used.insert(&table);
  }
  for (const Statement& statement : run.statements) {
    if (!statement.shape || (statement.calls == 0 && statement.errors.empty())) continue;
    for (const Access& access : statement.shape->accesses)
      used.insert(run.catalog.find_table(access.table));
  }
  used.erase(nullptr);
  return used;
}

std::string about_the_store(const Run& run) {
  const std::set<const Table*> used = tables_used(run);
  if (used.empty()) {
    return run.live ? "No statement was seen to use a table of the store."
                    : "The load touched no table, so it says nothing about the store.";
  }
  // A table of versions or settings has its one row.
  const auto is_empty = [&](const Table* table) {
    return (run.live ? table->after.rows : table->before.rows) <= 1;
  };
  if (!std::ranges::all_of(used, is_empty)) return "";
  return "The tables that the load uses have no rows, and any statement is quick on an empty "
         "store.";
}

std::string about_failures(const Run& run) {
  constexpr double kFew = 0.01;
  // What fails only in a replay is the replay's flaw, and its statements are unjudged.
  if (run.load.replay) return "";
  for (const Operation& operation : run.operations) {
    if (ratio(operation.failed, operation.ok + operation.failed) <= kFew) continue;
    return fmt::format("{} failed in {} of {}, so its work was not all seen.", operation.name,
                       format_number(static_cast<double>(operation.failed)),
                       format_count(operation.ok + operation.failed, "transaction"));
  }
  return "";
}

std::string about_the_log(const Run& run) {
  double all_ms = 0;
  double missed_ms = 0;
  const Statement* largest = nullptr;
  const auto logged_ms = [](const Statement& statement) {
    return statement.logged->mean_ms.value_or(0) * static_cast<double>(statement.logged->calls);
  };
  for (const Statement& statement : run.statements) {
    if (!statement.logged) continue;
    all_ms += logged_ms(statement);
    if (statement.calls > 0 && !is_far_slower_in_log(statement)) continue;
    missed_ms += logged_ms(statement);
    if (!largest || logged_ms(statement) > logged_ms(*largest)) largest = &statement;
  }
  if (!largest || ratio(missed_ms, all_ms) <= 1 - limits::kHealthyShare) return "";
  return fmt::format(
      "The replay does not reproduce {} of the log's time, so the store may not be the log's. {} "
      "took {} in the log, and {} here.",
      format_share(missed_ms / all_ms), cited(*largest), format_ms(*largest->logged->mean_ms),
      largest->calls > 0 ? format_ms(effort_of(*largest).ms) : "never succeeded");
}

// The server does not count a wait at commit as any statement's time.
std::string about_waits(const Run& run) {
  constexpr double kMuch = 0.5;
  constexpr std::uint64_t kEnoughSamples = 20;
  const double share = wait_share(run.activity, WaitKind::lock);
  if (share < kMuch || busy_samples(run.activity) < kEnoughSamples) return "";
  return fmt::format("Sessions spent {} of their time waiting for locks.", format_share(share));
}

}  // namespace

std::vector<std::string> doubts_about(const Run& run) {
  std::vector<std::string> doubts = run.doubts;
  doubts.insert(doubts.end(), {about_the_store(run), about_the_log(run)});
  std::erase(doubts, "");
  return doubts;
}

std::vector<std::string> troubles_in(const Run& run) {
  std::vector troubles{about_failures(run), about_waits(run)};
  std::erase(troubles, "");
  return troubles;
}

}  // namespace headroom::advisors
