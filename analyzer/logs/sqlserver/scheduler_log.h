#pragma once

#include <string>
#include <string_view>

#include "analyzer/logs/sqlserver/traces.h"

namespace headroom::analyzer::logs {

bool is_scheduler_log(std::string_view opening);

// The log of HPC Pack's scheduler as text, for the failures of its database client. An entry has
// its time first, or after a letter for its level, and may go on for several lines. Throws
// InputError.
void read_scheduler_log(std::string whole, LogFile& file, Traces& traces);

}  // namespace headroom::analyzer::logs
