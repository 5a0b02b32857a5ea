#include "cli/flags/load_flags.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text_stream.h"
#include "cli/flags/capture_flags.h"
#include "cli/flags/log_flags.h"
#include "cli/flags/server_flags.h"
#include "loadgen/cluster/cluster_driver.h"
#include "loadgen/ranks/roles.h"
#include "loadgen/scenario/scenario_file.h"
#include "loadgen/script/limits.h"
#include "loadgen/set_up.h"

namespace headroom::cli {
namespace {

using loadgen::Protocol;
using loadgen::Surroundings;
constexpr auto kMany = Flag::Takes::many;

Protocol protocol_from(const Flags& flags) {
  const std::string name = flags.text("protocol").value_or("prepared");
  if (name == "prepared") return Protocol::prepared;
  if (name == "extended") return Protocol::extended;
  if (name == "simple") return Protocol::simple;
  throw InputError(fmt::format("--protocol: '{}' is not one of prepared, extended, simple", name));
}

Surroundings surroundings_from(const Flags& flags) {
  Surroundings around{.protocol = protocol_from(flags),
                      .seed = flags.whole("seed", 0, 1'000'000'000'000'000).value_or(1),
                      .confined = flags.has("target")};
  around.dialect = dialect_from(flags);
  around.set_up = files_from(flags, "setup");
  around.changes = files_from(flags, "apply");
  around.role = flags.text("role").value_or("");
  if (flags.has("role") && (around.role.empty() || around.role.size() > 63))
    throw InputError("--role: give a name of 1 to 63 bytes");
  for (const std::string& path : flags.all("age")) around.ageing.push_back({path});
  for (auto& [name, value] : flags.assignments("define")) around.defines[name] = value;
  for (const std::string& fault : flags.all("fault"))
    around.faults.push_back(loadgen::parse_fault(fault, "--fault"));
  around.added_round_trip = parse_duration(flags.text("rtt").value_or("0"), "--rtt");
  if (around.added_round_trip > std::chrono::milliseconds(900)) {
    throw InputError("--rtt is at most 900ms. A bare number is seconds: write 2ms, not 2.");
  }
  if (flags.has("bandwidth")) {
    around.bytes_per_second = parse_bytes(*flags.text("bandwidth"), "--bandwidth");
    if (*around.bytes_per_second < 10'000)
      throw InputError("--bandwidth is at least 10kB a second");
  }
  return around;
}

loadgen::Scenario scenario_from(const Flags& flags) {
  loadgen::Scenario scenario = loadgen::load_scenario(flags.text("scenario").value_or("churn"));
  if (flags.has("clients")) set_key(scenario, "pool_size", *flags.text("clients"), "--clients");
  if (flags.has("rate")) set_key(scenario, "jobs_per_second", *flags.text("rate"), "--rate");
  if (flags.has("reconnect")) scenario.reconnect = true;
  for (const auto& [key, value] : flags.assignments("set")) set_key(scenario, key, value, "--set");
  if (const std::optional<Duration> length = flags.duration("duration"))
    scenario.stretch_to(*length);
  return scenario;
}

std::unique_ptr<loadgen::Driver> cluster_driver_from(const Flags& flags, Surroundings& around,
                                                     std::optional<TraceSummary>& summary) {
  flags.refuse({"setup", "from-backup"},
               "needs a load for that store: add --script FILE, --replay LOG or --capture DIR");
  flags.refuse({"transactions", "max-tries"},
               "is for scripts. A scenario has --duration and --set retry_limit=N.");
  if (!flags.has("background")) flags.refuse({"protocol"}, "is for scripts");
  loadgen::ClusterLoad load{.engine = std::string(name_of(around.dialect)),
                            .scenario = scenario_from(flags)};
  for (const auto& [name, path] : flags.assignments("statement")) {
    load.replaced[name] = read_small_file(path, loadgen::kMaxScriptBytes);
    if (around.confined) loadgen::refuse_outside(load.replaced[name], path, 1, around.dialect);
  }
  if (const std::optional<std::string> file = flags.text("trace")) {
    flags.refuse({"rate"}, "does not go with --trace. Use --set trace_speed=N.");
    auto trace =
        std::make_shared<const loadgen::Trace>(loadgen::read_trace(*file, flags.list("columns")));
    summary = trace->summary;
    load.replay = loadgen::fit_replay(std::move(trace), load.scenario, flags.duration("duration"));
  }
  return loadgen::make_cluster_driver(std::move(load), around);
}

}  // namespace

Flag columns_flag() {
  return {"columns", "A,B,...", "The columns of a job history that has no header"};
}

std::vector<FlagGroup> load_flags() {
  return {
      {"Churn on the included schema",
       {{"scenario", "NAME|FILE", "`headroom scenario` lists them (default: churn)",
         Flag::Takes::one, loadgen::builtin_scenarios()},
        {"set", "KEY=VALUE", "Override a key of the scenario; may repeat", kMany},
        {"trace", "FILE", "Take the jobs from a scheduler's history"},
        columns_flag(),
        {"statement", "NAME=FILE", "Replace one of the schema's statements; may repeat", kMany}}},
      {"Your own store",
       {{"setup", "FILE",
         "Schema and data: a dump, a SQLite file or a folder of migrations; may repeat", kMany},
        {"convention", "TOOL",
         "The tool that runs the migrations, such as sqlx (default: told from the files)"},
        {"role", "NAME", "The role that the load runs as"},
        {"script,f", "FILE[@WEIGHT]", "A pgbench script; may repeat", kMany},
        {"builtin,b", "NAME[@WEIGHT]", "tpcb-like, simple-update or select-only; may repeat",
         kMany},
        {"define,D", "NAME=VALUE", "A variable for scripts and SQL files; may repeat", kMany},
        {"protocol,M",
         "MODE",
         "prepared (default), extended or simple",
         Flag::Takes::one,
         {"prepared", "extended", "simple"}},
        {"transactions,t", "N", "Transactions (runs of a script) per client"},
        {"max-tries", "N",
         "Tries after a deadlock, serialization failure, timeout or lost connection; 0 for no "
         "limit "
         "(default: 1)"}}},
      replay_flags(),
      capture_flags(),
      {"Any load",
       {{"clients,c", "N", "Connections (default: 1 for scripts)"},
        {"duration,T", "TIME", "How long to measure, such as 30s"},
        {"rate,R", "N", "Transactions, or a scenario's jobs, per second"},
        {"reconnect,C", "", "Open a connection per operation", Flag::Takes::nothing},
        {"seed", "N", "The seed of all random choices (default: 1)"},
        {"apply", "FILE", "SQL to run after set-up, such as an earlier apply.sql", kMany},
        {"background", "FILE[@RATE]", "A script beside the load, once or at a rate; may repeat",
         kMany},
        {"age", "FILE", "SQL to run after those start, and before measuring", kMany},
        {"rtt", "TIME", "Round-trip time to add, such as 2ms"},
        {"bandwidth", "SIZE",
         "Limit the link, per second and each way, such as 10MB or 100Mbit"}}}};
}

const Convention* convention_from(const Flags& flags) {
  return flags.has("convention") ? &convention_named(*flags.text("convention")) : nullptr;
}

std::vector<MigrationPath> files_from(const Flags& flags, const std::string& name) {
  std::vector<MigrationPath> files;
  for (const std::string& path : flags.all(name))
    std::ranges::move(set_up_files(path, convention_from(flags)), std::back_inserter(files));
  for (MigrationPath& file : files) {
    if (!file.pg_restore.empty()) file.pg_restore = pg_restore_from(flags);
  }
  return files;
}

ChosenLoad load_from(const Flags& flags, std::optional<Launch> launch, double history) {
  if (!flags.has("trace")) flags.refuse({"columns"}, "needs --trace");
  Surroundings around = surroundings_from(flags);
  std::optional<TraceSummary> trace;
  std::optional<CapturedLoad> captured = captured_load_from(flags, around, history);
  auto driver = captured ? std::move(captured->driver) : replay_driver_from(flags, around);
  if (!driver) {
    driver = flags.has("script") || flags.has("builtin")
                 ? script_driver_from(flags, around)
                 : cluster_driver_from(flags, around, trace);
  }
  add_backgrounds(flags, driver->describe().operations, around);
  std::shared_ptr<loadgen::Lead> lead;
  if (launch) {
    loadgen::require_shareable(driver->describe(), around, launch->share.ranks);
    if (launch->share.leads()) lead = std::make_shared<loadgen::Lead>();
    driver = lead ? loadgen::make_leading_driver(std::move(driver), *lead)
                  : loadgen::make_following_driver(std::move(driver), around);
  }
  return {loadgen::Workload(std::move(driver), std::move(around)), std::move(trace),
          std::move(launch), std::move(lead),
          captured ? std::optional(captured->production) : std::nullopt};
}

}  // namespace headroom::cli
