// A reset between runs, on the base backup that HEADROOM_BACKUP names. Its database `store` has a
// table `job`, as scripts/checks/stand-in.sh makes one.

#include <cstdlib>

#include <benchmark/benchmark.h>

#include "db/require.h"
#include "engines/postgres/engine.h"

namespace headroom::postgres {
namespace {

void reset_between_runs(benchmark::State& state) {
  const char* backup = std::getenv("HEADROOM_BACKUP");
  if (!backup) return state.SkipWithError("HEADROOM_BACKUP is not set");
  const auto engine = start_private_server({.backup = backup, .database = "store"}, {});
  const auto store = engine->create_database();
  auto copy = store->clone();
  for ([[maybe_unused]] const auto round : state) {
    state.PauseTiming();
    db::require(
        *db::open_session(*copy), "change rows",
        "UPDATE job SET state = 'busy' WHERE id IN (SELECT generate_series(1, 400000, 200))");
    state.ResumeTiming();
    copy.reset();
    copy = store->clone();
    db::open_session(*copy);
  }
}
BENCHMARK(reset_between_runs)->Iterations(8)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace headroom::postgres
