#include "loadgen/cluster/cluster.h"

namespace headroom::loadgen {

ClusterFigures Cluster::figures(Duration now) const {
  UserWait validation{"validation", "from a job's submission until it is validated",
                      validation_ms_};
  UserWait turn_around{"turn-around", "from a stage's last task ending until the next is ready",
                       turn_around_ms_};
  UserWait slot_gap{"slot-gap", "from one task's end until its slot starts the next", slot_gap_ms_};
  const auto add_unfinished = [&](UserWait& wait, const Histogram& ended,
                                  std::optional<Duration> since) {
    // A wait that had only just begun tells nothing, and would pull the figures down.
    if (!since || to_ms(now - *since) < ended.mean()) return;
    wait.ms.record(to_ms(now - *since));
    ++wait.unfinished;
  };
  for (const auto& [id, job] : jobs_) {
    if (job.is_pipeline && job.validated > 0)
      add_unfinished(turn_around, turn_around_ms_, job.waiting_since);
    if (!job.is_pipeline && !job.is_giant)
      add_unfinished(validation, validation_ms_, job.waiting_since);
  }
  for (const Slot& slot : slots_) add_unfinished(slot_gap, slot_gap_ms_, slot.empty_since);

  ClusterFigures figures = figures_;
  UserWait gathering = wide_job_.wait(now);
  for (UserWait* wait : {&validation, &turn_around, &slot_gap, &gathering}) {
    const bool leads = wait->name == scenario_.user_wait;
    if (leads && scenario_.objective.count() > 0) wait->objective_ms = to_ms(scenario_.objective);
    if (wait->ms.empty()) continue;
    figures.user_waits.insert(leads ? figures.user_waits.begin() : figures.user_waits.end(), *wait);
  }
  return figures;
}

}  // namespace headroom::loadgen
