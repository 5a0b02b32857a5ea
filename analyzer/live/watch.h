#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <stop_token>
#include <vector>

#include "analyzer/live/culprits.h"
#include "analyzer/live/outages.h"
#include "analyzer/live/samples.h"
#include "analyzer/live/timeline.h"
#include "analyzer/sampler.h"
#include "db/live.h"

namespace headroom::analyzer {

struct WatchOptions {
  double most_pages = 0;  // of the store, over the whole watch
  bool shows_literals = false;
  std::vector<Scheduler> profiles;
  // Once it has concluded, a watch forgets what is more than one or two such spans old.
  Duration memory = std::chrono::minutes(1);
};

struct Watched {
  Run run;
  // The same store as its counters tell of it since they began, where some costly statement did
  // not run during the watch: a nightly purge, say.
  std::optional<Run> earlier;
};

// Turns a live store into a Run. Throws MeasureError where it cannot begin, or take a single look;
// a server that fails later is an outage, and the watch goes on.
class Watch {
 public:
  Watch(db::LiveStore& store, WatchOptions options);

  bool is_single_look() const { return facts_.single_look; }
  // Looks at the sessions until `end` or a stop request, and tells of each second or so.
  void go_on(Clock::time_point end, const std::stop_token& stop,
             const std::function<void(const Moment&)>& tell);
  // May be called again after going on. During an outage the run has only that and the timeline.
  Watched conclude();

 private:
  struct Reading {
    Catalog catalog;
    std::vector<db::StatementCounters> statements;
    StoreCounts counts;
    Clock::time_point at;
  };
  // All that was seen since one reading.
  struct Window {
    Window(Reading first, Dialect dialect)
        : start(std::move(first)), activity(dialect), culprits(dialect), samples(dialect) {}

    Reading start;
    ActivityTally activity;
    Culprits culprits;
    Samples samples;
    int server_connections = 0;
  };

  Reading first_reading();
  Reading last_reading();
  void look();
  StoreCounts counts();
  void start_afresh_if_restarted();
  double seconds_at(Clock::time_point time) const { return to_seconds(time - began_); }
  void note_failure(Clock::time_point asked, const std::exception& error);
  void add_pages(Run& run);
  Watched read_to_end();
  Watched while_down() const;

  db::LiveStore& store_;
  WatchOptions options_;
  LiveFacts facts_;
  Server server_;  // as the watch began
  std::optional<Connection> link_;
  std::deque<Window> windows_;  // the oldest first
  Clock::time_point began_;
  Clock::time_point slice_began_;
  std::optional<Timeline> timeline_;
  Outages outages_;
  bool has_restarted_ = false;       // since the windows began, so their readings no longer hold
  std::optional<Catalog> measured_;  // the store's pages are read once
  double pages_read_ = 0;
};

}  // namespace headroom::analyzer
