#pragma once

#include "model/json/names.h"
#include "model/server/cut_off.h"

namespace headroom::json {

inline auto names(Tag<CutOff::Source>) {
  using enum CutOff::Source;
  return std::to_array<Named<CutOff::Source>>(
      {{query_store, "query_store"}, {trace, "trace"}, {client_log, "client_log"}});
}

void fields(auto& io, Is<CutOff> auto& it) {
  HEADROOM_FIELDS(sql, tries, mean_ms, longest_ms, processor_ms, finished, longest_finished_ms,
                  hours_ago, source, limit_ms, resends, database, procedure, longest_procedure_ms);
}

}  // namespace headroom::json
