#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace headroom::analyzer::logs {

// Finds the client's statement in the script that a trace writes for a remote procedure call:
// inside sp_executesql and its like, or after the rows of a table-valued parameter.
class CallTexts {
 public:
  std::string statement_in(std::string_view script, std::uint64_t session);

 private:
  std::map<std::pair<std::uint64_t, std::string>, std::string> prepared_;  // by session and handle
};

}  // namespace headroom::analyzer::logs
