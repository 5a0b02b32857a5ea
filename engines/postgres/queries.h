#pragma once

#include <string>
#include <string_view>

namespace headroom::postgres {

// The statement in sql/NAME.sql, marked as ours.
std::string query(std::string_view name);

// Adds kOwnMark after the statement's first word.
std::string marked(std::string_view sql);

}  // namespace headroom::postgres
