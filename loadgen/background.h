#pragma once

#include <atomic>
#include <optional>
#include <thread>

#include "loadgen/script_client.h"

namespace headroom::loadgen {

struct BackgroundScript {
  CheckedScript checked;
  std::optional<double> rate;  // passes a second; empty to run it once
};

// A script that runs beside the load on a connection of its own, until this is destroyed.
class Background {
 public:
  // Returns once a script that runs once has ended, or has settled into what it holds.
  Background(const BackgroundScript& script, const Stage& stage, Protocol protocol,
             const Defines& defines, int client_id);
  ~Background();
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  bool runs_once() const { return !rate_; }
  // It has ended, and left no transaction open.
  bool has_let_go() { return done_ && !client_.caller().in_transaction(); }

 private:
  void run();

  std::optional<double> rate_;
  ScriptInRun script_;
  std::atomic<std::uint64_t> owed_passes_;
  const Stage& stage_;
  Retries no_retries_{{}};
  ScriptClient client_;
  std::atomic<bool> done_ = false;
  std::jthread thread_;
};

}  // namespace headroom::loadgen
