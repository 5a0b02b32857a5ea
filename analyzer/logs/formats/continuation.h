#pragma once

#include <string_view>

namespace headroom::analyzer::logs {

// The server starts each further line of a message with a tab, which some hosts and editors drop.
// Other programs write to the same log, though. Whether `line`, which has neither a tab nor a
// prefix, goes on with `message`.
bool continues_without_tab(std::string_view message, std::string_view line);

}  // namespace headroom::analyzer::logs
