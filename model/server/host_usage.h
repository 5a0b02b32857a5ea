#pragma once

#include <optional>
#include <string>

namespace headroom {

// A peak is the mean over the busiest half second.
struct Level {
  double mean = 0;
  double peak = 0;
};

// What the machine that sent the load did meanwhile. Processor time is in cores kept busy.
struct HostUsage {
  enum class Server {
    remote,    // these figures say nothing of it
    local,     // on this machine, but not ours: its processes count as other work
    own,       // the private one, in processes of its own
    embedded,  // inside our process, so it counts as the generator
  };
  Server server = Server::remote;

  std::string processor;  // its model
  std::string system;     // "Linux 6.1.0 x86_64"
  double cores = 0;       // that we may use
  double memory_bytes = 0;

  Level busy_cores;  // all of the three below
  Level server_cores;
  Level generator_cores;
  Level other_cores;  // other programs, and time that a hypervisor took
  Level disk_wait_cores;

  std::optional<double> least_free_memory_bytes;
  // Of a server that is `own`. Pages that its processes share count once.
  std::optional<double> server_memory_bytes;
  std::optional<double> server_memory_rise_bytes;
  std::optional<double> server_read_bytes;  // from the disk, not from the system's cache
};

}  // namespace headroom
