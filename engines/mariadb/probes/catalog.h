#pragma once

#include "engines/mariadb/probes/probe_connection.h"
#include "model/run.h"

namespace headroom::mariadb {

constexpr double kPageBytes = 16'384;

// The probe's database, from the server's own statistics. Tables have no schema. An index's name
// is unique only within its table, so that table stands as its schema. Adds what the server or the
// login cannot show to `gaps`.
Catalog read_catalog(ProbeConnection& probe, std::vector<Unseen>& gaps);

// From the pages that are in the buffer pool. It walks the whole pool, so it is for a private
// server.
void add_densities(ProbeConnection& probe, Catalog& catalog);

}  // namespace headroom::mariadb
