#pragma once

#include <string>
#include <vector>

#include "advisors/rules.h"

// Runs built by hand, for the tests of the rules.
namespace headroom::advisors::samples {

// Inside a test, the bare name means testing::Test::Run.
using Observed = headroom::Run;

inline const Relation kItem{"public", "item"};

// Ten seconds of a healthy store: 1,000 calls of the operation "work", 2 ms each, whose one
// statement updates by key the column `seen_at` of the table `item` (100,000 rows), heap-only.
Observed healthy_run();

// healthy_run(), with a statement that takes the first of the table's rows in state 'ready'.
Observed queue_run();

// healthy_run(), where every try at a bulk delete is cut off at 1 s. Let finish, it takes 4 s for
// 200,000 rows.
Observed timed_out_run();

Histogram times(std::uint64_t count, double ms);
Index index_on(const std::string& name, const std::string& column);
UserWait user_wait(double ms, double objective_ms);
void set_waits(Observed& run, WaitKind kind, std::uint64_t samples, std::uint64_t on_processor);

// A note where there is no proposal.
Severity worst(const Advice& advice);
// Every word of the findings, their grids and their snippets.
std::string text_of(const Advice& advice);
// The options of the first proposal.
std::vector<Change> changes_of(const Advice& advice);

}  // namespace headroom::advisors::samples
