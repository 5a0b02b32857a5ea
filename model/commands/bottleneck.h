#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace headroom {

enum class Resource {
  processor,
  memory,
  flush,
  network,
  locks,
  connections,
  serial_client,
  generator,
};

// As in report.json: "serial-client".
std::string_view name_of(Resource resource);

// What a run was waiting for.
struct Bottleneck {
  // How much of something that can run out was in use, from 0 to 1.
  struct Use {
    std::string what;  // "processor", "connections", "the one client for validate"
    double mean = 0;
    std::optional<double> peak;
  };
  // A part of the time that connections were at work.
  struct TimeSpent {
    std::string on;          // "processor", "locks", "flush", "reads", "network", "connecting", ...
    double connections = 0;  // how many were at it, on average
    double share = 0;
  };

  Resource limit = Resource::processor;
  bool reached = false;  // false where the load left room, and `limit` only took the most time
  bool host_is_shared = false;  // other work took enough of the processors to spoil the figures
  std::string summary;
  std::string fix;
  std::string why_it_looks_idle;  // empty unless the server is slow with its processors unused
  std::vector<std::string> evidence;
  std::vector<std::string> caveats;
  std::vector<Use> in_use;      // fullest first
  std::vector<TimeSpent> time;  // largest first
};

}  // namespace headroom
