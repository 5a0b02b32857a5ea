#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "db/session.h"
#include "loadgen/plan.h"

// The two cases in which a replay sends something other than what was logged.
namespace headroom::loadgen {

// Each $n as a literal.
std::string with_parameters_inlined(std::string_view sql, db::Parameters parameters);

// Empty unless `sql` sets a timeout that the run overrides.
std::optional<std::string> with_timeouts_adjusted(std::string_view sql,
                                                  const Adjustments& adjustments);

}  // namespace headroom::loadgen
