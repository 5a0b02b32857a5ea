#include "loadgen/trace/trace.h"

#include "base/error.h"
#include "tests/fuzz/input_file.h"

// A job history is refused, or gives jobs that can be replayed.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const headroom::loadgen::Trace trace =
      headroom::loadgen::read_trace(headroom::input_file({data, size}));
  if (trace.jobs.empty() || trace.jobs.size() > trace.summary.jobs) std::abort();
  for (const headroom::loadgen::TraceJob& job : trace.jobs) {
    const bool is_sound = job.submit_seconds >= 0 && job.run_seconds >= 0 && job.tasks >= 1;
    if (!is_sound) std::abort();
  }
  return 0;
} catch (const headroom::InputError&) {
  return 0;
}
