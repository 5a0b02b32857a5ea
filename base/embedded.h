#pragma once

#include <map>
#include <string_view>

namespace headroom {

// Files compiled into the program by headroom_embed(): path to content.
using EmbeddedFiles = std::map<std::string_view, std::string_view>;

}  // namespace headroom
