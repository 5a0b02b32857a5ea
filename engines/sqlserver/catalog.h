#pragma once

#include <string>
#include <vector>

#include "engines/sqlserver/results/results.h"
#include "model/catalog.h"

namespace headroom::sqlserver {

constexpr double kPageBytes = 8192;

// From the results that cost the server no page of the store. A heap is a table without an index.
Catalog read_catalog(Results& results);

// Adds the result 'pages'. Returns about how many pages the server read for it.
double add_pages(const Rows& pages, Catalog& catalog);
// Adds the rows of sql/probe/values.sql.
void add_values(const Rows& values, Catalog& catalog);

// The table that a row's schema_name and table_name give.
Relation table_in(const Row& row);
// The columns in a list such as "[state] [id] DESC". Commas and bare names do too.
std::vector<Key> keys_in(std::string_view list);
std::vector<std::string> columns_in(std::string_view list);

}  // namespace headroom::sqlserver
