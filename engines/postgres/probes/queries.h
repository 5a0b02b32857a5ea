#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "db/session.h"

namespace headroom::postgres {

// Gives the rows of the query of that name.
using Ask = std::function<std::vector<db::Row>(std::string_view)>;

// The statement in sql/NAME.sql.
std::string_view sql_text(std::string_view name);
// The same, marked as ours.
std::string query(std::string_view name);

// Adds kOwnMark after the statement's first word.
std::string marked(std::string_view sql);

}  // namespace headroom::postgres
