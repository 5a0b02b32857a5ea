#pragma once

#include <string>
#include <vector>

#include "engines/sqlite/probes/probe_connection.h"
#include "model/catalog.h"

namespace headroom::sqlite {

// From the schema alone: rows are those of the last ANALYZE, and there are no sizes.
Catalog read_catalog(ProbeConnection& reader);

struct PagesRead {
  double pages = 0;
  std::vector<std::string> left_out;  // the tables and indexes that were too large or too slow
};

// Fills in sizes, rows and densities, for as much of the store as `most_pages` allows.
PagesRead measure_pages(ProbeConnection& reader, Catalog& catalog, double most_pages);

// SQLite keeps no statistics of columns, so these come from a sample. Reads each table whole.
void sample_columns(ProbeConnection& reader, Table& table);

}  // namespace headroom::sqlite
