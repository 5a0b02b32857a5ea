#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engines/sqlserver/results/row.h"
#include "model/server/live.h"
#include "model/server/server_record.h"

// What the instance's sessions wait for.
namespace headroom::sqlserver {

// `sleep` for what idle workers wait on, and `other` for any that has no kind or is not known.
WaitKind wait_kind(std::string_view wait_type);

// From the result 'waits'.
std::vector<WaitTotal> waits_in(const Rows& rows);

// From the result 'sample', or from sql/probe/sample.sql. Empty without rows, or where the totals
// were cleared meanwhile.
std::optional<WaitSample> sample_in(const Rows& rows);
// Between two readings of that probe.
std::optional<WaitSample> sample_between(const WaitSample& before, WaitSample after);

// From the result 'blocking'. Statements come without their literals.
std::vector<Chain> chains_in(const Rows& rows);

}  // namespace headroom::sqlserver
