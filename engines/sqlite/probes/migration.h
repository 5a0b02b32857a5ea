#pragma once

#include <memory>

#include "db/migration.h"
#include "engines/sqlite/session.h"

namespace headroom::sqlite {

// For a file of ours, whose sessions keep the opening's ledger.
std::shared_ptr<db::MigrationProbes> make_migration_probes(const Opening& opening);

}  // namespace headroom::sqlite
