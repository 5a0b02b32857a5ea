#pragma once

#include "model/commands/ranks.h"
#include "model/json/names.h"

namespace headroom::json {

void fields(auto& io, Is<Rank> auto& it) {
  HEADROOM_FIELDS(rank, host, reported, ok, per_second, generator_cores, late_ms);
}

void fields(auto& io, Is<Ranks> auto& it) { HEADROOM_FIELDS(launcher, each); }

}  // namespace headroom::json
