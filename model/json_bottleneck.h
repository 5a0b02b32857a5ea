#pragma once

#include "model/bottleneck.h"
#include "model/json_names.h"

namespace headroom::json {

inline auto names(Tag<Resource>) {
  using enum Resource;
  return by_name_of(processor, memory, flush, network, locks, connections, serial_client,
                    generator);
}

void fields(auto& io, Is<Bottleneck::Use> auto& it) {
  io.field("what", it.what);
  io.field("mean", it.mean);
  io.field("peak", it.peak);
}

void fields(auto& io, Is<Bottleneck::TimeSpent> auto& it) {
  io.field("on", it.on);
  io.field("connections", it.connections);
  io.field("share", it.share);
}

void fields(auto& io, Is<Bottleneck> auto& it) {
  io.field("limit", it.limit);
  io.field("reached", it.reached);
  io.field("host_is_shared", it.host_is_shared);
  io.field("summary", it.summary);
  io.field("cure", it.cure);
  io.field("why_it_looks_idle", it.why_it_looks_idle);
  io.field("evidence", it.evidence);
  io.field("caveats", it.caveats);
  io.field("in_use", it.in_use);
  io.field("time", it.time);
}

}  // namespace headroom::json
