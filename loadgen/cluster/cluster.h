#pragma once

#include <deque>
#include <queue>
#include <unordered_map>
#include <vector>

#include "loadgen/cluster/arrivals.h"
#include "loadgen/cluster/pace.h"
#include "loadgen/cluster/request.h"
#include "loadgen/cluster/wide_job.h"
#include "loadgen/ledger.h"
#include "loadgen/share.h"
#include "model/load.h"

namespace headroom::loadgen {

// The figures that only the model knows, since start_measuring().
struct ClusterFigures {
  std::vector<UserWait> user_waits;
  std::uint64_t tasks_submitted = 0;
  std::uint64_t tasks_validated = 0;
  std::uint64_t tasks_finished = 0;
  std::uint64_t jobs_ended = 0;
  Batch added;
  Batch validated;
  Batch purged;
};

// Users, nodes and a scheduler, as events on a timer queue. It says which operations are due and is
// told how they went; it has no clock, no thread and no connection. Its memory follows the jobs in
// progress: tasks live only in the store.
class Cluster {
 public:
  // `replay` may be null. Both must outlive this.
  Cluster(const Scenario& scenario, const Replay* replay, std::uint64_t seed, Share share = {});

  // When take() may next have something. Duration::max() where only a reply can bring more.
  Duration next_due() const;
  // The next operation that is due by `now`. Each must be completed, once.
  std::optional<Request> take(Duration now);
  void complete(const Request& request, const Reply& reply, Duration now);

  // In a steady load: those that are due, but wait for a slot or for the validator.
  std::uint64_t operations_held_back(Duration now) const;

  // Forgets the figures so far, and submits the giant job and the wide one.
  void start_measuring(Duration now);
  bool awaits_first_turn_around() const {
    return scenario_.pipelines > 0 && turn_around_ms_.empty();
  }
  ClusterFigures figures(Duration now) const;
  Ledger ledger() const;

 private:
  struct Job {
    JobSpec spec;
    std::int32_t added = 0;
    std::int32_t validated = 0;
    bool is_giant = false;
    bool is_pipeline = false;
    bool is_wide = false;
    bool is_abandoned = false;
    Duration last_task_end{};
    std::optional<Duration> waiting_since;  // until all its tasks are validated
  };

  struct Slot {
    std::int64_t allocation = 0;
    bool may_be_claimed = false;  // under `allocation`, by a claim that got no answer
    std::optional<Duration> empty_since;
    std::optional<Duration> reporting;  // under a Pace: how long its last task's end took
  };

  struct Later {
    bool operator()(const Request& a, const Request& b) const { return a.due > b.due; }
  };

  void schedule(const Request& request) { events_.push(request); }
  void repeat_every(Duration interval, Request request);
  void resend(Request request, Duration now);
  bool prepare(Request& request);

  std::int64_t admit(Job job);
  void admit_next_arrival();
  void start_pipeline(Duration now);
  void configure(std::int64_t id, Duration now);
  void validate_next(Duration now);
  void abandon(std::int64_t id, Duration now);
  void retire(std::int64_t id, Duration now);
  const TraceJob* recorded(std::int64_t id) const;
  void claim(std::int32_t slot, Duration due, bool is_poll = false, Duration late = {});
  void wake(std::int64_t slots, Duration now, bool is_poll = false);

  // In steady_cluster.cpp.
  void stand_by();
  void keep_pace(Duration now);
  void await_turn(std::int32_t slot, Duration now);

  void on_configured(const Request& request, const Reply& reply, Duration now);
  void on_validated(const Request& request, const Reply& reply, Duration now);
  void on_claimed(const Request& request, const Reply& reply, Duration now);
  void on_finished(const Request& request, const Reply& reply, Duration now);
  void on_counted(const Request& request, const Reply& reply, Duration now);

  const Scenario& scenario_;
  const Replay* replay_;
  std::uint64_t seed_;
  Share share_;
  Arrivals arrivals_;
  std::int64_t arrivals_drawn_ = 0;
  std::priority_queue<Request, std::vector<Request>, Later> events_;
  Duration next_poll_;
  std::int64_t next_job_;
  std::int64_t next_allocation_;
  std::int64_t next_arrival_ = 0;  // the job whose submission brings on the one after it

  std::unordered_map<std::int64_t, Job> jobs_;
  std::deque<std::int64_t> to_validate_;  // the one validator is at work on the front
  std::vector<Slot> slots_;
  std::vector<std::int32_t> idle_slots_;
  std::optional<Pace> pace_;
  WideJob wide_job_{scenario_.wide_tasks};

  Ledger ledger_;
  ClusterFigures figures_;
  Histogram validation_ms_;
  Histogram turn_around_ms_;
  Histogram slot_gap_ms_;
};

}  // namespace headroom::loadgen
