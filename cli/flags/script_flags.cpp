#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "cli/flags/load_flags.h"
#include "loadgen/scenario/scenario.h"
#include "loadgen/script_driver.h"
#include "loadgen/set_up.h"
#include "schema/schema.h"
#include "sql/files/sql_file.h"
#include "sql/syntax.h"

namespace headroom::cli {
namespace {

using loadgen::CheckedScript;
using loadgen::ScriptLoad;
using loadgen::Surroundings;

constexpr double kLeastRate = 1e-3;
constexpr double kMostRate = 1e7;

// FILE@NUMBER. A file whose own name has an @ is taken whole.
std::pair<std::string, std::optional<double>> split_number(const std::string& text,
                                                           const std::string& flag) {
  const std::size_t at = text.rfind('@');
  if (std::error_code unknown; at == std::string::npos || std::filesystem::exists(text, unknown)) {
    return {text, std::nullopt};
  }
  return {text.substr(0, at), parse_number(text.substr(at + 1), fmt::format("{} {}", flag, text))};
}

double checked_rate(double rate, std::string_view flag) {
  if (rate >= kLeastRate && rate <= kMostRate) return rate;
  throw InputError(fmt::format("{}: the rate must be from {} to {} a second", flag, kLeastRate,
                               format_number(kMostRate)));
}

// Gives it a name that no other operation has.
CheckedScript admit(loadgen::Script script, std::vector<std::string>& names, bool confined) {
  for (const loadgen::ScriptStatement& statement : script.statements()) {
    if (confined)
      loadgen::refuse_outside(statement.text, script.path(), statement.line, script.dialect());
  }
  CheckedScript checked(std::move(script));
  for (int copy = 2; std::ranges::count(names, checked.name) > 0; ++copy) {
    checked.name = fmt::format("{}-{}", checked.script.name(), copy);
  }
  names.push_back(checked.name);
  return checked;
}

void add_scripts(const Flags& flags, const Surroundings& around, ScriptLoad& load) {
  std::vector<std::string> names{"load"};  // in a threshold, that means all of them
  for (const std::string flag : {"script", "builtin"}) {
    for (const std::string& given : flags.all(flag)) {
      const auto [source, weight] = split_number(given, "--" + flag);
      auto script = flag == "script" ? loadgen::read_script(source, around.dialect)
                                     : loadgen::builtin_script(source, around.dialect);
      if (weight != 0)
        load.scripts.push_back(
            {admit(std::move(script), names, around.confined), weight.value_or(1)});
    }
  }
  if (load.scripts.empty()) throw InputError("every script has a weight of 0");
}

std::vector<std::string> pgbench_tables(const Defines& defines, Dialect dialect) {
  constexpr double kLargestScale = 20'000;  // account ids are 32-bit
  const double scale =
      parse_number(defines.contains("scale") ? defines.at("scale") : "1", "-D scale");
  if (scale < 1 || scale > kLargestScale) throw InputError("-D scale must be from 1 to 20,000");
  if (!syntax_of(dialect).is_parsed) {
    return statements_of(schema::sql(name_of(dialect), "pgbench"), dialect,
                         {{"scale", fmt::format("{:.0f}", scale)}});
  }
  return {fmt::format("SET headroom.scale = {:.0f}", scale), schema::sql("postgres", "pgbench"),
          "VACUUM (ANALYZE) pgbench_branches, pgbench_tellers, pgbench_accounts, pgbench_history"};
}

}  // namespace

loadgen::Scenario client_keys_from(const Flags& flags, Surroundings& around) {
  loadgen::Scenario client{.retry_limit = 0};
  if (const auto tries = flags.whole("max-tries", 0, 1'000'000)) {
    client.retry_limit =
        *tries == 0 ? std::nullopt : std::optional(static_cast<double>(*tries - 1));
  }
  for (const auto& [typed, value] : flags.assignments("set")) {
    const std::string key = set_key(client, typed, value, "--set");
    if (key == "statement_timeout") {
      around.timeouts.statement_timeout = client.statement_timeout;
    } else if (key == "lock_timeout") {
      around.timeouts.lock_timeout = client.lock_timeout;
    } else if (key == "connect_timeout") {
      around.timeouts.connect_timeout = client.connect_timeout;
    } else if (key != "connect_delay" && !key.starts_with("retry_")) {
      throw InputError(
          fmt::format("--set: '{}' is for scenarios. Scripts take only the timeouts, connect_delay "
                      "and the retry_ keys.",
                      key));
    }
  }
  return client;
}

std::unique_ptr<loadgen::Driver> script_driver_from(const Flags& flags, Surroundings& around) {
  flags.refuse({"scenario", "trace", "statement"},
               "is for the included schema, and does not go with a script");
  ScriptLoad load{.defines = around.defines,
                  .protocol = around.protocol,
                  .clients = static_cast<int>(flags.whole("clients", 1, 2000).value_or(1)),
                  .duration = flags.duration("duration"),
                  .transactions = flags.whole("transactions", 1, 1'000'000'000'000),
                  .reconnect = flags.has("reconnect")};
  if (flags.has("rate"))
    load.rate = checked_rate(parse_number(*flags.text("rate"), "--rate"), "--rate");
  add_scripts(flags, around, load);
  const loadgen::Scenario client = client_keys_from(flags, around);
  load.connect_delay = client.connect_delay;
  load.retry = client.retry_policy();
  if (flags.has("builtin") && !flags.has("setup") && !flags.has("from-backup")) {
    load.own_tables = pgbench_tables(around.defines, around.dialect);
  }
  return loadgen::make_script_driver(std::move(load));
}

void add_backgrounds(const Flags& flags, std::vector<std::string> names_taken,
                     Surroundings& around) {
  for (const std::string& given : flags.all("background")) {
    const auto [path, rate] = split_number(given, "--background");
    if (rate) checked_rate(*rate, "--background");
    around.backgrounds.push_back(
        {admit(loadgen::read_script(path, around.dialect), names_taken, around.confined), rate});
  }
}

}  // namespace headroom::cli
