#pragma once

#include <list>
#include <vector>

#include "loadgen/background.h"

namespace headroom::loadgen {

// One more pass of each script, on a connection of its own, so that its long transactions are
// under way at a moment of the caller's choosing.
class ExtraPasses {
 public:
  ExtraPasses(std::vector<CheckedScript> scripts, db::Database& database,
              const db::SessionOptions& session, Protocol protocol, Defines defines,
              const std::stop_token& stop);

  // Cuts off the passes that are under way, and returns once each new one has settled into what it
  // holds. A script that simply ends is not run again.
  void restart();

 private:
  std::list<BackgroundScript> scripts_;
  Protocol protocol_;
  Defines defines_;
  Plan plan_{.runs_everything = true, .skips_idle_time = true};
  Observer observer_;
  Meter meter_{{}, observer_.on_tick};
  Stage stage_;
  std::list<Background> passes_;
};

}  // namespace headroom::loadgen
