#pragma once

#include <string>
#include <vector>

#include "analyzer/live/samples.h"
#include "model/run.h"

// The time that our samples show and the server's counters lack: of statements that it evicted,
// does not track, or has not finished, and of planning and waiting that it does not time.
namespace headroom::analyzer {

// What the server counted, and may have been for some of our samples.
struct CountedCalls {
  double calls = 0;
  double ms = 0;
};

// It is a statement, and neither COMMIT and its like nor a sleep.
bool does_work(const Sample& sample, Dialect dialect);

// The least time that the sample's class took during the watch, or an estimate where we saw it
// often.
double sampled_ms(const Sample& sample, const Run& run);

// Of the time of these samples, the share that `counted` cannot account for.
double uncounted_share(const std::vector<const Sample*>& samples, const CountedCalls& counted,
                       const Run& run);

// Why the watch cannot show that the store is healthy, whatever its statements cost.
std::vector<std::string> doubts_about_watch(const Run& run, const Samples& samples);

}  // namespace headroom::analyzer
