#include <algorithm>
#include <cmath>
#include <variant>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "loadgen/scenario/scenario.h"

namespace headroom::loadgen {
namespace {

using S = Scenario;

struct Key {
  std::string_view name;
  std::variant<std::int64_t S::*, double S::*, std::optional<double> S::*, Duration S::*, bool S::*,
               std::string S::*>
      member;
  double least = 0;  // for a time, in seconds
  double most = 0;
  std::vector<std::string> choices;
};

const std::vector<Key>& keys() {
  constexpr double kWeek = 7 * 86400;
  static const std::vector<Key> table{
      {"schema", &S::schema, 0, 0, {"default", "tuned"}},
      {"nodes", &S::nodes, 1, 100'000},
      {"slots", &S::slots, 1, 1024},
      {"history", &S::history, 0, 1e9},
      {"backlog", &S::backlog, 0, 1e9},
      {"jobs_per_second", &S::jobs_per_second, 0, 1e6},
      {"burstiness", &S::burstiness, 0, 50},
      {"tasks_per_job", &S::tasks_per_job, 1, 1e6},
      {"skew", &S::skew, 0, 4},
      {"task_time", &S::task_time, 0, kWeek},
      {"task_time_skew", &S::task_time_skew, 0, 4},
      {"dependency_rate", &S::dependency_rate, 0, 1},
      {"failure_rate", &S::failure_rate, 0, 1},
      {"task_retries", &S::task_retries, 0, 100},
      {"cancel_rate", &S::cancel_rate, 0, 1},
      {"trace_speed", &S::trace_speed, 0, 1e9},
      {"giant_tasks", &S::giant_tasks, 0, 1e8},
      {"giant_at", &S::giant_at, 0, kWeek},
      {"wide_tasks", &S::wide_tasks, 0, 1e6},
      {"pipelines", &S::pipelines, 0, 10'000},
      {"stages", &S::stages, 1, 1000},
      {"stage_tasks", &S::stage_tasks, 1, 1e6},
      {"poll_interval", &S::poll_interval, 0.001, kWeek},
      {"heartbeat_interval", &S::heartbeat_interval, 0, kWeek},
      {"dashboard_interval", &S::dashboard_interval, 0, kWeek},
      {"purge_interval", &S::purge_interval, 0, kWeek},
      {"purge_batch", &S::purge_batch, 1, 1e9},
      {"long_reader", &S::long_reader},
      {"batch_size", &S::batch_size, 0, 1e8},
      {"validate_batch", &S::validate_batch, 0, 1e8},
      {"pool_size", &S::pool_size, 1, 2000},
      {"reconnect", &S::reconnect},
      {"connect_delay", &S::connect_delay, 0, 3600},
      {"statement_timeout", &S::statement_timeout, 0, kWeek},
      {"lock_timeout", &S::lock_timeout, 0, kWeek},
      {"connect_timeout", &S::connect_timeout, 0, 3600},
      {"retry_limit", &S::retry_limit, 0, 1e9},
      {"retry_backoff", &S::retry_backoff, 0, 3600},
      {"retry_jitter", &S::retry_jitter, 0, 1},
      {"retry_budget", &S::retry_budget, 0, 1000},
      {"user_wait", &S::user_wait, 0, 0, {"validation", "turn-around", "slot-gap"}},
      {"objective", &S::objective, 0, kWeek},
      {"trial_duration", &S::trial_duration, 0.1, 3600},
  };
  return table;
}

// Reads the text of one key's value.
struct KeyReader {
  const Key& key;
  std::string_view text;
  std::string what;

  double within_limits(double value, std::string_view unit = "") const {
    if (value >= key.least && value <= key.most) return value;
    throw InputError(fmt::format("{}: '{}' is not between {}{} and {}{}", what, text,
                                 format_number(key.least), unit, format_number(key.most), unit));
  }

  void operator()(double& value) const { value = within_limits(parse_number(text, what)); }

  void operator()(std::int64_t& value) const {
    const double number = within_limits(parse_number(text, what));
    if (number != std::floor(number)) {
      throw InputError(fmt::format("{}: '{}' is not a whole number", what, text));
    }
    value = static_cast<std::int64_t>(number);
  }

  void operator()(std::optional<double>& value) const {
    value.reset();
    if (lower_case(text) != "unlimited") value = within_limits(parse_number(text, what));
  }

  void operator()(Duration& value) const {
    value = parse_duration(text, what);
    within_limits(to_seconds(value), " s");
  }

  void operator()(bool& value) const {
    const std::string word = lower_case(text);
    value = word == "true" || word == "yes" || word == "on" || word == "1";
    if (value || word == "false" || word == "no" || word == "off" || word == "0") return;
    throw InputError(fmt::format("{}: '{}' is neither true nor false", what, text));
  }

  void operator()(std::string& value) const {
    value = lower_case(text);
    if (std::ranges::count(key.choices, value) > 0) return;
    throw InputError(fmt::format("{}: '{}' is not one of {}", what, text, joined(key.choices)));
  }
};

struct Writer {
  std::string operator()(const auto& value) const { return fmt::format("{}", value); }
  std::string operator()(const Duration& value) const { return fmt::format("{}ms", to_ms(value)); }
  std::string operator()(const std::optional<double>& value) const {
    return value ? fmt::format("{}", *value) : "unlimited";
  }
};

}  // namespace

std::string set_key(Scenario& scenario, std::string_view key, std::string_view value,
                    std::string_view where) {
  std::string name = lower_case(trimmed(key));
  std::ranges::replace(name, '-', '_');
  std::ranges::replace(name, '.', '_');
  const auto found = std::ranges::find(keys(), name, &Key::name);
  if (found == keys().end()) {
    std::vector<std::string> known;
    for (const Key& one : keys()) known.emplace_back(one.name);
    throw InputError(
        fmt::format("{}: unknown key '{}'.{} `headroom scenario churn` lists the keys.", where, key,
                    suggestion(name, known)));
  }
  const KeyReader read{*found, trimmed(value), fmt::format("{}: {}", where, name)};
  std::visit([&](auto member) { read(scenario.*member); }, found->member);
  return name;
}

std::map<std::string, std::string> settings_of(const Scenario& scenario) {
  std::map<std::string, std::string> settings;
  for (const Key& key : keys()) {
    settings.emplace(
        key.name, std::visit([&](auto member) { return Writer()(scenario.*member); }, key.member));
  }
  return settings;
}

}  // namespace headroom::loadgen
