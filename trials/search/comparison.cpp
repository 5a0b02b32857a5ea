#include "trials/search/comparison.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/units.h"
#include "model/traits.h"

namespace headroom::trials {
namespace {

constexpr double kPageBytes = 8192;

bool is_aimed(const Aim& aim, const std::string& name, const Sample::Op& operation) {
  return aim.operations.empty() ? !operation.background
                                : std::ranges::count(aim.operations, name) > 0;
}

double foreground_count(const Sample& sample) {
  double count = 0;
  for (const auto& [name, operation] : sample.operations)
    count += operation.background ? 0 : operation.ok * operation.weight;
  return count;
}

Sample::Op aimed_together(const Aim& aim, const Sample& sample) {
  Sample::Op all;
  for (const auto& [name, operation] : sample.operations) {
    if (!is_aimed(aim, name, operation)) continue;
    all.ok += operation.ok;
    all.failed_tries += operation.failed_tries;
    all.cut_off += operation.cut_off;
  }
  return all;
}

// In percent. Empty where failures may only have turned into work that never ends.
std::optional<Pair> failure_shares(const Sample::Op& before, const Sample::Op& after) {
  const bool hangs = after.cut_off > 0 && after.failed_tries == 0;
  if (hangs || before.ok + before.failed_tries == 0 || after.ok + after.failed_tries == 0)
    return std::nullopt;
  return Pair{100 * before.failure_share(), 100 * after.failure_share()};
}

std::optional<double> mean_latency(const Aim& aim, const Sample& sample) {
  double ended = 0;
  double total_ms = 0;
  for (const auto& [name, operation] : sample.operations) {
    if (!is_aimed(aim, name, operation)) continue;
    ended += operation.ended * operation.weight;
    total_ms += operation.ended * operation.weight * operation.mean_ms;
  }
  return ended > 0 ? std::optional(total_ms / ended) : std::nullopt;
}

std::optional<double> user_wait(const Aim& aim, const Sample& sample) {
  const auto wait = sample.user_wait_ms.find(aim.user_wait);
  return wait == sample.user_wait_ms.end() ? std::nullopt : std::optional(wait->second);
}

std::optional<double> lock_waits_in_100(const Sample& sample) {
  const double count = foreground_count(sample);
  if (!sample.lock_waits || count == 0) return std::nullopt;
  return 100 * *sample.lock_waits / count;
}

std::optional<Pair> both(std::optional<double> before, std::optional<double> after) {
  return before && after ? std::optional(Pair{*before, *after}) : std::nullopt;
}

bool fails_more(const Sample::Op& before, const Sample::Op& after) {
  if (before.ok > 0 && after.ok == 0 && after.cut_off + after.failed_tries > 0) return true;
  return exceeds_by_more_than_chance(after.failed_tries,
                                     before.failure_share() * (after.ok + after.failed_tries));
}

void add(Pair& sum, double weight, double before, double after) {
  sum.before += weight * before;
  sum.after += weight * after;
}

// Of the statements that ran in both arms, in the first one's mix.
struct Calls {
  double count = 0;
  Pair buffers;
  Pair wal_bytes;
  Pair ms;
};

Calls calls_of(const std::vector<std::string>& statements, const Sample& before,
               const Sample& after, double operations) {
  Calls calls;
  for (const std::string& sql : statements) {
    const Sample::Class* earlier = before.find(sql);
    const Sample::Class* later = after.find(sql);
    if (!earlier || !later) continue;
    const double weight = ratio(earlier->calls, operations);
    calls.count += weight;
    add(calls.buffers, weight, earlier->work.buffers, later->work.buffers);
    add(calls.wal_bytes, weight, earlier->work.wal_bytes, later->work.wal_bytes);
    add(calls.ms, weight, earlier->work.server_ms, later->work.server_ms);
  }
  return calls;
}

// Moves what is not the aimed statements' own from the aimed buffers to the others.
void narrow_to(const Calls& aimed, Comparison& result) {
  add(result.other_buffers, 1, result.aimed_buffers.before - aimed.buffers.before,
      result.aimed_buffers.after - aimed.buffers.after);
  result.aimed_buffers = aimed.buffers;
  result.aimed_ms = aimed.ms;
}

}  // namespace

bool exceeds_by_more_than_chance(double count, double other) {
  return count - other > 3 * std::sqrt(count + other);
}

double Comparison::buffers_added() const {
  return std::max(0.0, other_buffers.after - other_buffers.before) +
         std::max(0.0, wal_bytes.after - wal_bytes.before) / kPageBytes;
}

Comparison compare(const Aim& aim, const Sample& before, const Sample& after, int sharers) {
  Comparison result{.store_bytes = {before.store_bytes, after.store_bytes},
                    .work_unit = before.work_unit,
                    .log = traits_of(before.dialect).log,
                    .work_in_rows = traits_of(before.dialect).work_in_rows};
  const double count = foreground_count(before);
  double aimed_weight = 0;
  double load_ms = 0;
  for (const auto& [name, later] : after.operations) {
    const auto found = before.operations.find(name);
    const Sample::Op earlier = found == before.operations.end() ? Sample::Op() : found->second;
    if (fails_more(earlier, later)) result.fails_more = name;
    if (!earlier.work || !later.work) continue;
    const double weight = ratio(earlier.ok * earlier.weight, count);
    load_ms += weight * earlier.work->server_ms;
    const bool aimed = is_aimed(aim, name, earlier);
    aimed_weight += aimed ? weight : 0;
    if (aimed) add(result.aimed_ms, weight, earlier.work->server_ms, later.work->server_ms);
    add(aimed ? result.aimed_buffers : result.other_buffers, weight, earlier.work->buffers,
        later.work->buffers);
    add(result.wal_bytes, weight, earlier.work->wal_bytes, later.work->wal_bytes);
  }
  const Work vacuum_before = before.vacuum_work * ratio(1, count);
  const Work vacuum_after = after.vacuum_work * ratio(1, foreground_count(after));
  add(result.other_buffers, 1, vacuum_before.buffers, vacuum_after.buffers);
  add(result.wal_bytes, 1, vacuum_before.wal_bytes, vacuum_after.wal_bytes);

  result.load_buffers = result.aimed_buffers.before + result.other_buffers.before;

  const Calls aimed = calls_of(aim.statements, before, after, count);
  result.time_saved = ratio(aimed.ms.before - aimed.ms.after, load_ms);
  if (aim.per_statement) {
    narrow_to(aimed, result);
    aimed_weight = aimed.count;
  }
  const Calls writers = calls_of(aim.writers, before, after, count);
  add(result.writer_buffers, ratio(1, writers.count), writers.buffers.before,
      writers.buffers.after);
  if (sharers > 0) {
    const auto own_part = [&](const Pair& all) {
      return Pair{all.before, all.before + (all.after - all.before) / sharers};
    };
    result.other_buffers = own_part(writers.buffers);
    result.wal_bytes = own_part(writers.wal_bytes);
  }
  // What did not run in both arms was not tried.
  if (!aim.statements.empty() && !(before.find(aim.statement()) && after.find(aim.statement())))
    aimed_weight = 0;

  const std::optional<Pair> latency = both(mean_latency(aim, before), mean_latency(aim, after));
  result.latency_ms = latency.value_or(Pair());
  result.load_latency_ms = both(mean_latency({}, before), mean_latency({}, after)).value_or(Pair());
  switch (aim.metric) {
    case Metric::buffers:
    case Metric::server_time:
      if (const Pair& sum = aim.metric == Metric::buffers ? result.aimed_buffers : result.aimed_ms;
          aimed_weight > 0)
        result.metric = {sum.before / aimed_weight, sum.after / aimed_weight};
      break;
    case Metric::failures:
      result.metric = failure_shares(aimed_together(aim, before), aimed_together(aim, after));
      result.failed_tries = {aimed_together(aim, before).failed_tries,
                             aimed_together(aim, after).failed_tries};
      break;
    case Metric::latency:
      result.metric = latency;
      break;
    case Metric::user_wait:
      result.metric = both(user_wait(aim, before), user_wait(aim, after));
      break;
    case Metric::lock_waits:
      result.metric = both(lock_waits_in_100(before), lock_waits_in_100(after));
      result.failed_tries = {before.lock_waits.value_or(0), after.lock_waits.value_or(0)};
      break;
  }
  return result;
}

std::string metric_name(const Aim& aim, const std::string& work_unit) {
  constexpr std::size_t kMostNamed = 3;
  const bool is_named = !aim.operations.empty() && aim.operations.size() <= kMostNamed;
  const std::string operations = is_named ? joined(aim.operations, " or ") : "operation";
  switch (aim.metric) {
    case Metric::buffers:
      if (!aim.per_statement) return work_unit + " for each " + operations;
      return work_unit + " per call";
    case Metric::server_time:
      return aim.per_statement ? "server time per call" : "server time for each " + operations;
    case Metric::failures:
      return "failures in 100 tries of " + (is_named ? operations : "any operation");
    case Metric::latency:
      return "mean latency of " + (is_named ? operations : "an operation");
    case Metric::lock_waits:
      return "lock waits in 100 operations";
    case Metric::user_wait:
      break;
  }
  return "mean " + aim.user_wait;
}

}  // namespace headroom::trials
