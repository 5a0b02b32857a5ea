#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/run.h"

namespace headroom {

// One statement of one operation, as the client saw it. It holds the user's literals, so it is
// never stored: the analyzer turns it into a Statement.
struct SentStatement {
  std::string operation;
  std::string name;
  std::string sql;  // with $n for its variables; empty where it has no such form
  Histogram latency_ms;
  std::vector<SizePoint> by_size;
  FailureCounts errors;
  Histogram failed_ms;
  // The slowest successful call or, where there was none, a failed one.
  std::string sample_sql;
  std::vector<std::optional<std::string>> sample_parameters;

  std::optional<LoggedCalls> logged;  // in a replay: of this operation's calls

  // Where the run catches plans: calls from all along it, and plans that the load executed.
  std::vector<SampleCall> samples;
  std::vector<PlanNode> plans;
};

// Notes a successful call, keeping one point for each power of two of `rows`, in ascending order.
void add_size_point(std::vector<SizePoint>& points, SizePoint point);

// Adds the calls of `other`, which is the same statement.
void merge(SentStatement& into, const SentStatement& other);

// Adds the counts and times of `part`. Name, work and batch stay as they are.
Operation& operator+=(Operation& sum, const Operation& part);

}  // namespace headroom
