#pragma once

#include <string_view>

#include "loadgen/script/program.h"
#include "sql/files/place.h"

namespace headroom::loadgen {

// Parses the expression of \set, \if or \elif, with pgbench's grammar. Throws InputError.
Expression parse_expression(std::string_view text, const Place& place, VariableNames& variables);

}  // namespace headroom::loadgen
