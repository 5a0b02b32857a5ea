#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "loadgen/cluster/cluster.h"
#include "loadgen/cluster/store.h"
#include "loadgen/driver.h"

namespace headroom::loadgen {

// Runs a Cluster against the clock: a timer releases what is due, and a pool of connections, one
// thread each, serves it in order.
class Dispatcher {
 public:
  // Opens the pool. Throws MeasureError.
  Dispatcher(Cluster& cluster, const Scenario& scenario, const StatementTexts& texts,
             const Stage& stage, Dialect dialect);

  // Runs until the cluster's clock reads `end`. That clock stands still between calls. Operations
  // that had not started are carried over from a warm-up, and skipped after a measured stretch.
  void run_until(Duration end, bool measured);
  Duration now() const;

 private:
  struct Released {
    Request request;
    Duration at{};
  };

  Duration clock() const { return Clock::now() - origin_; }
  void keep_time(Duration end);
  void release_due(Duration now);
  void serve(Caller& caller);
  void skip(const Request& request, Duration now);
  void report_parts(Duration start, Duration end, const std::stop_token& stop) const;
  Operation& tally(Op op) { return recorder_.operation(statements_.operation_id(op)); }

  Cluster& cluster_;
  const Scenario& scenario_;
  const Stage& stage_;
  Statements statements_;
  Retries retries_;
  std::deque<Caller> callers_;
  std::vector<Caller*> pool_;

  mutable std::mutex mutex_;  // guards the cluster and all below
  std::condition_variable work_ready_;
  std::condition_variable timer_wanted_;
  Recorder& recorder_;
  Clock::time_point origin_;  // moves back as idle time is skipped
  Duration stopped_at_{};
  Duration timer_set_for_{};
  std::deque<Released> ready_;
  int in_flight_ = 0;
  bool open_ = false;
};

}  // namespace headroom::loadgen
