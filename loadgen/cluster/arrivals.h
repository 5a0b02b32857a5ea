#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <boost/random/taus88.hpp>

#include "loadgen/scenario/scenario.h"
#include "loadgen/trace/trace.h"

namespace headroom::loadgen {

// A job as its owner submits it.
struct JobSpec {
  Duration at{};
  std::int32_t tasks = 1;
  std::int32_t owner = 0;
  std::int32_t priority = 0;
  std::vector<Edge> edges;
  std::optional<Duration> cancel_after;  // from its validation
  const TraceJob* recorded = nullptr;    // gives run times and outcome, where it is replayed
};

// A history, and how fast it is played.
struct Replay {
  std::shared_ptr<const Trace> trace;
  double speed = 1;      // seconds of history in each second
  std::size_t jobs = 0;  // those that are submitted before the run ends
};

// Gives the scenario one phase that holds the history, or as much of it as fits. `length` is the
// user's choice, if any.
Replay fit_replay(std::shared_ptr<const Trace> trace, Scenario& scenario,
                  std::optional<Duration> length);

// The jobs that users submit, in order of time. They depend on the seed alone, never on the store.
class Arrivals {
 public:
  // `replay` may be null. Both must outlive this.
  Arrivals(const Scenario& scenario, const Replay* replay, std::uint64_t seed);

  // Empty once no more will come.
  std::optional<JobSpec> next();

 private:
  std::optional<JobSpec> next_replayed();
  JobSpec next_steady();
  JobSpec drawn();
  JobSpec replayed(const TraceJob& recorded) const;
  bool advance();

  const Scenario& scenario_;
  const Replay* replay_;
  boost::random::taus88 random_;
  Duration now_{};
  Duration end_of_phases_;
  std::size_t replayed_ = 0;
};

}  // namespace headroom::loadgen
