#include "trials/gate/rehearsal.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace headroom::gate {
namespace {

// At most one for each transaction: the step in which the load stood longest.
std::vector<Stall> unexplained_stalls(const Rehearsal& rehearsal, const LoadedRun& loaded,
                                      double limit_ms) {
  const std::vector<MigrationStep>& quiet = rehearsal.quiet.steps;
  const auto matches = match_steps(loaded.applied.steps, quiet);
  std::map<int, std::size_t> longest;
  for (std::size_t at = 0; at < matches.size(); ++at) {
    if (!matches[at] || loaded.transaction_stalls_ms[at] <= limit_ms) continue;
    std::size_t& worst = longest.try_emplace(quiet[*matches[at]].transaction, at).first->second;
    if (loaded.applied.steps[at].stall_ms > loaded.applied.steps[worst].stall_ms) worst = at;
  }
  for (const Block& block : rehearsal.blocking.blocks) longest.erase(quiet[block.step].transaction);

  std::vector<Stall> stalls;
  for (const auto& [transaction, at] : longest) {
    const std::size_t step = *matches[at];
    const bool can_be_its_doing = !rehearsal.traced || !quiet[step].unseen.empty() ||
                                  rehearsal.blocking.holds_up_load[step] ||
                                  loaded.applied.ending == Applied::Ending::given_up;
    if (!can_be_its_doing) continue;
    const double ms = loaded.applied.steps[at].ms;
    stalls.push_back(
        {step, loaded.transaction_stalls_ms[at], ms > limit_ms / 2 && ms > 4 * quiet[step].ms});
  }
  return stalls;
}

void add_loaded_figures(const LoadedRun& loaded, std::vector<MigrationStep>& quiet) {
  const auto matches = match_steps(loaded.applied.steps, quiet);
  for (std::size_t at = 0; at < matches.size(); ++at) {
    if (!matches[at]) continue;
    quiet[*matches[at]].loaded_ms = loaded.applied.steps[at].ms;
    quiet[*matches[at]].stall_ms = loaded.applied.steps[at].stall_ms;
    quiet[*matches[at]].held_up_load = loaded.applied.steps[at].held_up_load;
  }
}

// Of the transactions that hold something which the load needs, the first on each set of tables.
std::set<int> transactions_to_overlap(const Rehearsal& rehearsal) {
  constexpr std::size_t kMost = 8;  // each may have to wait
  std::map<int, std::set<std::string>> held;
  const std::vector<MigrationStep>& steps = rehearsal.quiet.steps;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (rehearsal.traced && !rehearsal.blocking.holds_up_load[at]) continue;
    std::set<std::string>& locks = held[steps[at].transaction];
    for (const HeldLock& lock : steps[at].locks)
      locks.insert(
          fmt::format("{} {} {}", lock.table.label(), lock.mode, steps[at].has_lock_timeout));
  }
  std::set<std::set<std::string>> seen;
  std::set<int> chosen;
  for (const auto& [transaction, locks] : held) {
    if (chosen.size() < kMost && (locks.empty() || seen.insert(locks).second))
      chosen.insert(transaction);
  }
  return chosen;
}

// Those that only the load's waiting has shown.
void add_awaited_blocks(const CheckContext& context, const TableUses& uses, Rehearsal& rehearsal) {
  std::vector<MigrationStep>& steps = rehearsal.quiet.steps;
  for (Block& block :
       find_blocks(steps, uses, context.baseline.catalog, context.request.limits).blocks) {
    if (std::exchange(steps[block.step].blocks, true)) continue;
    rehearsal.safe_forms[block.step] = std::nullopt;
    rehearsal.blocking.blocks.push_back(std::move(block));
  }
}

// A migration can add what the store was refused for.
void refuse_outside_links(db::Database& migrated) {
  if (const auto links = migrated.probes()->outside_links(); !links.empty()) {
    throw InputError(fmt::format(
        "the migration adds {}, through which the load could write to a database that is not ours",
        joined(links, " and ")));
  }
}

}  // namespace

Rehearsal rehearse(const CheckContext& context, const Migration& migration, const TableUses& uses,
                   bool is_first) {
  const GateLimits& limits = context.request.limits;
  Rehearsal rehearsal{.migrated = context.store.clone()};
  rehearsal.quiet =
      context.migrate(*rehearsal.migrated, migration, {.traces = true, .is_first = is_first});
  std::vector<MigrationStep>& steps = rehearsal.quiet.steps;
  rehearsal.blocking = find_blocks(steps, uses, context.baseline.catalog, limits);
  for (const Block& block : rehearsal.blocking.blocks) {
    steps[block.step].blocks = true;
    rehearsal.safe_forms[block.step] =
        rehearsal.quiet.tracer->safe_form(steps[block.step].sql, context.baseline.catalog);
  }
  rehearsal.traced = std::exchange(rehearsal.quiet.tracer, nullptr) != nullptr;
  if (rehearsal.quiet.ending != Applied::Ending::done) return rehearsal;

  refuse_outside_links(*rehearsal.migrated);
  const std::set<int> overlapped = transactions_to_overlap(rehearsal);
  rehearsal.loaded = run_under_load(context, migration, overlapped);
  add_loaded_figures(*rehearsal.loaded, steps);
  add_awaited_blocks(context, uses, rehearsal);
  rehearsal.stalls = unexplained_stalls(rehearsal, *rehearsal.loaded, limits.stall_ms);
  if (rehearsal.stalls.empty()) return rehearsal;

  // Once may be the machine.
  const std::vector<Stall> again = unexplained_stalls(
      rehearsal, run_under_load(context, migration, overlapped), limits.stall_ms);
  std::erase_if(rehearsal.stalls, [&](const Stall& stall) {
    return std::ranges::none_of(again, [&](const Stall& other) {
      return steps[other.step].transaction == steps[stall.step].transaction;
    });
  });
  for (const Stall& stall : rehearsal.stalls) steps[stall.step].blocks = true;
  return rehearsal;
}

bool gave_way(const Applied& loaded) {
  return loaded.ending == Applied::Ending::rejected &&
         loaded.steps[loaded.stopped_at].failure->kind == FailureKind::lock_timeout;
}

}  // namespace headroom::gate
