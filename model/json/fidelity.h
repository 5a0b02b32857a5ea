#pragma once

#include "model/capture/fidelity.h"
#include "model/json/names.h"

namespace headroom::json {

inline auto names(Tag<Fidelity::Basis>) {
  using enum Fidelity::Basis;
  return std::to_array<Named<Fidelity::Basis>>(
      {{counters, "counters"}, {plan, "plan"}, {time, "time"}, {nothing, "nothing"}});
}

void fields(auto& io, Is<Fidelity::Figures> auto& it) {
  HEADROOM_FIELDS(calls_per_second, rows, buffers, ms);
}

void fields(auto& io, Is<Fidelity::Line> auto& it) {
  HEADROOM_FIELDS(sql, time_share, basis, production, here);
  io.derived("reproduced", it.difference.empty());
  HEADROOM_FIELDS(difference);
}

void fields(auto& io, Is<Fidelity> auto& it) {
  HEADROOM_FIELDS(reproduced_share, stand_in, store_scale, statements, notes);
}

}  // namespace headroom::json
