#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "db/session.h"
#include "loadgen/faults/fault.h"
#include "loadgen/retry.h"

namespace headroom::loadgen {

// A stretch of a run with its own rate of arrivals, as a multiple of jobs_per_second.
struct Phase {
  std::string name;
  Duration duration{};
  double rate = 1;
  std::optional<double> rate_at_end;  // makes it a ramp
  bool measured = true;               // only the first phases may be false
};

// A simulated cluster and the way that it uses its store. builtin/churn.toml explains each key and
// holds its default.
struct Scenario {
  std::string name;
  std::string description;
  std::string schema;

  std::int64_t nodes = 0;
  std::int64_t slots = 0;
  std::int64_t history = 0;
  std::int64_t backlog = 0;

  double jobs_per_second = 0;
  double burstiness = 0;
  double tasks_per_job = 0;
  double skew = 0;
  Duration task_time{};
  double task_time_skew = 0;
  double dependency_rate = 0;
  double failure_rate = 0;
  std::int64_t task_retries = 0;
  double cancel_rate = 0;
  double trace_speed = 0;

  std::int64_t giant_tasks = 0;
  Duration giant_at{};
  std::int64_t wide_tasks = 0;
  std::int64_t pipelines = 0;
  std::int64_t stages = 0;
  std::int64_t stage_tasks = 0;

  Duration poll_interval{};
  Duration heartbeat_interval{};
  Duration dashboard_interval{};
  Duration purge_interval{};
  std::int64_t purge_batch = 0;
  bool long_reader = false;

  std::int64_t batch_size = 0;
  std::int64_t validate_batch = 0;
  std::int64_t pool_size = 0;
  bool reconnect = false;
  Duration connect_delay{};
  Duration statement_timeout{};
  Duration lock_timeout{};
  Duration connect_timeout{};
  std::optional<double> retry_limit;  // empty: "unlimited"
  Duration retry_backoff{};
  double retry_jitter = 0;
  std::optional<double> retry_budget;

  std::string user_wait;
  Duration objective{};
  Duration trial_duration{};

  std::vector<Phase> phases;
  std::vector<Fault> faults;
  std::optional<double> steady_rate;  // not a key: see make_steady()

  db::SessionOptions timeouts() const;
  RetryPolicy retry_policy() const;
  Duration warm_up() const;
  Duration measured_length() const;
  // Stretches the measured phases, in proportion, to this length.
  void stretch_to(Duration length);
  // The multiple of jobs_per_second at this time from the start. After the end, the last one holds.
  double rate_at(Duration time) const;
};

// Sets one key from text, as --set does, and returns its proper name. Throws InputError, with
// `where` at the message's start.
std::string set_key(Scenario& scenario, std::string_view key, std::string_view value,
                    std::string_view where);

// Every key, with a value that set_key() takes.
std::map<std::string, std::string> settings_of(const Scenario& scenario);

}  // namespace headroom::loadgen
