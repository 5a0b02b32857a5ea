#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace headroom::loadgen {

// One statement of those that make up a named statement. docs/schema.md describes the marks.
struct Part {
  std::string name;  // "claim.pick"; just "claim" where the file has no mark
  std::string sql;
  // For each of its $1, $2...: which of the named statement's parameters that is, from 0.
  std::vector<std::size_t> parameters;
  bool is_required = false;  // without a row from it, the rest is skipped and there is no result
  bool is_kept = false;      // the columns of its first row become further parameters
  bool is_result = false;
};

// Splits the text at its lines "-- @NAME [required] [keep] [result]". Without any, it is one part
// that takes the parameters as they come. Throws InputError.
std::vector<Part> parts_of(const std::string& name, std::string_view text);

}  // namespace headroom::loadgen
