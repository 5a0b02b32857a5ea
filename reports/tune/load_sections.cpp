
#include <fmt/core.h>

#include "base/units.h"
#include "reports/plots.h"
#include "reports/sections.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

constexpr std::size_t kMostHistograms = 24;

Text against_objective(const UserWait& wait) {
  if (!wait.objective_ms) return "none";
  const std::string objective = "p95 ≤ " + format_ms(*wait.objective_ms);
  if (wait.misses_objective()) return {objective + ": missed", Tone::bad};
  if (wait.ms.empty()) return objective + ": not measured";
  return {objective + (wait.unfinished > 0 ? ": met so far" : ": met"), Tone::good};
}

Text recovery_of(const FaultOutcome& fault) {
  if (!fault.note.empty()) return {fault.note, Tone::warning};
  if (!fault.recovery_seconds) return {"not recovered", Tone::bad};
  return {"recovered in " + format_seconds(*fault.recovery_seconds), Tone::good};
}

Sheet costs_sheet(const Run& run) {
  Sheet sheet{"What one successful operation costs",
              {"Operation", "Mean time", "Round trips", "Commits", work_heading(run), "Rows",
               log_heading(run)}};
  for (const Operation& operation : run.operations) {
    if (operation.ok == 0) continue;
    const auto work = [&](double Work::*part, Formatter format) {
      return operation.work ? format((*operation.work).*part) : kNotMeasured;
    };
    const Histogram& service = operation.service_ms;
    sheet.rows.push_back({operation.name,
                          service.empty() ? kNotMeasured : format_ms(service.mean()),
                          format_number(ratio(operation.round_trips, operation.ok)),
                          format_number(ratio(operation.commits, operation.ok)),
                          work(&Work::buffers, format_number), work(&Work::rows, format_number),
                          counts_log(run) ? work(&Work::wal_bytes, format_bytes) : kNotMeasured});
  }
  return sheet;
}

Card histograms_card(const Run& run, Plots plots) {
  Card card{.title = "Latency histograms", .folded = run.operations.size() > 6};
  if (plots.size() > kMostHistograms) {
    plots.resize(kMostHistograms);
    card.blocks.add(Text("The rest are in report.json.", Tone::muted));
  }
  card.blocks.add(std::move(plots));
  return card;
}

Plots histograms_of(const Run& run) {
  Plots plots;
  for (const UserWait& wait : run.user_waits) {
    if (!wait.ms.empty()) plots.push_back(histogram_plot(wait.name, wait.ms));
  }
  for (const Operation& operation : run.operations) {
    if (operation.latency_ms.empty()) continue;
    plots.push_back(histogram_plot(operation.name, operation.latency_ms));
  }
  return plots;
}

Sheet untimed_tries_sheet(const Run& run) {
  Sheet sheet{"Statements that timed out, run again without a timeout", {"Statement", "Longest"}};
  for (const UntimedTry& patient : run.untimed_tries) {
    sheet.rows.push_back({patient.sql, patient.longest_ms
                                           ? format_ms(*patient.longest_ms)
                                           : "unfinished after " + format_ms(patient.waited_ms)});
  }
  return sheet;
}

std::string limit_of(const std::optional<double>& ms) { return ms ? format_ms(*ms) : "none"; }

Facts limits_of(const Client& client) {
  return {
      {"Timeouts in force",
       fmt::format("statement {}, lock {}, connect {}", limit_of(client.statement_timeout_ms),
                   limit_of(client.lock_timeout_ms), limit_of(client.connect_timeout_ms))},
      {"Retries", fmt::format("{}, with a backoff of {}",
                              client.retry_limit ? fmt::format("at most {}", *client.retry_limit)
                                                 : "without limit",
                              format_ms(client.retry_backoff_ms))}};
}

Sheet settings_sheet(const std::string& title, const std::map<std::string, std::string>& settings) {
  Sheet sheet{title, {"Setting", "Value"}};
  for (const auto& [key, value] : settings) sheet.rows.push_back({key, value});
  return sheet;
}

std::string description_of(const Client& client) {
  std::string words = format_count(client.connections, "connection");
  if (client.pooled) words += " in a pool";
  if (client.reconnects) words += "; operations connect anew";
  return words + (client.open_loop ? "; arrivals do not wait for earlier operations"
                                   : "; each waits for its last operation");
}

}  // namespace

Sheet operations_sheet(const Run& run) {
  Sheet sheet{
      "",
      {"Operation", "OK", "Failed", "p50", "p95", "p99", "Max", "Timeouts", "Retries", "Skipped"}};
  for (const Operation& operation : run.operations) {
    const Histogram& ms = operation.latency_ms;
    sheet.rows.push_back({operation.name + (operation.background ? " (background)" : ""),
                          count(operation.ok), trouble(operation.failed), percentile(ms, 0.5),
                          percentile(ms, 0.95), percentile(ms, 0.99), percentile(ms, 1),
                          trouble(timeouts_in(operation.errors)), count(operation.retries),
                          count(operation.skipped)});
  }
  return sheet;
}

