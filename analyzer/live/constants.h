#pragma once

#include <string>
#include <string_view>

#include "model/dialect.h"

// The server's counters hide a statement's constants, and a partial index needs them. Sessions show
// them, but only one call at a time, and only the start of a long statement. All results may hold
// the user's literals.
namespace headroom::analyzer {

// `known`, with a parameter for each literal that `call` does not share. Both are of one class.
std::string common_to(std::string_view known, std::string_view call, Dialect dialect);

// With a parameter for each number.
std::string without_numbers(std::string_view sql, Dialect dialect);

// `counted`, with the literals of `start` in place of its parameters for as far as the two agree.
std::string with_constants(std::string_view counted, std::string_view start, Dialect dialect);

// What the class_key() of a statement must begin with, if `start` is all that we have of it.
std::string key_of_start(std::string_view start, Dialect dialect);

// A statement that does what `start` is sure to do: its whole CTEs, or all before its RETURNING.
// Empty where nothing is sure.
std::string whole_part_of(std::string_view start, Dialect dialect);

}  // namespace headroom::analyzer
