#pragma once

#include <string_view>

#include "model/catalog.h"

namespace headroom::shapes {

// Sets Column::closed where a CHECK in `sql` lists all the values of a column. `sql` is a
// constraint's definition or a whole CREATE TABLE.
void close_listed_columns(Table& table, std::string_view sql, Dialect dialect);

// The same for a CHECK of the column's domain, in which the column is called VALUE.
void close_by_domain(Column& column, std::string_view sql);

}  // namespace headroom::shapes
