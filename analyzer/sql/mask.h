#pragma once

#include <string>
#include <string_view>

#include "model/dialect.h"

namespace headroom::analyzer {

// Statements for people to read, in their own layout, with ? for each value. Comments and the rows
// of a COPY go too. What says nothing stays: 0, 1, '' and a timeout's setting.
std::string masked_sql(std::string_view sql, Dialect dialect);

}  // namespace headroom::analyzer
