#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/units.h"
#include "loadgen/ledger.h"
#include "loadgen/recorder.h"

namespace headroom::loadgen {

// A run as its clients saw it.
struct Measured {
  Client client;
  Load load;
  std::vector<Operation> operations;
  std::vector<UserWait> user_waits;
  std::vector<SentStatement> statements;
  std::vector<InvariantCheck> invariants;
  Ledger ledger;
  std::vector<std::string> doubts;  // for Run::doubts
};

// Keeps a run's clock, hands out recorders, and merges what they hold. The clock runs only inside
// time(), so that pauses for the observer count nowhere. Thread-safe.
class Meter {
 public:
  Meter(Duration expected_length, std::function<void(const Tick&)> on_tick);

  // These return the ids for Recorder.
  std::size_t add_operation(std::string name, bool background = false);
  std::size_t add_statement(std::size_t operation, std::string name, std::string sql);
  // Keeps the statement in the figures, as `sql` with no calls, even if it is never sent.
  void expect(std::size_t statement, std::string sql, std::optional<LoggedCalls> logged = {});
  // Callers then sample their calls and catch plans, and bring them here.
  void catch_plans() { catches_plans_ = true; }
  bool catches_plans() const { return catches_plans_; }
  void add_sample(std::size_t statement, SampleCall call);
  // True for only the first caller that comes to this call of the statement.
  bool claim_plan(std::size_t statement, std::uint64_t call);
  void add_plan(std::size_t statement, PlanNode plan);
  // A background recorder stays out of the time series.
  Recorder& add_recorder(bool background = false);

  // Runs one stretch of the load, and takes ticks meanwhile. `backlog` counts the operations that
  // are due and have not started; it is called from other threads, and only during the stretch.
  void time(bool measured, std::function<std::uint64_t()> backlog,
            const std::function<void()>& stretch);

  // Straight after a measured stretch: one that is tallied with it, but takes none of its time.
  void time_aside(const std::function<void()>& stretch);

  bool running() const { return running_; }
  bool measuring() const { return measuring_; }
  Duration elapsed() const;
  Pulse pulse() const;
  std::uint64_t backlog() const;

  // Clients count themselves in and out of each operation.
  void enter();
  void leave() { busy_.fetch_sub(1, std::memory_order_relaxed); }

  // Call once every recording thread has been joined. Leaves out operations never scheduled.
  Measured merge() const;

 private:
  void tick();
  void describe_generator(Measured& measured) const;

  std::function<void(const Tick&)> on_tick_;
  bool catches_plans_ = false;
  std::atomic<bool> running_ = false;
  std::atomic<bool> measuring_ = false;
  std::atomic<int> busy_ = 0;
  std::atomic<int> peak_busy_ = 0;

  mutable std::mutex mutex_;
  std::vector<Operation> operations_;
  std::vector<SentStatement> statements_;
  std::map<std::size_t, std::string> expected_;        // by statement
  std::map<std::size_t, std::uint64_t> last_claimed_;  // by statement
  std::deque<Recorder> recorders_;
  std::vector<Recorder*> foreground_;
  std::function<std::uint64_t()> backlog_;
  Clock::time_point stretch_start_;
  Duration earlier_stretches_{};
  Duration measured_{};
  Duration processor_time_{};
  Duration tick_interval_;
  Duration last_tick_{};
  Pulse last_pulse_;
  std::vector<Tick> timeline_;
};

}  // namespace headroom::loadgen
