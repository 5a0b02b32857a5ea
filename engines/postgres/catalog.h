#pragma once

#include "engines/postgres/probe_session.h"
#include "model/catalog.h"

namespace headroom::postgres {

// As db::Probes::catalog().
Catalog read_catalog(ProbeSession& probe);

}  // namespace headroom::postgres