Sheet user_waits_sheet(const Run& run) {
  Sheet sheet{"What users wait for",
              {"Wait", "Objective", "p50", "p95", "Max", "Count", "Unfinished"}};
  for (const UserWait& wait : run.user_waits) {
    sheet.rows.push_back({wait.name, against_objective(wait), percentile(wait.ms, 0.5),
                          percentile(wait.ms, 0.95), percentile(wait.ms, 1), count(wait.ms.count()),
                          count(wait.unfinished)});
  }
  return sheet;
}

Sheet faults_sheet(const Run& run) {
  Sheet sheet{"Faults", {"Fault", "At", "Lasted", "Failed tries", "Outcome"}};
  for (const FaultOutcome& fault : run.load.faults) {
    sheet.rows.push_back({fault.kind, format_seconds(fault.at_seconds),
                          format_seconds(fault.lasted_seconds), count(fault.errors),
                          recovery_of(fault)});
  }
  return sheet;
}

Sheet thresholds_sheet(const Report& report) {
  Sheet sheet{"", {"Threshold", "Result", "Measured"}};
  for (const bool passed : {false, true}) {
    for (const ThresholdResult& result : report.thresholds) {
      if (result.passed != passed) continue;
      sheet.rows.push_back({result.threshold,
                            passed ? Text("met", Tone::good) : Text("missed", Tone::bad),
                            result.measured});
    }
  }
  return sheet;
}

Text generator_text(const Load& load) {
  std::string words =
      fmt::format("Headroom's load generator was {}the limit: it used {} cores",
                  load.generator_limit ? "" : "not ", format_number(load.generator_cores));
  if (!load.lag_ms.empty()) words += ", and its p99 lag was " + percentile(load.lag_ms, 0.99);
  return {words + ".", load.generator_limit ? Tone::warning : Tone::plain};
}

Section checks_section(const Report& report) {
  Section section{"Checks"};
  section.blocks.add(thresholds_sheet(report));
  if (!report.run) return section;
  Sheet invariants{"", {"Invariant", "Result", "Violations"}};
  for (const InvariantCheck& check : report.run->invariants) {
    invariants.rows.push_back(
        {check.name, check.violations == 0 ? Text("held", Tone::good) : Text("violated", Tone::bad),
         trouble(check.violations)});
  }
  section.blocks.add(invariants);
  return section;
}

Section load_section(const Run& run) {
  Section section{"The load"};
  Blocks& blocks = section.blocks;
  blocks.add(
      Text(fmt::format("{} operations a second over {}, on the store as given. Latency counts from "
                       "the time at which "
                       "an operation was due, with queueing and retries.",
                       format_number(run.load.per_second), format_seconds(run.load.seconds))));
  blocks.add(generator_text(run.load));
  blocks.add(operations_sheet(run));
  blocks.add(timeline_plots(run.load));
  blocks.add(user_waits_sheet(run));
  Facts meanings;
  for (const UserWait& wait : run.user_waits) meanings.push_back({wait.name, wait.description});
  blocks.add(meanings);
  blocks.add(faults_sheet(run));
  blocks.add(costs_sheet(run));
  if (Plots plots = histograms_of(run); !plots.empty()) {
    section.cards.push_back(histograms_card(run, std::move(plots)));
  }
  return section;
}

Section failures_section(const Run& run) {
  Section section{"Timeouts and errors"};
  Sheet sheet{"",
              {"Operation", "Failed tries", "Retries", "Gave up", "Time wasted", "First error"}};
  for (const Operation& operation : run.operations) {
    if (operation.errors.empty()) continue;
    sheet.rows.push_back({operation.name, words_for(operation.errors), count(operation.retries),
                          trouble(operation.failed), format_ms(operation.wasted_ms),
                          operation.first_error});
  }
  if (sheet.rows.empty()) section.blocks.add(Text("No try timed out or failed."));
  section.blocks.add(sheet);
  section.blocks.add(limits_of(run.client));
  section.blocks.add(untimed_tries_sheet(run));
  return section;
}

Section conditions_section(const Run& run) {
  Section section{"Conditions"};
  const Server& server = run.server;
  const auto if_any = [](double value, Formatter format) { return value > 0 ? format(value) : ""; };
  section.blocks.add(Facts{
      {"Workload", run.workload},
      {"Seed", std::to_string(run.seed)},
      {"Server", fmt::format("{} {}, {}", server.engine, server.version,
                             server.is_private ? "started for this run" : "given as the target")},
      {"Commits", server.durable ? "durable" : "not durable"},
      {"Cores", if_any(server.cores.value_or(0), format_number)},
      {"Cache", if_any(server.cache_bytes, format_bytes)},
      {"Clients", description_of(run.client)},
      {"Added round trip", if_any(run.client.added_round_trip_ms, format_ms)},
      {"Added to connecting", if_any(run.client.connect_delay_ms, format_ms)},
      {"Tasks finished", run.load.tasks_finished ? count(*run.load.tasks_finished) : ""}});
  Card settings{.title = "Settings", .folded = true};
  settings.blocks.add(settings_sheet("Scenario", run.settings));
  settings.blocks.add(settings_sheet("Server", server.settings));
  if (!settings.blocks.all().empty()) section.cards.push_back(settings);
  return section;
}

}  // namespace headroom::reports
