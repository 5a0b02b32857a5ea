#pragma once

#include "engines/postgres/probes/probe_session.h"
#include "engines/postgres/probes/queries.h"
#include "model/catalog.h"

namespace headroom::postgres {

// As db::Probes::catalog().
Catalog read_catalog(ProbeSession& probe);
Catalog read_catalog(const Ask& ask);

}  // namespace headroom::postgres
