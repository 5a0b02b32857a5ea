#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "model/commands/trace_summary.h"

namespace headroom::loadgen {

enum class Outcome { completed, failed, cancelled, timed_out, unknown };

// Tasks are numbered from 0 within their job.
struct Edge {
  std::int32_t task = 0;
  std::int32_t predecessor = 0;

  bool operator==(const Edge&) const = default;
};

struct TraceJob {
  double submit_seconds = 0;  // from the first replayable job's submission
  double run_seconds = 0;     // of a task; the mean where they differ
  std::int64_t tasks = 1;     // more than one only for an array or a workflow
  int processors = 1;         // of its widest task
  Outcome outcome = Outcome::unknown;
  std::uint32_t owner = 0;  // numbered from 0 in order of appearance; no names are kept

  // Workflows only. Every task's number is above those of its predecessors.
  std::vector<float> task_seconds;
  std::vector<Edge> edges;
};

struct Trace {
  std::deque<TraceJob> jobs;  // the replayable ones, by submit time; never empty
  TraceSummary summary;
};

// Reads a scheduler's job history in one pass, so `file` may be a pipe. The content tells the
// format and the compression; docs/traces.md lists both. `columns` names the columns of a table
// that has no header. Throws InputError.
Trace read_trace(const std::filesystem::path& file, const std::vector<std::string>& columns = {});

}  // namespace headroom::loadgen
