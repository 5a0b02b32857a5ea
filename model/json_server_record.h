#pragma once

#include "model/json_names.h"
#include "model/server_record.h"

namespace headroom::json {

void fields(auto& io, Is<WaitTotal> auto& it) {
  io.field("kind", it.kind);
  io.field("event", it.event);
  io.field("count", it.count);
  io.field("ms", it.ms);
}

void fields(auto& io, Is<WantedIndex> auto& it) {
  io.field("table", it.table);
  io.field("equal", it.equal);
  io.field("unequal", it.unequal);
  io.field("included", it.included);
  io.field("uses", it.uses);
  io.field("cost", it.cost);
  io.field("saving", it.saving);
}

void fields(auto& io, Is<CutOff> auto& it) {
  io.field("sql", it.sql);
  io.field("tries", it.tries);
  io.field("mean_ms", it.mean_ms);
  io.field("longest_ms", it.longest_ms);
  io.field("processor_ms", it.processor_ms);
  io.field("finished", it.finished);
  io.field("longest_finished_ms", it.longest_finished_ms);
  io.field("hours_ago", it.hours_ago);
}

void fields(auto& io, Is<Replica> auto& it) {
  io.field("server", it.server);
  io.field("synchronous", it.synchronous);
  io.field("state", it.state);
  io.field("unsent_bytes", it.unsent_bytes);
}

void fields(auto& io, Is<ServerRecord> auto& it) {
  io.field("database", it.database);
  io.field("seconds", it.seconds);
  io.field("waits", it.waits);
  io.field("wanted_indexes", it.wanted_indexes);
  io.field("cut_offs", it.cut_offs);
  io.field("replicas", it.replicas);
  io.field("neighbours", it.neighbours);
}

}  // namespace headroom::json
