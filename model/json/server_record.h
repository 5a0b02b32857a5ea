#pragma once

#include "model/json/names.h"
#include "model/server/server_record.h"

namespace headroom::json {

void fields(auto& io, Is<WaitTotal> auto& it) { HEADROOM_FIELDS(kind, event, count, ms); }

void fields(auto& io, Is<WantedIndex> auto& it) {
  HEADROOM_FIELDS(table, equal, unequal, included, uses, cost, saving);
}

void fields(auto& io, Is<CutOff> auto& it) {
  HEADROOM_FIELDS(sql, tries, mean_ms, longest_ms, processor_ms, finished, longest_finished_ms,
                  hours_ago);
}

void fields(auto& io, Is<Replica> auto& it) {
  HEADROOM_FIELDS(server, synchronous, state, unsent_bytes);
}

void fields(auto& io, Is<ServerRecord> auto& it) {
  HEADROOM_FIELDS(database, seconds, waits, wanted_indexes, cut_offs, replicas, neighbours);
}

}  // namespace headroom::json
