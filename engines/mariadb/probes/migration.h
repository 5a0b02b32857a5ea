#pragma once

#include <memory>

#include "db/migration.h"
#include "engines/mariadb/flavour.h"
#include "engines/odbc/connection_string.h"

namespace headroom::mariadb {

// For the database of ours that `database` leads to.
std::shared_ptr<db::MigrationProbes> make_migration_probes(const odbc::ConnectionString& database,
                                                           const Flavour& flavour);

}  // namespace headroom::mariadb
