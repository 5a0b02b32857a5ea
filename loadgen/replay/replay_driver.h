#pragma once

#include <memory>
#include <optional>

#include "loadgen/driver.h"
#include "model/commands/recording.h"

namespace headroom::loadgen {

struct ReplayLoad {
  Recording recording;
  std::optional<double> speed;  // times the log's own; infinite for no pauses at all
  std::optional<Duration> duration;
  Duration connect_delay{};
  RetryPolicy retry;
  bool confined = false;    // the server is the user's
  bool finds_start = true;  // false where the user has said where the store stands in the log
  std::optional<double> backup_at;  // the last commit in a base backup, on the log's clock
};

// Sends a log's statements again; one transaction is one pass. The load ends with the log. SQL that
// reaches outside the database is left out or, if `confined`, refused with an InputError.
std::unique_ptr<Driver> make_replay_driver(ReplayLoad load);

}  // namespace headroom::loadgen
