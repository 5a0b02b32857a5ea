#pragma once

#include "model/json/cut_off.h"
#include "model/json/names.h"
#include "model/server/server_record.h"

namespace headroom::json {

void fields(auto& io, Is<WaitTotal> auto& it) { HEADROOM_FIELDS(kind, event, count, ms); }

void fields(auto& io, Is<WantedIndex> auto& it) {
  HEADROOM_FIELDS(table, equal, unequal, included, uses, cost, saving);
}

void fields(auto& io, Is<WaitSample> auto& it) {
  HEADROOM_FIELDS(seconds, cores, processor_ms, signal_ms, waits);
}

void fields(auto& io, Is<IndexLocks> auto& it) {
  HEADROOM_FIELDS(table, index, waits, ms, escalations, allows_page_locks);
}

void fields(auto& io, Is<ProcedureTotal> auto& it) {
  HEADROOM_FIELDS(name, calls, ms, longest_ms, processor_ms, reads);
}

void fields(auto& io, Is<ServiceLimit> auto& it) {
  HEADROOM_FIELDS(resource, mean, peak, time_at_limit);
}

void fields(auto& io, Is<Replica> auto& it) {
  HEADROOM_FIELDS(server, synchronous, state, unsent_bytes);
}

void fields(auto& io, Is<ServerRecord> auto& it) {
  HEADROOM_FIELDS(database, seconds, waits, wanted_indexes, cut_offs, replicas, neighbours, sample,
                  index_locks, procedures, limits);
}

}  // namespace headroom::json
