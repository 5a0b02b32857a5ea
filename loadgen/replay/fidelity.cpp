#include "loadgen/replay/fidelity.h"

#include <algorithm>

#include <fmt/core.h>

#include "sql/message.h"

namespace headroom::loadgen {
namespace {

// Beyond this share of failed transactions, the store no longer goes through what the real one did.
constexpr double kMostFailed = 0.1;
constexpr double kMostUnseen = 0.05;  // of the log's time
constexpr const char* kHowToFit =
    "Take the backup or dump while the log is being written, and from the same database";

std::string commonest_flaw(const ReplayOutcome& outcome) {
  return std::ranges::max_element(outcome.failures, {}, [](const auto& one) { return one.second; })
      ->first;
}

ReplayOutcome outcome_of(const Recording& recording, const Played& played) {
  ReplayOutcome outcome = played.outcome;
  for (const Recording::Transaction& one : recording.transactions)
    outcome.recorded += one.statements.size();
  outcome.left_out = recording.left_out;
  outcome.notes = recording.notes;
  const Played::Part& transactions = played.transactions;
  if (ratio(transactions.bad, transactions.all) > kMostFailed) {
    outcome.invalid = fmt::format(
        "the log does not fit the store. {} of {} failed, most with: {}. {}",
        format_number(static_cast<double>(transactions.bad)),
        format_count(transactions.all, "transaction"), commonest_flaw(outcome), kHowToFit);
  }
  return outcome;
}

void set_aside(const Played& played, std::uint64_t flawed, Operation& operation) {
  flawed = std::min(flawed, operation.failed);
  operation.failed -= flawed;
  operation.scheduled -= flawed;
  for (const FailureKind kind : played.flaws) operation.errors.erase(kind);
  if (!operation.errors.empty()) return;
  operation.first_error.clear();
  operation.wasted_ms = 0;
  operation.retries = 0;
}

// As `other`, no rule takes them for the store's deadlocks or timeouts.
void set_aside(const Played& played, SentStatement& statement) {
  for (const FailureKind kind : played.flaws) {
    if (auto node = statement.errors.extract(kind))
      statement.errors[FailureKind::other] += node.mapped();
  }
}

// The account weighs a class that never succeeded by its time in the log, where the log has that.
std::string about_unseen_time(const Played& played, const Measured& measured) {
  double all_ms = 0;
  double unseen_ms = 0;
  for (const SentStatement& one : measured.statements) {
    if (!one.logged) continue;
    const std::uint64_t tries = one.latency_ms.count() + one.failed_ms.count();
    const double unseen = !one.latency_ms.empty()
                              ? ratio(count_of(one.errors, FailureKind::other), tries)
                          : one.logged->mean_ms ? 0
                                                : 1;
    all_ms += time_in_log(*one.logged);
    unseen_ms += time_in_log(*one.logged) * unseen;
  }
  if (ratio(unseen_ms, all_ms) <= kMostUnseen) return "";
  return fmt::format(
      "{} of the log's work did not run in the replay{}.", format_share(ratio(unseen_ms, all_ms)),
      played.outcome.failures.empty() ? "" : ", most for: " + commonest_flaw(played.outcome));
}

std::string about_fit(const Played& played) {
  if (!played.lacking.empty()) return "The log does not fit the store: " + played.lacking + ".";
  const auto mostly_miss = [](const Played::Part& part, std::uint64_t fewest, double most) {
    return part.all >= fewest && ratio(part.bad, part.all) > most;
  };
  // A read may well be asking whether there is such a row.
  const bool changes_miss = mostly_miss(played.changes, 10, 0.5);
  if (!changes_miss && !mostly_miss(played.lookups, 20, 0.9)) return "";
  const Played::Part& part = changes_miss ? played.changes : played.lookups;
  return fmt::format("The log may not fit the store: {} of its {} by key found no row. {}.",
                     format_share(ratio(part.bad, part.all)),
                     changes_miss ? "updates and deletes" : "lookups", kHowToFit);
}

std::string about_logged_failures(const Recording& recording) {
  const auto timed_out = recording.left_out.find(Recording::kTimedOut);
  const std::uint64_t count =
      recording.conflicts + (timed_out == recording.left_out.end() ? 0 : timed_out->second);
  if (count == 0) return "";
  return fmt::format(
      "The log has {} that timed out or lost a conflict, which a replay leaves out. headroom "
      "digest explains such failures.",
      format_count(count, "statement"));
}

}  // namespace

std::string without_values(const std::string& message) {
  const bool is_of_column = message.starts_with("column ") && message.ends_with(" does not exist");
  return is_of_column ? message : masked_message(message);
}

void hold_to_log(const PreparedReplay& replay, const Played& played, bool sets_flaws_aside,
                 Measured& measured) {
  const Recording& recording = replay.load.recording;
  measured.load.replay = outcome_of(recording, played);
  for (Operation& operation : measured.operations) {
    operation.first_error = without_values(operation.first_error);
    const std::size_t number =
        std::ranges::find(recording.operations, operation.name) - recording.operations.begin();
    if (number == recording.operations.size()) continue;  // a background script
    if (sets_flaws_aside)
      set_aside(played, played.flawed.contains(number) ? played.flawed.at(number) : 0, operation);
    operation.weight = std::max(1.0, ratio(replay.census.passes[number], operation.scheduled));
  }
  std::erase_if(measured.operations, [](const Operation& one) { return one.scheduled == 0; });
  for (SentStatement& statement : measured.statements) {
    if (sets_flaws_aside && statement.logged) set_aside(played, statement);
  }
  measured.doubts = {about_fit(played), about_unseen_time(played, measured),
                     about_logged_failures(recording)};
  if (const std::size_t count = replay.census.classes_left_out; count > 0) {
    measured.doubts.push_back(fmt::format("The log has {} more than a replay can follow.",
                                          format_count(count, "class", "classes")));
  }
  std::erase(measured.doubts, "");
}

}  // namespace headroom::loadgen
