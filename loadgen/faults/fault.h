#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/units.h"

namespace headroom::loadgen {

struct Fault {
  enum class Kind { drop, lost_commit, restart, pause };

  Kind kind = Kind::drop;
  std::optional<Duration> at;                // from the load's start; empty for a third of the way
  Duration lasts = std::chrono::seconds(2);  // a pause

  bool needs_proxy() const { return kind == Kind::drop || kind == Kind::lost_commit; }
};

std::string_view name_of(Fault::Kind kind);

// These throw InputError, with `what` at the start of the message.
Fault::Kind parse_fault_kind(std::string_view text, std::string_view what);
// KIND[@TIME[+LENGTH]], as in "pause@5s+2s".
Fault parse_fault(std::string_view text, std::string_view what);

}  // namespace headroom::loadgen
