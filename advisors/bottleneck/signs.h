#pragma once

#include <optional>

#include "model/run.h"
#include "model/server/host_usage.h"

namespace headroom::advisors {

// The figures of a run that tell what it was waiting for.
struct Signs {
  // Connections at work, on average, and how many of them were at each thing.
  double busy = 0;
  double processor = 0;  // running, or waiting for a core
  double locks = 0;
  double latches = 0;
  double flush = 0;
  double reads = 0;
  double network = 0;
  double connecting = 0;
  double elsewhere = 0;  // asleep, in the client, or where the engine does not show
  double asleep = 0;     // the part of that in which a statement slept
  bool sampled = false;  // the server showed what its sessions were doing

  int connections = 0;
  double pool_use = 0;
  double round_trip_ms = 0;
  double round_trips_per_second = 0;
  double flush_ms = 0;
  double commits_per_second = 0;
  double miss_share = 0;  // of the pages that were touched

  // The operation that the client sends one at a time, and the share of the time that it ran.
  const Operation* serial = nullptr;
  double serial_use = 0;
  std::uint64_t waiting_behind_serial = 0;

  // The server's machine, where that is ours. An embedded server's cores include the generator's.
  struct Cores {
    double all = 0;
    double server = 0;
    double generator = 0;
    double other = 0;

    double use() const { return (server + generator + other) / all; }
  };
  std::optional<Cores> cores;

  double share(double connections_at_it) const;
  bool pool_is_full() const;
  bool host_is_full() const;
  bool host_is_shared() const;
  bool load_fills_host() const { return host_is_full() && !host_is_shared(); }
};

// Points into `run`.
Signs signs_of(const Run& run);

}  // namespace headroom::advisors
