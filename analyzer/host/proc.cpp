#include "analyzer/host/proc.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <numeric>
#include <sstream>

#include <fmt/core.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"

namespace headroom::analyzer::proc {
namespace {

constexpr double kKibibyte = 1024;

// What follows the colon, on the first line that starts with `key`.
std::optional<std::string> field(const std::string& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(key)) return std::string(trimmed(line.substr(line.find(':') + 1)));
  }
  return std::nullopt;
}

std::optional<double> number(const std::string& path, std::string_view key, double unit) {
  const std::optional<std::string> text = field(path, key);
  return text ? std::optional(std::strtod(text->c_str(), nullptr) * unit) : std::nullopt;
}

std::optional<double> sum(const Processes& processes, const char* file, std::string_view key,
                          double unit) {
  std::optional<double> total;
  for (const int process : processes) {
    if (const auto one = number(fmt::format("/proc/{}/{}", process, file), key, unit)) {
      total = total.value_or(0) + *one;
    }
  }
  return total;
}

cpu_set_t allowed_processors() {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  sched_getaffinity(0, sizeof allowed, &allowed);
  return allowed;
}

// From either version of control groups. Without a quota, they say "max" or -1.
std::optional<double> quota_cores() {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

HostUsage hardware() {
  utsname names{};
  uname(&names);
  const cpu_set_t allowed = allowed_processors();
  const double processors = std::max(1, CPU_COUNT(&allowed));
  return {.processor = field("/proc/cpuinfo", "model name").value_or(names.machine),
          .system = fmt::format("{} {} {}", names.sysname, names.release, names.machine),
          .cores = std::min(processors, quota_cores().value_or(processors)),
          .memory_bytes = number("/proc/meminfo", "MemTotal", kKibibyte).value_or(0)};
}

ProcessorTimes processor_times() {
  const cpu_set_t allowed = allowed_processors();
  ProcessorTimes times;
  std::ifstream file("/proc/stat");
  std::string line;
  std::getline(file, line);  // the sum of all
  while (std::getline(file, line) && line.starts_with("cpu")) {
    std::istringstream words(line.substr(3));
    std::size_t processor = 0;
    std::array<double, 8> ticks{};  // user, nice, system, idle, iowait, irq, softirq, steal
    words >> processor;
    for (double& count : ticks) words >> count;
    if (!CPU_ISSET(processor, &allowed)) continue;
    ++times.processors;
    times.total += std::accumulate(ticks.begin(), ticks.end(), 0.0);
    times.idle += ticks[3];
    times.disk_wait += ticks[4];
  }
  return times;
}

std::optional<double> free_memory_bytes() {
  return number("/proc/meminfo", "MemAvailable", kKibibyte);
}

Processes descendants() {
  Processes family{getpid()};
  for (std::size_t next = 0; next < family.size(); ++next) {
    std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", family[next]));
    for (int child = 0; children >> child;) family.push_back(child);
  }
  family.erase(family.begin());
  return family;
}

double processor_seconds(const Processes& processes) {
  constexpr int kFieldsBeforeTimes = 11;  // counted from the end of the name
  double ticks = 0;
  for (const int process : processes) {
    std::string stat;
    if (!std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), stat)) continue;
    std::istringstream words(stat.substr(stat.rfind(')') + 1));
    std::string skipped;
    for (int n = 0; n < kFieldsBeforeTimes; ++n) words >> skipped;
    std::array<double, 4> times{};  // user and system, then the same of its children
    for (double& time : times) words >> time;
    ticks += std::accumulate(times.begin(), times.end(), 0.0);
  }
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
}

std::optional<double> read_bytes(const Processes& processes) {
  return sum(processes, "io", "read_bytes", 1);
}

std::optional<double> memory_bytes(const Processes& processes) {
  return sum(processes, "smaps_rollup", "Pss:", kKibibyte);
}

}  // namespace headroom::analyzer::proc
