#pragma once

#include <vector>

#include "db/session.h"
#include "loadgen/cluster/cluster.h"
#include "model/dialect.h"

namespace headroom::loadgen {

// Holds the store to the ledger, once the load has ended. Throws MeasureError.
std::vector<InvariantCheck> check_invariants(db::Session& session, Dialect dialect,
                                             const Ledger& ledger);

}  // namespace headroom::loadgen
