#include "model/commands/merge.h"

#include <algorithm>
#include <functional>

#include "base/units.h"
#include "model/commands/sent.h"

namespace headroom {
namespace {

// `combine` adds an item to the one of `into` that has the same key.
template <class T>
void merge_by(std::vector<T>& into, const std::vector<T>& others, auto key, auto combine) {
  for (const T& other : others) {
    const auto match = std::ranges::find(into, std::invoke(key, other), key);
    if (match == into.end()) {
      into.push_back(other);
    } else {
      combine(*match, other);
    }
  }
}

void add(std::optional<std::uint64_t>& sum, const std::optional<std::uint64_t>& part) {
  if (part) sum = sum.value_or(0) + *part;
}

// Ranks tick at the same times, though one may take a last tick that another misses.
void merge(std::vector<Tick>& into, const std::vector<Tick>& others) {
  for (std::size_t at = 0; at < std::min(into.size(), others.size()); ++at) {
    Tick& sum = into[at];
    const Tick& other = others[at];
    sum.per_second += other.per_second;
    sum.p50_ms = std::max(sum.p50_ms, other.p50_ms);
    sum.p99_ms = std::max(sum.p99_ms, other.p99_ms);
    sum.errors += other.errors;
    sum.backlog += other.backlog;
  }
}

void merge_operation(Operation& sum, const Operation& part) {
  if (sum.work && part.work) {
    const double share = ratio(part.ok, sum.ok + part.ok);
    *sum.work = *sum.work * (1 - share);
    *sum.work += *part.work * share;
  }
  if (sum.batch && part.batch) {
    sum.batch->items += part.batch->items;
    sum.batch->sequences += part.batch->sequences;
    sum.batch->largest = std::max(sum.batch->largest, part.batch->largest);
  }
  sum += part;
}

void merge_statement(Statement& sum, const Statement& part) {
  sum.calls += part.calls;
  sum.work += part.work;
  sum.latency_ms.merge(part.latency_ms);
  sum.failed_ms.merge(part.failed_ms);
  for (const SizePoint& point : part.by_size) add_size_point(sum.by_size, point);
  for (const auto& [kind, count] : part.errors) sum.errors[kind] += count;
  sum.longest_ms = std::max(sum.longest_ms, part.longest_ms);
  sum.entry = {};  // each part has its own account
}

}  // namespace

void merge(Load& into, const Load& other) {
  into.seconds = std::max(into.seconds, other.seconds);
  into.per_second += other.per_second;
  into.lag_ms.merge(other.lag_ms);
  into.generator_cores += other.generator_cores;
  if (!into.generator_limit) into.generator_limit = other.generator_limit;
  into.pool_wait_ms.merge(other.pool_wait_ms);
  into.mean_busy_connections += other.mean_busy_connections;
  into.peak_busy_connections += other.peak_busy_connections;
  for (const auto count : {&Load::tasks_finished, &Load::tasks_submitted, &Load::tasks_validated,
                           &Load::jobs_ended, &Load::ran_dry_after}) {
    add(into.*count, other.*count);
  }
  merge(into.timeline, other.timeline);
  into.faults.insert(into.faults.end(), other.faults.begin(), other.faults.end());
}

void merge(std::vector<Operation>& into, const std::vector<Operation>& others) {
  merge_by(into, others, &Operation::name, merge_operation);
}

void merge(std::vector<UserWait>& into, const std::vector<UserWait>& others) {
  merge_by(into, others, &UserWait::name, [](UserWait& sum, const UserWait& part) {
    sum.ms.merge(part.ms);
    sum.unfinished += part.unfinished;
  });
}

Run merged(const std::vector<Run>& runs) {
  Run sum = runs.at(0);
  for (auto run = runs.begin() + 1; run != runs.end(); ++run) {
    sum.client.connections += run->client.connections;
    merge(sum.load, run->load);
    merge(sum.operations, run->operations);
    merge(sum.user_waits, run->user_waits);
    merge_by(
        sum.statements, run->statements,
        [](const Statement& one) { return std::tie(one.nested, one.sql); }, merge_statement);
    merge_by(
        sum.invariants, run->invariants, &InvariantCheck::name,
        [](InvariantCheck& all, const InvariantCheck& one) { all.violations += one.violations; });
    merge_by(sum.not_checked, run->not_checked, std::identity(), [](auto&, const auto&) {});
    sum.vacuum_work += run->vacuum_work;
  }
  std::ranges::stable_sort(sum.statements, std::greater(),
                           [](const Statement& one) { return one.work.buffers; });
  return sum;
}

}  // namespace headroom
