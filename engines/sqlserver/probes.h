#pragma once

#include <memory>

#include "db/probes.h"
#include "engines/sqlserver/queries.h"

namespace headroom::sqlserver {

// For a database of ours, which has Query Store on.
std::unique_ptr<db::Probes> make_probes(Connect connect);

}  // namespace headroom::sqlserver
