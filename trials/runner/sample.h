#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/run.h"

namespace headroom::trials {

// One run of one arm, cut down to what a verdict needs.
struct Sample {
  struct Op {
    bool background = false;
    double ok = 0;
    double failed_tries = 0;
    double cut_off = 0;
    double ended = 0;    // also by giving up or being cut off
    double mean_ms = 0;  // of those that ended
    std::optional<Work> work;
    double weight = 1;  // see Operation::weight

    double failure_share() const {
      return failed_tries > 0 ? failed_tries / (ok + failed_tries) : 0;
    }
  };

  // A class of statements that ran.
  struct Class {
    double calls = 0;  // in the true mix
    Work work;         // of one
    std::optional<PlanNode> plan;
  };

  std::map<std::string, Op> operations;
  std::map<std::string, double> user_wait_ms;  // means
  Work vacuum_work;
  double store_bytes = 0;
  double apply_ms = 0;
  std::uint64_t violations = 0;
  std::map<std::string, Class> classes;  // by class key
  std::optional<double> lock_waits;
  std::string work_unit = "buffers";
  Dialect dialect{};
  std::vector<double> work_trend;
  std::vector<Index> indexes;  // with their scans, where they were wanted

  // Null where no call of that Statement::sql finished. Its text can differ from run to run.
  const Class* find(const std::string& sql) const;
};

Sample sample_of(const Run& run);

}  // namespace headroom::trials
