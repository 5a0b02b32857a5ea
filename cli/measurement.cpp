#include "cli/measurement.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include <fmt/core.h>

#include "advisors/account/account.h"
#include "advisors/rules.h"
#include "base/error.h"
#include "cli/flags/capture_flags.h"
#include "cli/flags/server_flags.h"
#include "cli/ranks.h"
#include "engines/common/scratch.h"
#include "engines/common/space_watch.h"
#include "engines/postgres/server/backup.h"
#include "loadgen/sleep.h"

namespace headroom::cli {

std::vector<FlagGroup> measurement_flags(FlagGroup own, bool has_ranks) {
  own.flags.push_back(profile_flag());
  own.flags.push_back(show_literals_flag());
  own.flags.push_back(out_flag());
  std::vector<FlagGroup> groups = load_flags();
  groups.insert(groups.begin(), std::move(own));
  groups.push_back(server_flags());
  if (has_ranks) groups.push_back(launch_flags());
  return groups;
}

namespace {

std::string cause_of(const std::exception& error, const trials::LoadRunner& runner) {
  return runner.stopped() ? "interrupted" : without_passwords(error.what());
}

// Says what a large store will take before any of it is spent, and refuses what cannot fit.
void announce_work(const Flags& flags, const ChosenLoad& load, Console& console) {
  constexpr double kWorthSaying = 100e6;  // bytes
  // A second, on two cores and an ordinary disk.
  constexpr double kBytesCopied = 150e6;
  constexpr double kBytesMadeUp = 12e6;
  constexpr double kStandInCopies = 2.5;  // itself, a pristine one, its WAL and its candidates
  const double stand_in = load.production ? load.production->stand_in_bytes : 0;
  const double bytes =
      flags.has("from-backup") ? postgres::bytes_in_folder(*flags.text("from-backup")) : stand_in;
  if (bytes < kWorthSaying) return;
  const Duration time = from_seconds(bytes / (stand_in > 0 ? kBytesMadeUp : kBytesCopied));
  const std::string words = fmt::format(
      "{} {}, and may take {} to {}", stand_in > 0 ? "stand-in will hold about" : "backup holds",
      format_bytes(bytes), format_ms(to_ms(time)), stand_in > 0 ? "build" : "copy");
  if (load.stop_at && Clock::now() + time > *load.stop_at)
    throw InputError("--budget is too short: the " + words);
  if (stand_in > 0 && !flags.has("target"))
    engines::require_space(kStandInCopies * bytes, "the stand-in, with its trials,");
  console.step("The " + words);
}

// A capture has production's settings.
std::optional<std::string> missing_settings_of(const ChosenLoad& load, const Flags& flags) {
  return load.production ? std::nullopt : missing_settings(flags);
}

std::jthread stop_when_overdue(const ChosenLoad& load, Interruption& interruption,
                               std::atomic<bool>& is_overdue) {
  return std::jthread([&](const std::stop_token& done) {
    if (!load.stop_at || !loadgen::sleep_until(*load.stop_at, done)) return;
    is_overdue = true;
    interruption.source().request_stop();
  });
}

std::unique_ptr<db::Engine> engine_for(const Flags& flags, const ChosenLoad& load,
                                       const ServerNeeds& needs, Interruption& interruption,
                                       Console& console) {
  if (const std::optional<std::string> folder = flags.text("scratch"))
    engines::use_scratch(*folder);
  announce_work(flags, load, console);
  return engine_from(load.production ? with_settings_of(*load.production, flags) : flags, needs,
                     interruption, console);
}

}  // namespace

Exit measure(const Flags& flags, ChosenLoad& load, Output& output, bool autovacuum,
             const std::function<void(trials::LoadRunner&)>& experiment) {
  Report& report = output.report();
  report.trace = load.trace;
  Console console(flags.has("quiet"));
  Interruption interruption;
  const ServerNeeds needs{load.workload.description().connections, autovacuum};
  const auto team = team_for(flags, load, interruption);
  const auto engine = engine_for(flags, load, needs, interruption, console);
  if (team && !load.lead) return follow(*team, load, *engine, output, interruption);
  const std::optional<std::string> missing = missing_settings_of(load, flags);
  if (missing) console.step(*missing);
  if (team) lead(*team, load, report, console);
  engines::SpaceWatch space(interruption.token());
  std::atomic<bool> is_overdue = false;
  const std::jthread timer = stop_when_overdue(load, interruption, is_overdue);
  trials::LoadRunner runner(*engine, load.workload,
                            {.step = [&](const std::string& line) { console.step(line); },
                             .detail = [&](const std::string& line) { console.detail(line); },
                             .tick = [&](const Tick& tick) { console.tick(tick); },
                             .time_left = [&](Duration left) { console.expect(left); }},
                            space.token());
  try {
    experiment(runner);
    if (missing)
      report.not_checked.push_back({std::string(advisors::kServerSettings.id), *missing});
  } catch (const InputError& error) {
    if (const auto full = space.finish(error.what())) throw MeasureError(*full);
    throw;
  } catch (const std::exception& error) {
    const std::optional<std::string> full = space.finish(error.what());
    if (full && !report.run) throw MeasureError(*full);
    // With nothing measured, an earlier report in the folder is worth more than an empty one.
    if (!report.run && !runner.stopped()) throw;
    report.partial = full.value_or(is_overdue ? "--budget ran out" : cause_of(error, runner));
    if (team && team->loss()) report.partial = without_passwords(*team->loss());
    if (report.command == "tune" || report.command == "stress") advisors::leave_open(report);
    console.clear();
    output.publish();
    throw MeasureError(*output.shown().partial + "; the report is partial");
  }
  console.clear();
  output.publish();
  const bool passed = std::ranges::all_of(report.thresholds, &ThresholdResult::passed);
  return passed && report.run->violations() == 0 ? Exit::done : Exit::failed_check;
}

}  // namespace headroom::cli
