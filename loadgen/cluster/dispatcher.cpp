#include "loadgen/cluster/dispatcher.h"

#include <thread>

#include "base/error.h"
#include "loadgen/crew.h"
#include "loadgen/sleep.h"
#include "model/traits.h"

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;

// Users and timers do not wait for ever, which also bounds the queue's memory. Operations that
// follow from others are bounded by the slots and the jobs in progress, and are never dropped.
constexpr Duration kPatience = 30s;
constexpr std::size_t kLongestQueue = 100'000;

bool can_be_dropped(Op op) {
  return op == Op::submit || op == Op::heartbeat || op == Op::dashboard || op == Op::purge;
}

// What users' programs send, as opposed to the scheduler itself.
bool comes_from_outside(Op op) {
  return op == Op::submit || op == Op::add_tasks || op == Op::add_dependencies ||
         op == Op::count_siblings;
}

}  // namespace

Dispatcher::Dispatcher(Cluster& cluster, const Scenario& scenario, const StatementTexts& texts,
                       const Stage& stage, Dialect dialect)
    : cluster_(cluster),
      scenario_(scenario),
      stage_(stage),
      statements_(texts, stage.meter, dialect),
      retries_(scenario.retry_policy()),
      recorder_(stage.meter.add_recorder(true)) {
  db::SessionOptions session = stage.session;
  // The schema is written for READ COMMITTED, which is the default of the other engines.
  session.read_committed = traits_of(dialect).gap_locks;
  for (std::int64_t n = 0; n < scenario.pool_size; ++n) {
    const CallerOptions options{session, scenario.connect_delay,
                                stage.seed + stage.plan.share.number(n) + 1};
    pool_.push_back(&callers_.emplace_back(stage.database, options, stage.meter, retries_));
  }
  open_callers(pool_, statements_.by_slot());
}

Duration Dispatcher::now() const {
  const std::lock_guard lock(mutex_);
  return open_ ? clock() : stopped_at_;
}

void Dispatcher::run_until(Duration end, bool measured) {
  const Duration start = stopped_at_;
  recorder_.measuring = measured;
  for (const Released& carried : ready_) ++tally(carried.request.op).scheduled;

  std::optional<Clock::time_point> closed;
  const auto overdue = [&] {
    const std::lock_guard lock(mutex_);
    if (!open_ && !closed) closed = Clock::now();
    const Duration grace = measured ? stage_.plan.grace : 0s;
    return closed && (stage_.stop.stop_requested() || Clock::now() - *closed >= grace);
  };
  const auto backlog = [&] {
    const std::lock_guard lock(mutex_);
    return ready_.size() + cluster_.operations_held_back(open_ ? clock() : stopped_at_);
  };
  std::jthread parts;
  stage_.meter.time(measured, backlog, [&] {
    {
      const std::lock_guard lock(mutex_);  // `backlog` may be running already
      origin_ = Clock::now() - start;
      open_ = true;
    }
    retries_.set_ending(false);
    const std::jthread timer([&] { keep_time(end); });
    if (measured)
      parts = std::jthread([&](const std::stop_token& stop) { report_parts(start, end, stop); });
    run_callers(
        pool_, pool_.size(), [&](std::size_t n) { serve(*pool_[n]); }, overdue);
  });
  parts = {};
  for (; measured && !ready_.empty(); ready_.pop_front())
    ++tally(ready_.front().request.op).skipped;
  for (Caller& caller : callers_) caller.publish_counters();
}

void Dispatcher::keep_time(Duration end) {
  std::unique_lock lock(mutex_);
  // A trial has few turn-arounds, and one that is cut short would pass for a fast one.
  const bool may_run_on =
      stage_.plan.is_trial && recorder_.measuring && !stage_.plan.skips_idle_time;
  const Duration latest = may_run_on ? end * 3 / 2 : end;
  while (clock() < end && !stage_.stop.stop_requested()) {
    release_due(clock());
    timer_set_for_ = std::min({cluster_.next_due(), end, clock() + 100ms});
    if (stage_.plan.skips_idle_time && in_flight_ == 0 && ready_.empty()) {
      origin_ = std::min(origin_, Clock::now() - timer_set_for_);
    } else {
      timer_wanted_.wait_until(lock, origin_ + timer_set_for_);
    }
    if (cluster_.awaits_first_turn_around()) end = std::clamp(clock() + 100ms, end, latest);
  }
  stopped_at_ = std::min(clock(), end);
  open_ = false;
  retries_.set_ending(true);
  work_ready_.notify_all();
}

void Dispatcher::release_due(Duration now) {
  for (std::size_t released = 0; released < kLongestQueue; ++released) {
    const std::optional<Request> request = cluster_.take(now);
    if (!request) return;
    ++tally(request->op).scheduled;
    if (recorder_.measuring) recorder_.lag_ms.record(to_ms(now - request->due));
    if (ready_.size() >= kLongestQueue && can_be_dropped(request->op)) {
      skip(*request, now);
    } else {
      ready_.push_back({*request, now});
      work_ready_.notify_one();
    }
  }
}

void Dispatcher::skip(const Request& request, Duration now) {
  ++tally(request.op).skipped;
  cluster_.complete(request, {}, now);
}

void Dispatcher::serve(Caller& caller) {
  StoreClient store(statements_, caller);
  std::unique_lock lock(mutex_);
  while (true) {
    work_ready_.wait(lock, [&] { return !open_ || !ready_.empty(); });
    if (!open_) return;
    const auto [request, released_at] = ready_.front();
    ready_.pop_front();
    const Duration started = clock();
    if (started - request.due > kPatience && can_be_dropped(request.op)) {
      skip(request, started);
      continue;
    }
    if (recorder_.measuring) recorder_.pool_wait_ms.record(to_ms(started - released_at));
    const Clock::time_point due = origin_ + request.due - request.late;
    ++in_flight_;
    lock.unlock();
    const Reply reply =
        store.perform(request, due, scenario_.reconnect && comes_from_outside(request.op));
    lock.lock();
    --in_flight_;
    const Duration now = open_ ? clock() : stopped_at_;
    cluster_.complete(request, reply, now);
    if (open_) release_due(now);
    const bool can_skip_ahead = stage_.plan.skips_idle_time && in_flight_ == 0 && ready_.empty();
    if (can_skip_ahead || cluster_.next_due() < timer_set_for_) timer_wanted_.notify_one();
  }
}

void Dispatcher::report_parts(Duration start, Duration end, const std::stop_token& stop) const {
  const std::uint64_t ok_before = stage_.meter.pulse().ok;
  for (int part = 1; part <= stage_.plan.parts; ++part) {
    const Duration due = start + (end - start) * part / stage_.plan.parts;
    while (now() < due && sleep_for(10ms, stop)) {
    }
    if (now() < due) return;
    try {
      stage_.observer.on_part(stage_.meter.pulse().ok - ok_before);
    } catch (const MeasureError&) {
      return;  // what ails the server will show again, to a thread that can report it
    }
  }
}

}  // namespace headroom::loadgen
