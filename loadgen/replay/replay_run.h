#pragma once

#include "loadgen/replay/census.h"
#include "loadgen/replay/replay_driver.h"
#include "loadgen/replay/schedule.h"

namespace headroom::loadgen {

// What all runs of one replay share.
struct PreparedReplay {
  ReplayLoad load;
  Schedule schedule;
  Census census;
  std::map<std::size_t, std::string> sequences;  // by class, for Statement::given_key
  // By text.
  std::vector<Writes> writes;
  std::vector<bool>
      as_text;  // the log does not give the parameters' types, and the server needs them
};

// Returns once the load has ended and its sessions are closed.
Driver::Conclusion run_replay(const PreparedReplay& replay, const Stage& stage);

}  // namespace headroom::loadgen
