#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/dialect.h"
#include "model/relation.h"

// The text and the round figures of findings.
namespace headroom::advisors {

// A statement in a sentence: quoted, on one line, and cut where it is long.
std::string cited(std::string_view sql);

// Names for SQL that is to be pasted. They are always quoted, and hold no line break.
std::string sql_name(std::string_view name, Dialect dialect = Dialect::postgres);
std::string sql_name(const Relation& relation, Dialect dialect = Dialect::postgres);
std::string sql_names(const std::vector<std::string>& names, Dialect dialect = Dialect::postgres);

// The nearest of 1, 2, 5, 10, 20, 50, ... in that direction; never below 1.
double round_up(double value);
double round_down(double value);

}  // namespace headroom::advisors
