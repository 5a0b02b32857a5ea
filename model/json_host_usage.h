#pragma once

#include "model/host_usage.h"
#include "model/json_names.h"

namespace headroom::json {

inline auto names(Tag<HostUsage::Server>) {
  using enum HostUsage::Server;
  return std::to_array<Named<HostUsage::Server>>(
      {{remote, "remote"}, {local, "local"}, {own, "own"}, {embedded, "embedded"}});
}

void fields(auto& io, Is<Level> auto& it) {
  io.field("mean", it.mean);
  io.field("peak", it.peak);
}

void fields(auto& io, Is<HostUsage> auto& it) {
  io.field("server", it.server);
  io.field("processor", it.processor);
  io.field("system", it.system);
  io.field("cores", it.cores);
  io.field("memory_bytes", it.memory_bytes);
  io.field("busy_cores", it.busy_cores);
  io.field("server_cores", it.server_cores);
  io.field("generator_cores", it.generator_cores);
  io.field("other_cores", it.other_cores);
  io.field("disk_wait_cores", it.disk_wait_cores);
  io.field("least_free_memory_bytes", it.least_free_memory_bytes);
  io.field("server_memory_bytes", it.server_memory_bytes);
  io.field("server_memory_rise_bytes", it.server_memory_rise_bytes);
  io.field("server_read_bytes", it.server_read_bytes);
}

}  // namespace headroom::json
