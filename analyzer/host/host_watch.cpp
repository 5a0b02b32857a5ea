#include "analyzer/host/host_watch.h"

#include <algorithm>
#include <condition_variable>
#include <ctime>
#include <mutex>

namespace headroom::analyzer {
namespace {

// The kernel counts processor time in hundredths of a second, so a shorter one would be noise.
constexpr Duration kWindow = std::chrono::milliseconds(500);

double own_processor_seconds() {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return to_seconds(std::chrono::seconds(used.tv_sec) + Duration(used.tv_nsec));
}

std::optional<double> rise(std::optional<double> from, std::optional<double> to) {
  return from && to ? std::optional(std::max(0.0, *to - *from)) : std::nullopt;
}

}  // namespace

HostWatch::HostWatch(HostUsage::Server server) : usage_(proc::hardware()) {
  // Some kernels do not list a process's children, and then ours is a server like any other.
  const bool is_hidden = server == HostUsage::Server::own && proc::descendants().empty();
  usage_.server = is_hidden ? HostUsage::Server::local : server;
  note_memory();
  first_read_bytes_ = proc::read_bytes(server_processes());
  first_ = read();
  thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

proc::Processes HostWatch::server_processes() const {
  return usage_.server == HostUsage::Server::own ? proc::descendants() : proc::Processes();
}

HostWatch::Reading HostWatch::read() const {
  return {Clock::now(), proc::processor_times(), proc::processor_seconds(server_processes()),
          own_processor_seconds()};
}

void HostWatch::note(const Reading& from, const Reading& to, double Level::*figure) {
  const auto raise = [&](Level& level, double cores) {
    level.*figure = std::clamp(cores, level.*figure, usage_.cores);
    level.peak = std::max(level.peak, level.mean);
  };
  const double seconds = to_seconds(to.at - from.at);
  const double server = ratio(to.server_seconds - from.server_seconds, seconds);
  const double generator = ratio(to.generator_seconds - from.generator_seconds, seconds);
  const double each_tick = ratio(to.host.processors, to.host.total - from.host.total);
  const double disk_wait = (to.host.disk_wait - from.host.disk_wait) * each_tick;
  const double unused = (to.host.idle - from.host.idle) * each_tick + disk_wait;
  // Under a quota, work on the processors that we may not fill takes nothing from us.
  const double other =
      each_tick > 0 ? std::max(0.0, usage_.cores - unused - server - generator) : 0;
  raise(usage_.server_cores, server);
  raise(usage_.generator_cores, generator);
  raise(usage_.other_cores, other);
  raise(usage_.busy_cores, server + generator + other);
  raise(usage_.disk_wait_cores, disk_wait);
}

void HostWatch::note_memory() {
  const auto start = Clock::now();
  if (start < memory_due_) return;
  if (const std::optional<double> free = proc::free_memory_bytes()) {
    usage_.least_free_memory_bytes =
        std::min(*free, usage_.least_free_memory_bytes.value_or(*free));
  }
  const proc::Processes processes = server_processes();
  const std::optional<double> bytes = proc::memory_bytes(processes);
  usage_.server_memory_bytes = std::max(usage_.server_memory_bytes, bytes);
  usage_.server_memory_rise_bytes = rise(first_memory_bytes_, usage_.server_memory_bytes);
  if (!first_memory_bytes_) first_memory_bytes_ = bytes;
  memory_due_ = start + std::chrono::milliseconds(100) * std::ssize(processes);  // 1% of a core
}

void HostWatch::watch(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  for (Reading last = first_;
       !alarm.wait_for(lock, stop, kWindow, [&] { return stop.stop_requested(); });) {
    const Reading now = read();
    note(last, now, &Level::peak);
    note_memory();
    last = now;
  }
}

HostUsage HostWatch::finish() {
  thread_ = {};
  note(first_, read(), &Level::mean);
  usage_.server_read_bytes = rise(first_read_bytes_, proc::read_bytes(server_processes()));
  return usage_;
}

}  // namespace headroom::analyzer
