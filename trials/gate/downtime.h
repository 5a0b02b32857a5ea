#pragma once

#include <vector>

#include "trials/gate/migration/runner.h"
#include "trials/gate/table_use.h"

namespace headroom::gate {

// How long each step would take on production's rows.
std::vector<double> projected_ms_of(const std::vector<MigrationStep>& steps, const TableUses& uses);

// How long the migration would take on production's rows with the scheduler stopped, from its
// steps without load.
Downtime downtime_of(const Applied& applied, const TableUses& uses,
                     std::vector<std::string>& remarks);

}  // namespace headroom::gate
