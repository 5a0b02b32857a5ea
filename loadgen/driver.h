#pragma once

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "db/engine.h"
#include "loadgen/caller.h"
#include "loadgen/meter.h"
#include "loadgen/plan.h"

namespace headroom::loadgen {

// What is known of a load before it runs.
struct Description {
  std::string label;  // for people: "scenario churn"
  std::map<std::string, std::string> settings;
  std::vector<std::string> operations;
  std::vector<std::string> user_waits;
  int connections = 0;  // the most that it holds at once
  // Of a whole run, warm-up included. Empty where that is not a time.
  std::optional<Duration> length;
  bool has_own_length = true;  // false where the user left it to us
  bool counts_passes = false;  // Plan::passes and Plan::warm_up_passes apply
  bool is_log = false;         // Plan::excerpt applies
  bool is_capture = false;     // Driver::compare() applies
  bool counts_tasks = false;   // with passes: rates are in tasks, and so is Load::tasks_finished
  bool is_stand_in = false;    // the driver brings a whole store
  std::uint64_t usual_passes = 0;  // of a capture: enough to show each statement's usual work
  Duration timed_trial{};          // long enough for waits and failures to show
  std::optional<double> rate;  // its own, in the unit of Adjustments::rate; empty in a closed loop
};

// One run's surroundings.
struct Stage {
  db::Database& database;
  const Plan& plan;
  const Observer& observer;
  Meter& meter;
  db::SessionOptions session;  // with the plan's timeouts and the proxy
  std::uint64_t seed = 0;
  std::stop_token stop;
};

struct CheckedScript;

// The source of a foreground load: the simulated cluster, scripts, a log or a capture.
class Driver {
 public:
  // Adds what only the driver knows to the meter's figures. It may query the store.
  using Conclusion = std::function<void(Measured&)>;

  virtual ~Driver() = default;

  virtual Description describe() const = 0;
  // Creates whatever tables and rows the driver brings.
  virtual void build_store(db::Session& session, const std::stop_token& stop) const = 0;
  // Has the server check the statements. Throws InputError.
  virtual void check(db::Session& session) = 0;
  // Where it runs scripts.
  virtual std::vector<const CheckedScript*> scripts() const { return {}; }
  // Returns once the load has ended and its sessions are closed. A stop request ends it early.
  virtual Conclusion drive(const Stage& stage) const = 0;
  // How a run of a fixed amount of work did, beside what was captured.
  virtual std::shared_ptr<Fidelity> compare(const Run& /*run*/) const { return nullptr; }
};

// Empty where there is no limit.
inline std::optional<double> limit_ms(std::optional<Duration> limit) {
  return limit && limit->count() > 0 ? std::optional(to_ms(*limit)) : std::nullopt;
}

}  // namespace headroom::loadgen
