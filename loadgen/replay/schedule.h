#pragma once

#include <optional>
#include <vector>

#include "loadgen/caller.h"
#include "model/commands/recording.h"

namespace headroom::loadgen {

// Who sends each transaction of a recording, when, and after which others.
struct Schedule {
  struct Pass {
    Duration due{};
    // Transactions that may write are numbered in the order in which they ended in the log. One
    // starts only when all that had ended before it began are done, since it may need their rows.
    std::optional<std::size_t> turn;
    std::size_t turns_before = 0;
    // Its first write waits likewise. Until then it holds nothing that those others could need.
    std::size_t first_write = 0;
    std::size_t turns_before_write = 0;
    std::size_t last_awaited = 0;  // the pass, among those that the write waits for
    bool is_quiet = false;         // nothing else was under way as it began
    bool reconnects = false;  // the log shows its connection opening, after another in its lane
    bool closes = false;      // the last of a connection whose settings and locks must go with it
  };

  std::vector<Pass> passes;  // one for each transaction
  // A lane is a thread with a session. It plays connections that did not overlap, one by one.
  std::vector<std::vector<std::size_t>> lanes;
  std::size_t turns = 0;
  Duration length{};
  Duration longest_pass{};  // as logged
};

// `writes` is by text. Without a `speed`, the pace is the log's, with long pauses cut short.
Schedule schedule_of(const Recording& recording, const std::vector<Writes>& writes,
                     std::optional<double> speed);

}  // namespace headroom::loadgen
