#pragma once

#include "model/json_names.h"
#include "model/ranks.h"

namespace headroom::json {

void fields(auto& io, Is<Rank> auto& it) {
  io.field("rank", it.rank);
  io.field("host", it.host);
  io.field("reported", it.reported);
  io.field("ok", it.ok);
  io.field("per_second", it.per_second);
  io.field("generator_cores", it.generator_cores);
  io.field("late_ms", it.late_ms);
}

void fields(auto& io, Is<Ranks> auto& it) {
  io.field("launcher", it.launcher);
  io.field("each", it.each);
}

}  // namespace headroom::json
