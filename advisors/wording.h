#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/dialect.h"
#include "model/relation.h"
#include "model/run.h"

// The text and the round figures of findings.
namespace headroom::advisors {

// A statement in a sentence: abridged and quoted.
std::string cited(std::string_view sql);
// The same, with its place in the user's script or its name in a scenario.
std::string cited(const Statement& statement);

// Names for SQL that is to be pasted. They are always quoted, and hold no line break.
std::string sql_name(std::string_view name, Dialect dialect = Dialect::postgres);
std::string sql_name(const Relation& relation, Dialect dialect = Dialect::postgres);
std::string sql_names(const std::vector<std::string>& names, Dialect dialect = Dialect::postgres);

// The nearest of 1, 2, 5, 10, 20, 50, ... in that direction; never below 1.
double round_up(double value);
double round_down(double value);

}  // namespace headroom::advisors
