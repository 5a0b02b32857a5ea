#include "cli/flags/capture_flags.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "base/error.h"
#include "loadgen/capture/capture_driver.h"
#include "loadgen/capture/folder.h"
#include "loadgen/scenario/scenario.h"
#include "loadgen/stand_in/stand_in.h"
#include "model/traits.h"

namespace headroom::cli {
namespace {

constexpr Duration kUsualStandInBudget = std::chrono::seconds(165);
constexpr double kMostStandInRows = 200e6;  // of which we hold some 50 bytes each

// Every PostgreSQL that we can start knows these, and none of them reaches outside the server.
constexpr std::array kCapturedSettings{"autovacuum_analyze_scale_factor",
                                       "autovacuum_analyze_threshold",
                                       "autovacuum_vacuum_insert_scale_factor",
                                       "autovacuum_vacuum_insert_threshold",
                                       "autovacuum_vacuum_scale_factor",
                                       "autovacuum_vacuum_threshold",
                                       "constraint_exclusion",
                                       "cpu_index_tuple_cost",
                                       "cpu_operator_cost",
                                       "cpu_tuple_cost",
                                       "deadlock_timeout",
                                       "default_statistics_target",
                                       "default_transaction_isolation",
                                       "effective_cache_size",
                                       "enable_bitmapscan",
                                       "enable_hashagg",
                                       "enable_hashjoin",
                                       "enable_incremental_sort",
                                       "enable_indexonlyscan",
                                       "enable_indexscan",
                                       "enable_material",
                                       "enable_memoize",
                                       "enable_mergejoin",
                                       "enable_nestloop",
                                       "enable_partition_pruning",
                                       "enable_partitionwise_aggregate",
                                       "enable_partitionwise_join",
                                       "enable_seqscan",
                                       "enable_sort",
                                       "from_collapse_limit",
                                       "hash_mem_multiplier",
                                       "jit",
                                       "jit_above_cost",
                                       "jit_inline_above_cost",
                                       "jit_optimize_above_cost",
                                       "join_collapse_limit",
                                       "max_parallel_workers_per_gather",
                                       "parallel_setup_cost",
                                       "parallel_tuple_cost",
                                       "plan_cache_mode",
                                       "random_page_cost",
                                       "seq_page_cost",
                                       "work_mem"};

std::optional<double> factor_from(const Flags& flags, const std::string& name, double least,
                                  double most) {
  const std::optional<std::string> text = flags.text(name);
  if (!text) return std::nullopt;
  const double factor = parse_number(*text, "--" + name);
  if (factor < least || factor > most)
    throw InputError(
        fmt::format("--{}: give a number from {} to {}", name, least, format_number(most)));
  return factor;
}

capture::StandInSize stand_in_size(const Flags& flags, const capture::StoreShape& shape,
                                   double history) {
  const capture::StandInSize size{
      factor_from(flags, "store-scale", 1e-6, 1e4)
          .value_or(capture::scale_that_fits(
              shape, flags.duration("budget").value_or(kUsualStandInBudget))),
      history};
  if (const double rows = capture::rows_in(shape, size); rows > kMostStandInRows) {
    throw InputError(
        fmt::format("--store-scale: that stand-in would have {} rows, and the most is {}",
                    format_number(std::round(rows)), format_number(kMostStandInRows)));
  }
  return size;
}

}  // namespace

FlagGroup capture_flags() {
  return {
      "A capture as the load, on a stand-in store or on the rows from --from-backup or --setup",
      {{"capture", "DIR", "What `headroom capture` wrote"},
       {"speed", "N", "A multiple of its own rate; polls and purges stay as they are"},
       {"store-scale", "N",
        "A stand-in of so many times production's rows (default: what fits the budget, up to 1)"}}};
}

std::optional<CapturedLoad> captured_load_from(const Flags& flags, loadgen::Surroundings& around,
                                               double history) {
  const std::optional<std::string> folder = flags.text("capture");
  if (!folder) {
    flags.refuse({"speed", "store-scale"}, "needs --capture");
    return std::nullopt;
  }
  flags.refuse(
      {"scenario", "trace", "statement", "script", "builtin", "replay"},
      "is another load, and does not go with --capture. --background adds a script beside it.");
  flags.refuse({"transactions", "rate", "reconnect"},
               "does not go with --capture, which has its own. See --speed and --duration.");
  if (!traits_of(around.dialect).logs_events) throw InputError("--capture needs PostgreSQL");
  const bool has_rows = flags.has("setup") || flags.has("from-backup");
  if (has_rows)
    flags.refuse({"store-scale"},
                 "sizes a stand-in, and does not go with --setup or --from-backup");
  const loadgen::Scenario client = client_keys_from(flags, around);
  const auto captured = std::make_shared<const capture::Capture>(capture::read_capture(*folder));
  const capture::StoreShape& shape = captured->shape;
  capture::CaptureLoad load{.capture = captured,
                            .speed = factor_from(flags, "speed", 1e-3, 1e6),
                            .duration = flags.duration("duration"),
                            .connect_delay = client.connect_delay,
                            .retry = client.retry_policy(),
                            .confined = around.confined};
  if (const auto clients = flags.whole("clients", 1, 2000))
    load.clients = static_cast<int>(*clients);
  if (!has_rows) load.stand_in = stand_in_size(flags, shape, history);
  Production production{
      .settings = shape.settings,
      .locale = shape.locale,
      .store_bytes = shape.bytes(),
      .cache_bytes = shape.cache_bytes,
      .stand_in_bytes = load.stand_in ? capture::bytes_in(shape, *load.stand_in) : 0};
  return CapturedLoad{capture::make_capture_driver(std::move(load)), std::move(production)};
}

Flags with_settings_of(const Production& production, Flags flags) {
  if (flags.has("target")) return flags;
  if (!flags.has("locale") && !flags.has("from-backup"))
    flags = flags.with("locale", {production.locale});
  std::vector<std::string> settings;
  for (const auto& [name, value] : production.settings) {
    if (std::ranges::count(kCapturedSettings, name) > 0 && !flags.has("server-config"))
      settings.push_back(fmt::format("{}={}", name, value));
  }
  if (!settings.empty()) flags.prepend("server-setting", settings);
  return flags;
}

}  // namespace headroom::cli
