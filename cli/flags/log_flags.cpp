#include "cli/flags/log_flags.h"

#include <iostream>
#include <limits>
#include <thread>

#include <fmt/core.h>

#include "analyzer/logs/recorder.h"
#include "base/error.h"
#include "cli/flags/load_flags.h"
#include "engines/postgres/server/backup_time.h"
#include "loadgen/replay/replay_driver.h"
#include "loadgen/scenario/scenario.h"
#include "model/traits.h"

namespace headroom::cli {
namespace {

namespace logs = analyzer::logs;

std::optional<double> speed_from(const Flags& flags) {
  const std::optional<std::string> text = flags.text("replay-speed");
  if (!text) return std::nullopt;
  if (*text == "max") return std::numeric_limits<double>::infinity();
  const double speed = parse_number(*text, "--replay-speed");
  if (speed < 0.01) throw InputError("--replay-speed is at least 0.01, or max for no pauses");
  return speed;
}

}  // namespace

std::vector<logs::LogInput> log_inputs(const std::vector<std::string>& names) {
  std::vector<logs::LogInput> inputs;
  inputs.reserve(names.size());
  for (const std::string& name : names) {
    inputs.push_back(name == "-" ? logs::LogInput{"standard input", &std::cin}
                                 : logs::LogInput{name});
  }
  return inputs;
}

logs::ReadOptions reading_from(const Flags& flags, const std::string& prefix) {
  const auto time = [&](const std::string& name) {
    const std::optional<std::string> text = flags.text(prefix + name);
    return text ? std::optional(logs::parse_log_time(*text, "--" + prefix + name)) : std::nullopt;
  };
  logs::ReadOptions options{.threads = std::thread::hardware_concurrency(),
                            .since = time("since"),
                            .until = time("until")};
  if (options.until && options.until <= options.since) {
    throw InputError(fmt::format("--{0}until must be later than --{0}since", prefix));
  }
  return options;
}

FlagGroup replay_flags() {
  return {"A PostgreSQL log as the load, on the store from --from-backup or --setup",
          {{"replay", "LOG", "Send its statements again; may repeat", Flag::Takes::many},
           {"replay-speed", "N",
            "A multiple of the log's pace, or max (default: its own, without long pauses)"},
           {"replay-since", "TIME",
            "The time in the log to start from (default: where the backup or dump was taken)"},
           {"replay-until", "TIME", "Where to stop"},
           {"replay-database", "NAME",
            "The database whose statements to send (default: --database, or the busiest)"}}};
}

std::unique_ptr<loadgen::Driver> replay_driver_from(const Flags& flags,
                                                    loadgen::Surroundings& around) {
  if (!flags.has("replay")) {
    flags.refuse({"replay-speed", "replay-since", "replay-until", "replay-database"},
                 "needs --replay");
    return nullptr;
  }
  flags.refuse(
      {"scenario", "trace", "statement", "script", "builtin"},
      "is another load, and does not go with --replay. --background adds a script beside it.");
  flags.refuse({"clients", "transactions", "rate", "reconnect"},
               "does not go with --replay, which takes that from the log. See --replay-speed and "
               "--duration.");
  if (!traits_of(around.dialect).logs_events) throw InputError("--replay needs PostgreSQL");
  const loadgen::Scenario client = client_keys_from(flags, around);
  loadgen::ReplayLoad load{.speed = speed_from(flags),
                           .duration = flags.duration("duration"),
                           .connect_delay = client.connect_delay,
                           .retry = client.retry_policy(),
                           .confined = around.confined,
                           .finds_start = !flags.has("replay-since")};
  if (const std::optional<std::string> backup = flags.text("from-backup")) {
    load.backup_at = postgres::last_commit_in(*backup, flags.text("pg-bin").value_or(""));
  }
  load.recording = logs::record_logs(
      log_inputs(flags.all("replay")),
      {.reading = reading_from(flags, "replay-"),
       .database = flags.text("replay-database").value_or(flags.text("database").value_or("")),
       .has_timeout = around.timeouts.statement_timeout > Duration()});
  return loadgen::make_replay_driver(std::move(load));
}

}  // namespace headroom::cli
