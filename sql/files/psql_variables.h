#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/files/defines.h"
#include "sql/files/place.h"

namespace headroom {

struct Substitution {
  std::size_t length = 0;  // of the reference
  std::string text;
};

// What psql writes for the :name, :'name' or :"name" that starts `text`, if that variable is set.
std::optional<Substitution> substitution_at(std::string_view text, const Defines& variables);

// Takes the arguments of a psql meta-command off `line`, up to its end or the next backslash, with
// quotes removed and variables written in.
std::vector<std::string> take_arguments(std::string_view& line, const Defines& variables,
                                        const Place& place);

}  // namespace headroom
