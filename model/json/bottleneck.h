#pragma once

#include "model/commands/bottleneck.h"
#include "model/json/names.h"

namespace headroom::json {

inline auto names(Tag<Resource>) {
  using enum Resource;
  return by_name_of(processor, memory, flush, network, locks, connections, serial_client,
                    generator);
}

void fields(auto& io, Is<Bottleneck::Use> auto& it) { HEADROOM_FIELDS(what, mean, peak); }

void fields(auto& io, Is<Bottleneck::TimeSpent> auto& it) {
  HEADROOM_FIELDS(on, connections, share);
}

void fields(auto& io, Is<Bottleneck> auto& it) {
  HEADROOM_FIELDS(limit, reached, host_is_shared, summary);
  io.field("cure", it.fix);
  HEADROOM_FIELDS(why_it_looks_idle, evidence, caveats, in_use, time);
}

}  // namespace headroom::json
