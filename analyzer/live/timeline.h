#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "db/live.h"

namespace headroom::analyzer {

// Counts sessions over a whole watch, however long: older slices are merged, and keep their peaks.
class Timeline {
 public:
  explicit Timeline(std::optional<double> commits) : commits_(commits) {}

  void add_look(const std::vector<db::LiveSession>& sessions);
  // Ends a slice. `commits` is the running total.
  const Moment& end_slice(double at_seconds, std::optional<double> commits);
  // Sets the gauges and the timeline.
  void conclude(Live& live) const;

 private:
  struct Level {
    double sum = 0;
    double peak = 0;
    std::uint64_t looks = 0;

    void add(double sessions);
    Gauge gauge() const { return {ratio(sum, looks), peak}; }
  };

  Level connections_;
  Level busy_;
  Level blocked_;
  Level idle_in_transaction_;
  Level busy_in_slice_;
  Level blocked_in_slice_;
  std::optional<double> commits_;
  std::vector<Moment> moments_;
};

}  // namespace headroom::analyzer
