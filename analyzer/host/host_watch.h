#pragma once

#include <optional>
#include <thread>

#include "analyzer/host/proc.h"
#include "base/units.h"
#include "model/server/host_usage.h"

namespace headroom::analyzer {

// Watches this machine, on a thread of its own, until finish().
class HostWatch {
 public:
  explicit HostWatch(HostUsage::Server server);

  HostUsage finish();

 private:
  struct Reading {
    Clock::time_point at;
    proc::ProcessorTimes host;
    double server_seconds = 0;
    double generator_seconds = 0;
  };

  proc::Processes server_processes() const;
  Reading read() const;
  void note(const Reading& from, const Reading& to, double Level::*figure);
  void note_memory();
  void watch(const std::stop_token& stop);

  HostUsage usage_;
  Reading first_;
  std::optional<double> first_memory_bytes_;
  std::optional<double> first_read_bytes_;
  Clock::time_point memory_due_;
  std::jthread thread_;
};

}  // namespace headroom::analyzer
