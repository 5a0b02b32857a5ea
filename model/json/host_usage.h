#pragma once

#include "model/json/names.h"
#include "model/server/host_usage.h"

namespace headroom::json {

inline auto names(Tag<HostUsage::Server>) {
  using enum HostUsage::Server;
  return std::to_array<Named<HostUsage::Server>>(
      {{remote, "remote"}, {local, "local"}, {own, "own"}, {embedded, "embedded"}});
}

void fields(auto& io, Is<Level> auto& it) { HEADROOM_FIELDS(mean, peak); }

void fields(auto& io, Is<HostUsage> auto& it) {
  HEADROOM_FIELDS(server, processor, system, cores, memory_bytes, busy_cores, server_cores,
                  generator_cores, other_cores, disk_wait_cores, least_free_memory_bytes,
                  server_memory_bytes, server_memory_rise_bytes, server_read_bytes);
}

}  // namespace headroom::json
