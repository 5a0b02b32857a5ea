#include <cstdint>
#include <sstream>

#include "analyzer/logs/digest.h"
#include "base/error.h"
#include "engines/sqlserver/engine.h"
#include "engines/sqlserver/plan.h"
#include "tests/fuzz/input_file.h"

namespace {

void unless_refused(const auto& read) try { read(); } catch (const headroom::InputError&) {
}

}  // namespace

// The same bytes as a trace or a scheduler's log, as a plan, and as saved results.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace headroom;
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  unless_refused([&] {
    std::istringstream trace(bytes);
    analyzer::logs::digest_logs({{"trace", &trace}}, {.shows_literals = true});
  });
  unless_refused([&] { sqlserver::plans_in(bytes); });
  unless_refused([&] {
    const auto store = sqlserver::inspect_saved(input_file({data, size}));
    Run run{.server = store->server(), .catalog = store->catalog()};
    run.live = std::make_shared<Live>();
    store->statements();
    store->complete(run);
  });
  return 0;
}
