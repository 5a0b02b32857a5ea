#pragma once

#include <memory>
#include <string>

#include "db/migration.h"
#include "engines/postgres/host.h"

namespace headroom::postgres {

std::shared_ptr<db::MigrationProbes> make_migration_probes(const Host& host, std::string database);

}  // namespace headroom::postgres
