#pragma once

#include <optional>
#include <string>

#include "model/proposal.h"
#include "trials/runner/sample.h"

namespace headroom::trials {

// Two runs side by side. Work is weighted by the first run's mix of operations in both, so that
// neither gains by having done fewer of the costly ones.
struct Comparison {
  std::optional<Pair> metric;  // empty where either run lacks the aimed figure
  // For each foreground operation.
  Pair aimed_buffers;
  Pair other_buffers;       // with those of vacuums
  double load_buffers = 0;  // of all operations and vacuums, before
  // Of the load's time, what the aimed statements took before and no longer do.
  double time_saved = 0;
  Pair aimed_ms;        // the server's time
  Pair writer_buffers;  // for a call of Aim::writers
  Pair wal_bytes;
  Pair load_latency_ms;  // of all operations
  Pair latency_ms;       // of the aimed operations
  Pair failed_tries;     // of those, where failures are the metric; or else lock waits
  Pair store_bytes;
  std::string fails_more;  // an operation that does so after the change, if any
  std::string work_unit = "buffers";
  std::string_view log = "WAL";
  bool work_in_rows = false;

  double gain() const {
    return metric && metric->before > 0 ? 1 - metric->after / metric->before : 0;
  }
  double time_gain() const {
    return aimed_ms.before > 0 ? 1 - aimed_ms.after / aimed_ms.before : 0;
  }
  double buffers_saved() const { return aimed_buffers.before - aimed_buffers.after; }
  // Buffers elsewhere, and WAL in pages, that the change added.
  double buffers_added() const;
};

// Where other changes were made in `after` too, `sharers` is how many of them all alter this one's
// table. Costs are then sought only in Aim::writers, and split among those.
Comparison compare(const Aim& aim, const Sample& before, const Sample& after, int sharers = 0);

// For counts of chance events: by three standard deviations of their difference.
bool exceeds_by_more_than_chance(double count, double other);

// "buffers for each claim"
std::string metric_name(const Aim& aim, const std::string& work_unit = "buffers");

}  // namespace headroom::trials
