#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "db/engine.h"
#include "model/commands/migration.h"
#include "trials/gate/migration/migration.h"

namespace headroom::gate {

struct Span {
  Clock::time_point start;
  Clock::time_point end;
};

// What came of running a migration once.
struct Applied {
  enum class Ending {
    done,
    rejected,  // by the server, or it left a transaction open
    hung,      // it outlasted the limit
    given_up,  // as RunOptions::gives_up asked
  };
  Ending ending = Ending::done;
  std::vector<MigrationStep> steps;
  std::vector<Span> spans;     // of each step
  std::size_t stopped_at = 0;  // the step at fault, unless it is done
  std::string tool_output;     // empty unless literals are shown
  double tool_ms = 0;          // before a tool's first statement, and after its last
  // Those that traced it, if any. They may hold a session, so drop them before a clone.
  std::shared_ptr<db::MigrationProbes> tracer;
};

struct RunOptions {
  Duration limit{};
  bool traces = false;
  bool is_first = false;                  // no earlier run has made its roles on this server
  std::optional<std::size_t> stop_after;  // this step, committing what there is
  std::function<void(int)> before_transaction = [](int /*its_number*/) {};
  std::function<void(std::size_t)> after_commit = [](std::size_t /*steps_done*/) {};
  std::function<bool()> gives_up = [] { return false; };  // called from another thread
};

// Runs the migration on `database`, as psql would with ON_ERROR_STOP. Throws MeasureError, also
// where a tool fails for a cause of its own, and InputError.
Applied run_migration(db::Database& database, const Migration& migration, const RunOptions& options,
                      const std::stop_token& stop);

}  // namespace headroom::gate
