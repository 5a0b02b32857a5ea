#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/commands/trace_summary.h"
#include "model/finding.h"
#include "model/rewrite.h"
#include "model/run.h"

namespace headroom {

struct Gate;
struct Inspection;
struct Digest;
struct Capacity;
struct Scorecard;
struct Bottleneck;
struct Ranks;
struct SideBySide;
struct Scheduler;

struct ThresholdResult {
  std::string threshold;  // as the user wrote it: "claim.p99<50ms"
  bool passed = false;
  std::string measured;  // with its unit, or why there is no figure
};

// What a command found. Every output is rendered from this alone.
struct Report {
  std::string command;     // "tune", "stress", "check", ...
  std::string version;     // of the program
  std::string started_at;  // ISO 8601, UTC
  double seconds = 0;
  std::optional<std::string> partial;    // why the command stopped early
  std::optional<Account> account;        // of tune, stress, inspect and digest
  std::shared_ptr<Scheduler> scheduler;  // whose store it is; null where we do not know

  std::optional<Run> run;  // before any change
  std::optional<TraceSummary> trace;
  // Changes in apply.sql and then review.sql, in their order; then the rest by severity and gain.
  std::vector<Finding> findings;
  std::optional<Trial> combined;  // all of apply.sql against the store as given
  std::vector<NotChecked> not_checked;
  std::vector<ThresholdResult> thresholds;
  std::vector<Edit> edits;  // of the verified rewrites; not stored

  // What only some commands have; null for the others. Each is defined in the header of its name,
  // which only its users need.
  std::shared_ptr<Gate> gate;
  std::shared_ptr<Inspection> inspection;
  std::shared_ptr<Digest> digest;
  std::shared_ptr<Capacity> capacity;
  std::shared_ptr<Scorecard> scorecard;
  std::shared_ptr<Ranks> ranks;
  std::shared_ptr<SideBySide> side_by_side;
  std::shared_ptr<Bottleneck> bottleneck;
};

}  // namespace headroom
