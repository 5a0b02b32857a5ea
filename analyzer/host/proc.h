#pragma once

#include <optional>
#include <vector>

#include "model/server/host_usage.h"

// What Linux tells of this machine and its processes. What cannot be read is empty.
namespace headroom::analyzer::proc {

// Fills in the processor, system, cores and memory. Affinity and a container's quota limit cores.
HostUsage hardware();

// Running totals over the processors that we may run on, in any one unit.
struct ProcessorTimes {
  int processors = 0;
  double total = 0;
  double idle = 0;
  double disk_wait = 0;  // idle too, but not part of `idle`
};
ProcessorTimes processor_times();
std::optional<double> free_memory_bytes();

// Our children, theirs, and so on: a private server and its guardian.
using Processes = std::vector<int>;
Processes descendants();

// These totals include the children that the processes have waited for.
double processor_seconds(const Processes& processes);
std::optional<double> read_bytes(const Processes& processes);
// Walks their page tables, which takes about a millisecond for each.
std::optional<double> memory_bytes(const Processes& processes);

}  // namespace headroom::analyzer::proc
