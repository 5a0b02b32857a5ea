#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "loadgen/script/value.h"

namespace headroom::loadgen {

class Random;

// A function or operator of pgbench's expressions. AND, OR and CASE are jumps, and are not here.
struct Function {
  enum class Trait {
    none,
    takes_null,  // without this, a NULL argument makes the result NULL
    seeded,      // the last argument is :default_seed unless it is given
  };

  std::string_view name;
  std::size_t least_arguments = 0;
  std::size_t most_arguments = 0;
  Value (*apply)(std::span<const Value> arguments, Random& random) = nullptr;  // may throw
  Trait trait = Trait::none;
};

// Both take a name in lower case, and return null for an unknown one.
const Function* find_function(std::string_view name);
const Function* find_operator(std::string_view symbol);

std::vector<std::string> function_names();

}  // namespace headroom::loadgen
