#include "trials/capacity/capacity.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "cli/commands.h"
#include "cli/flags/outlook_flags.h"
#include "cli/measurement.h"
#include "model/json/json.h"
#include "trials/capacity/footprint.h"
#include "trials/capacity/points_file.h"
#include "trials/capacity/projection.h"
#include "trials/capacity/scaling_fit.h"

namespace headroom::cli {
namespace {

using namespace std::chrono_literals;
using Part = trials::CapacityOptions::Part;

constexpr Duration kUsualBudget = 240s;  // the last run and the report come after it
constexpr const char* kScriptClients = "8";
constexpr std::size_t kLargestReport = 250'000'000;

// In the order of Part.
std::vector<std::string> part_names() {
  return {"limit", "scaling", "growth", "sizing", "scorecard"};
}

std::set<Part> parts_from(const Flags& flags) {
  const std::vector<std::string> known = part_names();
  std::set<Part> parts;
  for (const std::string& name : flags.has("only") ? flags.list("only") : known) {
    const auto found = std::ranges::find(known, name);
    if (found == known.end()) {
      throw InputError(fmt::format("--only: there is no part '{}'.{} Choose from {}.", name,
                                   suggestion(name, known), joined(known)));
    }
    parts.insert(static_cast<Part>(found - known.begin()));
  }
  if (parts.empty()) throw InputError("--only: choose from " + joined(known));
  if (parts.contains(Part::sizing)) parts.insert({Part::limit, Part::growth});
  return parts;
}

trials::Objective objective_from(const Flags& flags, const loadgen::Description& load) {
  std::vector<trials::Threshold> thresholds;
  for (const std::string& text : flags.all("threshold")) {
    thresholds.push_back(trials::parse_threshold(text, load.operations, load.user_waits));
  }
  return trials::Objective(std::move(thresholds));
}

struct Inspected {
  Report report;
  double at = 0;
};

Inspected read_inspection(std::filesystem::path file) {
  if (std::error_code unknown; is_directory(file, unknown)) file /= "report.json";
  const std::string text = read_small_file(file, kLargestReport);
  try {
    Report report = report_from_json(text);
    const double at = trials::inspected_at(report);
    return {std::move(report), at};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

Growth growth_between(const std::vector<std::string>& files, const trials::Outlook& outlook) {
  if (files.size() != 2) {
    throw InputError("--inspection: give it twice, with two reports of `inspect` on one store");
  }
  Inspected earlier = read_inspection(files[0]);
  Inspected later = read_inspection(files[1]);
  if (later.at < earlier.at) std::swap(earlier, later);
  try {
    return trials::project(trials::footprint_between(earlier.report, later.report), outlook,
                           {.retention_days = outlook.retention_days}, later.report.run->server,
                           later.at);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} and {}: {}", files[0], files[1], error.what()));
  }
}

Exit from_files(const Flags& flags, const trials::Outlook& outlook) {
  flags.refuse({"only", "threshold", "apply", "script", "trace", "nodes", "slots", "task-time",
                "peak-rate", "jobs-per-day", "tasks-per-job"},
               "does not go with --points or --inspection, which run no load");
  Output output(flags, "capacity");
  Capacity& capacity = *(output.report().capacity = std::make_shared<Capacity>());
  if (const std::optional<std::string> file = flags.text("points")) {
    capacity.scaling = trials::fit_scaling(trials::read_points(*file),
                                           std::filesystem::path(*file).filename().string());
  }
  if (flags.has("inspection")) {
    capacity.growth = growth_between(flags.all("inspection"), outlook);
    if (const double days = capacity.growth->footprint.units; days < 1) {
      capacity.caveats.push_back(fmt::format(
          "The reports are only {} apart, so they miss the day's cycle of work and purge.",
          format_ms(days * 864e5)));
    }
  }
  output.publish();
  return Exit::done;
}

// Here --duration is the length of each run, and one client would be its own limit.
Flags load_flags_of(const Flags& flags) {
  flags.refuse({"transactions"}, "does not go with capacity, whose runs last for --duration");
  flags.refuse({"replay"},
               "does not go with capacity: a log has a pace of its own. Make a capture of it");
  const bool needs_clients = (flags.has("script") || flags.has("builtin")) && !flags.has("clients");
  return (needs_clients ? flags.with("clients", {kScriptClients}) : flags).with("duration", {});
}

// A stand-in that the user has sized is the store to answer for.
trials::Outlook with_sizes_of(const Production& production, const Flags& flags,
                              trials::Outlook outlook) {
  const double bytes =
      std::max(production.store_bytes, flags.has("store-scale") ? production.stand_in_bytes : 0);
  if (!outlook.store_bytes) outlook.store_bytes = bytes;
  if (!outlook.cache_bytes) outlook.cache_bytes = production.cache_bytes;
  return outlook;
}

void add_capture(const Flags& flags, const loadgen::Description& load,
                 trials::CapacityOptions& options) {
  constexpr const char* kStandInBudget = "60s";
  if (options.demand.peak_source == "--rate") options.demand.peak_source = "the captured rate";
  Flags stand_in = flags.with("setup", {}).with("from-backup", {}).with("budget", {kStandInBudget});
  if (load.is_stand_in) stand_in = stand_in.with("store-scale", {load.settings.at("store_scale")});
  options.with_history = [stand_in](double history) {
    return load_from(stand_in, {}, history).workload;
  };
}

std::optional<ChosenLoad> load_without_changes(const Flags& flags, Capacity& capacity) try {
  if (!flags.has("apply")) return std::nullopt;
  if (launch_from(flags)) throw InputError("ranks share one load");
  return load_from(flags.with("apply", {}));
} catch (const InputError& error) {
  // A pipe can be read only once.
  capacity.caveats.push_back(fmt::format("There is no run without --apply: {}", error.what()));
  return std::nullopt;
}

}  // namespace

Usage capacity_usage() {
  std::vector<FlagGroup> groups = measurement_flags(
      {"Finding the limit",
       {{"threshold", "RULE", "The objective (default: 'load.p99<1s'); may repeat",
         Flag::Takes::many},
        {"only", "PART,...", "Run only these of limit, scaling, growth, sizing and scorecard",
         Flag::Takes::one, part_names()},
        {"budget", "TIME", "Start no more runs after this (default: 4min, without --duration)"},
        {"points", "FILE", "Only fit the scaling law to your own clients and throughputs"},
        {"inspection", "FILE", "Only project growth, from two reports of `inspect`; give it twice",
         Flag::Takes::many}}},
      /*has_ranks=*/true);
  groups.insert(groups.begin() + 1, outlook_flags());
  return {.synopsis = "headroom capacity [FLAGS]",
          .about =
              "Finds the highest task rate that meets an objective and what runs out first, then\n"
              "projects growth and sizes the server. --duration is the length of one short run.",
          .groups = std::move(groups),
          .examples = {"headroom capacity --nodes 200 --slots 32 --task-time 30s --retention 90d "
                       "--disk 500GB",
                       "headroom capacity --capture site --growth 200% --retention 90d",
                       "headroom capacity --apply apply.sql --threshold 'claim.p99<50ms'",
                       "headroom capacity --inspection march/report.json --inspection "
                       "april/report.json --disk 200GB"}};
}

Exit capacity(const Flags& flags) {
  trials::Outlook outlook = outlook_from(flags);
  if (flags.has("points") || flags.has("inspection")) return from_files(flags, outlook);

  Output output(flags, "capacity");
  Report& report = output.report();
  report.capacity = std::make_shared<Capacity>();
  const Flags for_load = load_flags_of(flags);
  const std::optional<Launch> launch = launch_from(flags);
  ChosenLoad load = load_from(for_load, launch);
  const loadgen::Description& description = load.workload.description();
  if (load.production) outlook = with_sizes_of(*load.production, flags, outlook);
  trials::CapacityOptions options{
      .parts = parts_from(flags),
      .objective = objective_from(flags, description),
      .outlook = outlook,
      .demand = trials::demand_of(outlook, description.settings, description.rate, load.trace),
      .ranks = launch ? launch->share.ranks : 1,
      .run_length = flags.duration("duration"),
      .on_store = [&](const Catalog& catalog) { output.recognise_scheduler(catalog); }};
  if (load.production) add_capture(for_load, description, options);
  if (options.run_length && *options.run_length < 100ms) {
    throw InputError("--duration: a run must last at least 100ms");
  }
  if (flags.has("budget") || !options.run_length) {
    options.deadline = output.started() + flags.duration("budget").value_or(kUsualBudget);
  }
  std::optional<ChosenLoad> unchanged = load_without_changes(for_load, *report.capacity);
  if (unchanged) options.unchanged = &unchanged->workload;

  const Exit exit = measure(flags, load, output, true, [&](trials::LoadRunner& runner) {
    trials::measure_capacity(runner, options, report);
  });
  const auto is_broken = [](const Scorecard::Conformance& one) { return one.violations > 0; };
  const bool conforms =
      !report.scorecard || std::ranges::none_of(report.scorecard->conformance, is_broken);
  return conforms ? exit : Exit::failed_check;
}

}  // namespace headroom::cli
