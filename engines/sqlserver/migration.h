#pragma once

#include <memory>

#include "db/migration.h"

namespace headroom::sqlserver {

// `online`: the edition can build an index while the table is in use.
std::shared_ptr<db::MigrationProbes> make_migration_probes(bool online);

}  // namespace headroom::sqlserver
