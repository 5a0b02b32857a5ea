#pragma once

#include "model/proposal.h"
#include "model/run.h"

// The rules that take a form of their own on InnoDB.
namespace headroom::advisors::mariadb {

// The usual rule, and gap locks.
Advice lock_contention(const Run& run);
Advice old_snapshot(const Run& run);
Advice server_settings(const Run& run);

// MySQL's way to change a setting at once and for good. What it persists overrides my.cnf.
Snippet set_persist(std::string_view name, std::string_view value);

}  // namespace headroom::advisors::mariadb
