#pragma once

#include <atomic>

#include "engines/mariadb/host.h"

namespace headroom::mariadb {

// What a session's own counters tell of a statement: the rows that it read, tested or wrote.
constexpr std::string_view kSampledUnit = "rows handled";
bool counts_rows_handled(std::string_view counter);

// Has InnoDB hand over every index entry that it passes, so that each is counted.
constexpr std::string_view kNoPushedConditions =
    "optimizer_switch = 'index_condition_pushdown=off'";

// A session of the load, whose work reaches the host's ledger: through the slow log on a private
// server, and elsewhere from the session's counters around a sample of its calls.
// `reads_committed` is set once it uses that isolation level, and must outlive it.
db::Connected connect_counted(Host& host, const std::string& database,
                              const db::SessionOptions& options,
                              std::atomic<bool>& reads_committed);

}  // namespace headroom::mariadb
