#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/commands/bottleneck.h"
#include "model/commands/growth.h"
#include "model/commands/scaling.h"
#include "model/commands/scorecard.h"

// Rates are in tasks a second. For the user's scripts, one pass is one task.
namespace headroom {

// One run at a steady rate, held to the objective.
struct RateRun {
  enum class Purpose { search, confirm, curve };

  Purpose purpose = Purpose::search;
  double rate = 0;
  double delivered = 0;
  double seconds = 0;
  std::optional<double> p50_ms;
  std::optional<double> p99_ms;
  std::optional<double> server_cores;
  std::vector<std::string> misses;  // each part of the objective that it missed, with the figure
  bool near_the_line = false;       // chance could have decided it
  Resource waited_for = Resource::processor;

  bool met() const { return misses.empty(); }
};

// The highest rate that meets the objective.
struct RateLimit {
  double rate = 0;         // 0 where none does
  bool confirmed = false;  // by a longer run
  // No run missed at `low` or under it, and none met the objective at `high` or over it.
  double low = 0;
  std::optional<double> high;
  std::optional<double> resolution;  // how far above `rate` the next one that missed is, as a share
  std::vector<RateRun> runs;         // in the order in which they ran
};

// What the user's cluster asks of its store, and what would serve it.
struct Sizing {
  std::string demand;  // where the peak comes from: "16 nodes of 8 slots, with tasks of 800 ms"
  double peak_rate = 0;
  double horizon_days = 0;
  double peak_rate_at_horizon = 0;
  std::vector<Figure> figures;  // "headroom" first: the limit over the peak
};

// How the load slows as the store's history grows, from stand-ins of two sizes.
struct Ageing {
  struct Slowing {
    std::string sql;
    double small_ms = 0;  // of a pass, on average
    double large_ms = 0;
  };

  double small_bytes = 0;
  double large_bytes = 0;
  double steady_ms = 0;          // the same, for all that does not slow
  std::vector<Slowing> slowing;  // the most added time first

  // How many times as long the same load takes on a store of `to` bytes as on one of `from`.
  double slowdown(double from, double to) const;
};

// What `capacity` comes to for a captured load.
struct Answer {
  double times_today = 0;  // the limit, over the captured rate
  Figure::Basis basis = Figure::Basis::measured;
  std::optional<bool> holds;   // until the horizon; empty where growth was not measured
  std::optional<double> days;  // until something runs out
  std::string date;
  std::string runs_out_first;
  std::vector<std::string> sentences;
};

// A part that was not asked for, or not reached, is empty.
struct Capacity {
  std::string unit = "task";  // or "pass"
  std::vector<std::string> objective;
  std::optional<RateLimit> search;
  std::optional<Resource> limit;    // the report's `bottleneck` has the evidence
  std::optional<RateLimit> before;  // without --apply
  std::optional<Resource> limit_before;
  std::optional<Scaling> scaling;
  std::optional<Growth> growth;
  std::optional<Sizing> sizing;
  std::optional<Ageing> ageing;
  std::optional<Answer> answer;
  std::vector<std::string> caveats;

  std::optional<double> tasks_per_second() const {
    return search ? std::optional(search->rate) : std::nullopt;
  }
};

}  // namespace headroom
