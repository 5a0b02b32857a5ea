#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace headroom {

// What one process of a launch did in the last run.
struct Rank {
  int rank = 0;
  std::string host;
  bool reported = false;  // if not, the figures below are empty and the run's lack its share
  std::map<std::string, std::uint64_t> ok;  // by operation
  std::optional<double> per_second;
  std::optional<double> generator_cores;
  std::optional<double> late_ms;  // how long after the agreed instant it began to measure
};

// The processes that shared a load, under mpirun or srun.
struct Ranks {
  std::string launcher;
  std::vector<Rank> each;
};

}  // namespace headroom
