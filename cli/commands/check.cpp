#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "cli/commands.h"
#include "cli/flags/capture_flags.h"
#include "cli/flags/log_flags.h"
#include "cli/flags/server_flags.h"
#include "cli/measurement.h"
#include "engines/common/shell_command.h"
#include "model/traits.h"
#include "reports/check/files.h"
#include "trials/gate/gate.h"

namespace headroom::cli {
namespace {

constexpr auto kNothing = Flag::Takes::nothing;

FlagGroup migration_flags() {
  return {
      "The migration",
      {{"migration", "FILE", "SQL to judge, or a folder of it; may repeat", Flag::Takes::many},
       {"single-transaction", "", "Wrap each file in a transaction, unless it opts out", kNothing},
       {"migrate-with", "COMMAND", "Your own tool, which connects to $DATABASE_URL"},
       {"no-isolation", "", "Accept that this tool can reach other servers", kNothing},
       {"rollback", "FILE", "SQL that must bring the schema back; may repeat", Flag::Takes::many},
       {"script-after", "FILE[@WEIGHT]", "The next release's script; may repeat",
        Flag::Takes::many},
       {"statement-after", "NAME=FILE",
        "The next release's statement, for the included schema; may repeat", Flag::Takes::many},
       {"invariant", "FILE", "A query that must return no row; may repeat", Flag::Takes::many},
       {"rows", "[TABLE=]N", "Rows in production, to project stalls and downtime to; may repeat",
        Flag::Takes::many},
       {"waivers", "FILE", "Failures to let pass, each with its reason"},
       {"annotations", "", "Print GitHub annotations (default: in GitHub Actions)", kNothing}}};
}

FlagGroup limit_flags() {
  return {"Limits",
          {{"max-regression", "SHARE", "Rise in an operation's work that fails (default: 25%)"},
           {"max-wal-regression", "SHARE",
            "Rise in an operation's WAL that fails (default: not judged)"},
           {"max-stall", "TIME", "The longest that the load may be stalled (default: 1s)"},
           {"max-locked-rows", "N", "Most rows that one transaction may lock (default: 50k)"},
           {"small-table", "N", "Rows below which a table may be a lookup table (default: 100)"},
           {"migration-timeout", "TIME", "Stop a migration that takes longer (default: 60s)"}}};
}

std::optional<double> number_from(const Flags& flags, const std::string& name) {
  const std::optional<std::string> text = flags.text(name);
  return text ? std::optional(parse_number(*text, "--" + name)) : std::nullopt;
}

// A bare 25 could mean 25% or 25 times.
std::optional<double> share_from(const Flags& flags, const std::string& name) {
  const std::optional<double> share = number_from(flags, name);
  if (share && (*share == 0 || (*share > 1 && !flags.text(name)->ends_with('%')))) {
    throw InputError(fmt::format("--{}: give a share above 0, such as 25% or 300%", name));
  }
  return share;
}

GateLimits limits_from(const Flags& flags) {
  const GateLimits usual;
  const auto ms = [&](const std::string& name, double otherwise) {
    return to_ms(flags.duration(name).value_or(from_ms(otherwise)));
  };
  return {.work_rise = share_from(flags, "max-regression").value_or(usual.work_rise),
          .wal_rise = share_from(flags, "max-wal-regression"),
          .stall_ms = ms("max-stall", usual.stall_ms),
          .locked_rows = number_from(flags, "max-locked-rows").value_or(usual.locked_rows),
          .small_table = number_from(flags, "small-table").value_or(usual.small_table),
          .migration_ms = ms("migration-timeout", usual.migration_ms)};
}

std::vector<gate::ProductionRows> production_rows_from(const Flags& flags) {
  std::vector<gate::ProductionRows> all;
  for (const std::string& given : flags.all("rows")) {
    const std::size_t equals = given.rfind('=');
    all.push_back({equals == std::string::npos ? "" : given.substr(0, equals),
                   parse_number(given.substr(equals + 1), "--rows")});
  }
  return all;
}

std::vector<gate::Invariant> invariants_from(const Flags& flags, const Reading& reading) {
  std::vector<gate::Invariant> invariants;
  for (const std::string& path : flags.all("invariant")) {
    const gate::Migration file = gate::read_migration({{path}}, reading, flags.has("target"));
    if (file.statements.size() != 1) throw InputError(path + ":1: an invariant is one query");
    invariants.push_back({path, file.statements[0].sql});
  }
  return invariants;
}

gate::Migration files_of(const std::string& flag, const Flags& flags, const Reading& reading) {
  return gate::read_migration(
      in_running_order(flags.all(flag), reading.direction, convention_from(flags)), reading,
      flags.has("target"));
}

gate::Migration migration_from(const Flags& flags, const Reading& reading) {
  if (const std::optional<std::string> command = flags.text("migrate-with")) {
    flags.refuse({"migration", "single-transaction"}, "does not go with --migrate-with");
    if (trimmed(*command).empty()) throw InputError("--migrate-with: the command is empty");
    if (!traits_of(reading.dialect).relays_tools) {
      throw InputError("--migrate-with needs PostgreSQL. Give the SQL with --migration.");
    }
    const bool is_isolated = !flags.has("no-isolation");
    if (const auto obstacle = is_isolated ? engines::obstacle_to_sandbox() : std::nullopt) {
      throw MeasureError(fmt::format(
          "this machine cannot keep the command of --migrate-with from other servers: {}\n"
          "Install bubblewrap and allow user namespaces. Or give --no-isolation, and accept that "
          "the command migrates any database that it is configured for.",
          *obstacle));
    }
    return {.dialect = reading.dialect,
            .label = "the command",
            .command = *command,
            .is_isolated = is_isolated,
            .confined = flags.has("target")};
  }
  flags.refuse({"no-isolation"}, "needs --migrate-with");
  if (!flags.has("migration")) {
    throw InputError("give the migration with --migration FILE or --migrate-with COMMAND");
  }
  return files_of("migration", flags, reading);
}

// Only its start is read: what is longer is a dump, and has no variables.
bool mentions_scale(const MigrationPath& set_up) {
  const std::filesystem::path& path = set_up.path;
  constexpr std::size_t kMostRead = 4'000'000;
  if (std::error_code unknown; !std::filesystem::is_regular_file(path, unknown)) return false;
  if (!set_up.pg_restore.empty()) return false;
  std::string text;
  for (TextFile file(path); text.size() < kMostRead && file.read(text);) {
  }
  for (std::size_t at = 0; (at = text.find(":scale", at)) != std::string::npos; ++at) {
    const auto next = static_cast<unsigned char>(text[at + 6]);
    if (std::isalnum(next) == 0 && next != '_') return true;
  }
  return text.find(":'scale'") != std::string::npos;
}

Flags at_scale(const Flags& flags, double scale) {
  std::vector<std::string> defines = flags.all("define");
  defines.push_back(fmt::format("scale={}", scale));
  return flags.with("define", std::move(defines));
}

// pgbench leaves out a script of weight 0. The gate runs all that it is given.
Flags with_every_script(Flags flags) {
  for (const char* name : {"script", "script-after"}) {
    std::vector<std::string> scripts = flags.all(name);
    for (std::string& script : scripts) {
      if (script.ends_with("@0")) script += ".000001";
    }
    if (!scripts.empty()) flags = flags.with(name, std::move(scripts));
  }
  return flags;
}

std::shared_ptr<loadgen::Workload> workload_from(const Flags& flags) {
  auto workload = std::make_shared<loadgen::Workload>(load_from(flags).workload);
  workload->run_as_ordinary_role();
  return workload;
}

// Null where the load stays the same.
std::shared_ptr<loadgen::Workload> next_release_from(const Flags& flags) {
  if (flags.has("script") || flags.has("builtin") || flags.has("replay") || flags.has("capture")) {
    flags.refuse({"statement-after"}, "is for the included schema. Use --script-after.");
  } else {
    flags.refuse({"script-after"},
                 "needs --script. For the included schema, use --statement-after.");
  }
  if (flags.has("script-after")) {
    Flags next = flags.with("script", flags.all("script-after")).with("builtin", {});
    for (const FlagGroup& group : {replay_flags(), capture_flags()}) {
      for (const Flag& flag : group.flags) next = next.with(flag.name, {});
    }
    return workload_from(next);
  }
  if (!flags.has("statement-after")) return nullptr;
  std::vector<std::string> statements = flags.all("statement");
  std::ranges::copy(flags.all("statement-after"), std::back_inserter(statements));
  return workload_from(flags.with("statement", std::move(statements)));
}

// The scale of the store, where its set-up takes one.
std::optional<double> scale_from(const Flags& flags) {
  const bool takes_scale =
      std::ranges::any_of(files_from(flags, "setup"), mentions_scale) ||
      (flags.has("builtin") && !flags.has("setup") && !flags.has("from-backup"));
  if (!takes_scale) return std::nullopt;
  double scale = 1;
  for (const auto& [name, value] : flags.assignments("define")) {
    if (name == "scale") scale = parse_number(value, "-D scale");
  }
  return scale;
}

gate::Request request_from(const Flags& flags) {
  Reading reading{.dialect = dialect_from(flags)};
  for (auto& [name, value] : flags.assignments("define")) reading.defines[name] = value;
  gate::Request request{.limits = limits_from(flags),
                        .production_rows = production_rows_from(flags),
                        .invariants = invariants_from(flags, reading),
                        .duration = flags.duration("duration"),
                        .has_own_rate = flags.has("rate"),
                        .role = flags.text("role").value_or("")};
  reading.single_transaction = flags.has("single-transaction");
  request.migration = migration_from(flags, reading);
  if (flags.has("rollback")) {
    reading.direction = Direction::down;
    request.rollback = files_of("rollback", flags, reading);
  }
  request.load_after = next_release_from(flags);
  return request;
}

}  // namespace

Usage check_usage() {
  std::vector<FlagGroup> groups = measurement_flags(migration_flags());
  groups.insert(groups.begin() + 1, limit_flags());
  return {.synopsis = "headroom check --migration FILE [FLAGS]",
          .about =
              "Runs a schema change on a copy of the store, under load. Exits with 1 if it blocks "
              "the load, breaks a statement or makes an operation more expensive.",
          .groups = std::move(groups),
          .examples = {"headroom check --migration V7__add_index.sql",
                       "headroom check --setup store.sql --script claim.sql --migration new/ "
                       "--rows jobs=20M",
                       "headroom check --setup store.sql --script claim.sql --migrate-with "
                       "'airflow db migrate'"}};
}

Exit check(const Flags& flags) {
  const Flags whole = with_every_script(flags);
  Output output(flags, "check");
  const std::optional<double> scale = scale_from(flags);
  const Flags sized = scale ? at_scale(whole, *scale) : whole;
  gate::Request request = request_from(sized);
  // Of every profile, since the store may not have its scheduler's tables yet.
  for (const Scheduler& profile : output.profiles()) {
    std::ranges::copy(profile.url_variables, std::back_inserter(request.migration.url_variables));
  }
  if (scale) {
    request.scale = *scale;
    request.at_scale = [&](double other) {
      const Flags resized = at_scale(whole, other);
      return gate::Loads{workload_from(resized), next_release_from(resized)};
    };
  }
  const std::optional<std::string> waiver_file = sized.text("waivers");
  const auto waivers = waiver_file ? gate::read_waivers(*waiver_file) : std::vector<gate::Waiver>();
  ChosenLoad load = load_from(sized);
  load.workload.run_as_ordinary_role();

  const Report& report = output.report();
  measure(sized, load, output, false, [&](trials::LoadRunner& runner) {
    gate::check(runner, request, waivers, output.report());
  });
  const char* in_github = std::getenv("GITHUB_ACTIONS");
  if (sized.has("annotations") || (in_github && in_github == std::string_view("true"))) {
    std::fputs(reports::annotations(output.shown()).c_str(), stdout);
  }
  return *report.gate->passed ? Exit::done : Exit::failed_check;
}

}  // namespace headroom::cli
