#pragma once

#include <map>
#include <vector>

#include "model/commands/recording.h"
#include "model/run.h"

namespace headroom::loadgen {

// What a log holds in all, however little of it a run sends.
struct Census {
  // One class of statements, as one operation sends it.
  struct Line {
    std::size_t operation = 0;
    std::size_t text = 0;  // the first
    LoggedCalls logged;
    bool is_control = false;
    bool is_keyed = false;  // it looks rows up by values that differ from call to call
  };

  // Empty for the least of a log that has more classes than a run can follow.
  std::optional<std::size_t> line_of(std::size_t operation, std::size_t statement_class) const;

  std::vector<Line> lines;                                             // most time first
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> numbers;  // by operation and class
  std::vector<std::uint64_t> passes;                                   // by operation
  std::size_t classes_left_out = 0;                                    // control aside
  double seconds = 0;
};

// `earlier` is the part of the log that is not sent. It adds the classes that only it has, and its
// longest calls.
Census census_of(const Recording& recording, const std::vector<Recording::Transaction>& earlier);

// Of all the calls together. Where the log has no durations, each counts for the same.
double time_in_log(const LoggedCalls& logged);

}  // namespace headroom::loadgen
