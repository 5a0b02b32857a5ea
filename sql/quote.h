#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/dialect.h"
#include "model/relation.h"

namespace headroom {

// Between two of `quote`, which is doubled inside. '[' stands for both brackets.
std::string in_quotes(std::string_view text, char quote);

// A string as the dialect reads it, whatever PostgreSQL's standard_conforming_strings.
std::string sql_string(std::string_view text, Dialect dialect);

// Names that are always quoted. PostgreSQL's hold no control character and no bare backslash, so
// they are safe in a crontab and on a terminal.
std::string sql_name(std::string_view name, Dialect dialect);
std::string sql_name(const Relation& relation, Dialect dialect);
std::string sql_names(const std::vector<std::string>& names, Dialect dialect);

// The same SQL, with the control characters in its quoted names and plain strings written as
// escapes where the dialect has them, so that showing it cannot command a terminal.
std::string without_controls(std::string_view sql, Dialect dialect);

}  // namespace headroom
