#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace headroom::loadgen::trace {

struct TaskRange {
  std::int64_t first = 0;
  std::int64_t last = 0;
  std::int64_t step = 1;

  std::int64_t size() const { return (last - first) / step + 1; }
};

// A job id as Slurm writes it: "7", "7_3", "7_[9-11,20%4]", "7+0", each perhaps with ".batch". Or
// as PBS and LSF do: "7[3]", "7[]", each perhaps with ".server".
struct JobId {
  std::string_view job;
  std::vector<TaskRange> tasks;  // empty unless it names part of an array or heterogeneous job
  std::string_view step;
  std::string_view server;
  bool is_whole_array = false;
  bool cut_off = false;  // sacct shortened the id, so `tasks` is not complete
};

std::optional<JobId> parse_job_id(std::string_view text);

}  // namespace headroom::loadgen::trace
