#pragma once

#include "engines/mariadb/reader.h"
#include "model/run.h"

namespace headroom::mariadb {

constexpr double kPageBytes = 16'384;

// The reader's database, from the server's own statistics. Tables have no schema. An index's name
// is unique only within its table, so that table stands as its schema. Adds what the server or the
// login cannot show to `gaps`.
Catalog read_catalog(Reader& reader, std::vector<NotChecked>& gaps);

// From the pages that are in the buffer pool. It walks the whole pool, so it is for a private
// server.
void add_densities(Reader& reader, Catalog& catalog);

}  // namespace headroom::mariadb
