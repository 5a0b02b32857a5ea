#include <algorithm>

#include <fmt/core.h>

#include "advisors/connections/distance.h"
#include "advisors/failed_tries.h"
#include "advisors/live/forms.h"
#include "advisors/rules.h"
#include "advisors/snippets.h"
#include "advisors/timeouts/job_size.h"
#include "advisors/usage.h"
#include "advisors/wording.h"
#include "base/units.h"
#include "model/accesses.h"
#include "model/limits.h"

// One call for each item pays a round trip and a commit each; one call for all of them outgrows
// any timeout.
namespace headroom::advisors {
namespace {

constexpr const char* kBatchQuestion = "Would one call for N tasks help, and which N?";

bool is_sent_by(const Statement& statement, const Operation& operation) {
  return !statement.nested && std::ranges::count(statement.operations, operation.name) > 0;
}

bool outgrew_limit(const Run& run, const Statement& statement) {
  return count_of(statement.errors, FailureKind::timeout) > 0 && !waits_for_others(run, statement);
}

const Statement* oversized_statement(const Run& run, const Operation& operation) {
  const auto found = std::ranges::find_if(run.statements, [&](const Statement& statement) {
    return is_sent_by(statement, operation) && outgrew_limit(run, statement);
  });
  return found == run.statements.end() ? nullptr : &*found;
}

std::string size_words(const Batch& batch) {
  if (batch.size == 0) return "all its items in one call";
  return format_count(batch.size, "item") + " a call";
}

Option resize(const Operation& operation, std::int64_t size) {
  return {.action = fmt::format("Have {} handle {} a call ({} = {}).", operation.name,
                                format_count(size, "item"), operation.batch->setting, size),
          .change = {SetBatchSize{operation.name, size}},
          .x = static_cast<double>(size)};
}

// Sizes whose calls should take a small part of the limit.
std::vector<double> smaller_sizes(const Run& run, const Statement& statement, double items) {
  constexpr double kPartOfLimit = 0.1;
  constexpr double kLargest = 10'000;
  const double budget_ms = kPartOfLimit * limit_ms_of(run, statement);
  const UntimedTry* patient = untimed_try_of(run, statement);
  const double most = std::min(kLargest, items / 2);
  if (patient && patient->longest_ms) {
    return {round_down(std::min(most, items * ratio(budget_ms, *patient->longest_ms)))};
  }
  const std::optional<SizeLaw> law = size_law_of(run, statement);
  const double guess = std::min({most, items / 10, law ? law->rows_within(budget_ms) : most});
  if (guess < 10) return {round_down(guess)};
  return {round_down(guess), round_down(guess / 10)};
}

Proposal split(const Run& run, const Operation& operation, const Statement& statement) {
  const double items = items_in_largest_call(*operation.batch);
  const FailedTries failed = failed_tries_of(operation, FailureKind::timeout);
  Proposal proposal{
      .finding = {.actor = Actor::authors,
                  .subject = {About::operation, operation.name},
                  .question = kBatchQuestion,
                  .summary = fmt::format("{} handles up to {} items in one call, which outlasts "
                                         "its timeout of {}.",
                                         operation.name, format_number(items),
                                         format_ms(limit_ms_of(run, statement))),
                  .evidence = {fmt::format("{} of {} timed out, wasting {}.",
                                           format_count(failed.tries, "try", "tries"),
                                           cited(statement.sql), format_ms(failed.wasted_ms))},
                  .caveats = {"Each batch commits by itself, so the scheduler must be able to "
                              "resume work that is half done."}}};
  weigh_failures(run, failed, proposal);
  for (const double size : smaller_sizes(run, statement, items)) {
    proposal.options.push_back(resize(operation, static_cast<std::int64_t>(size)));
  }
  return proposal;
}

Proposal gather(const Run& run, const Operation& operation, std::int64_t size) {
  const Batch& batch = *operation.batch;
  const double calls = calls_for_largest(batch, batch.size);
  const double fewer_calls = calls_for_largest(batch, size);
  Proposal proposal{
      .finding = {
          .actor = Actor::authors,
          .subject = {About::operation, operation.name},
          .question = kBatchQuestion,
          .summary = fmt::format("{} sends {}, so its largest job takes {} calls in a row; at {} "
                                 "a call it would take {}.",
                                 operation.name, size_words(batch), format_number(calls), size,
                                 format_number(fewer_calls)),
          .evidence = {fmt::format(
              "A call takes {}, of which connecting, round trips and the commit are {}; batching "
              "would save that job at least {}.",
              format_ms(operation.service_ms.mean()), format_ms(overhead_ms(run, operation)),
              format_ms((calls - fewer_calls) * overhead_ms(run, operation)))}}};
  const UserWait* wait = missed_wait(run);
  // Latency, not service time: each call of the sequence may queue for a connection too.
  const double sequence_ms =
      calls * std::max(operation.latency_ms.mean(), operation.service_ms.mean());
  if (wait && !operation.background &&
      sequence_ms >= limits::kWarningShare * wait->ms.quantile(0.95)) {
    proposal.finding.severity = Severity::warning;
    proposal.finding.evidence.push_back(objective_sentence(*wait));
    proposal.aim = {.metric = Metric::user_wait, .user_wait = wait->name};
    proposal.options = {resize(operation, size)};
    proposal.load_share = 1;
    proposal.summary_if_refuted =
        fmt::format("Batches of {} in {} do not shorten {}.", size, operation.name, wait->name);
  }
  return proposal;
}

// A larger batch whose calls stay well inside the statement timeout.
std::optional<std::int64_t> safe_larger_batch(const Run& run, const Operation& operation) {
  constexpr double kPartOfLimit = 0.25;
  const Batch& batch = *operation.batch;
  const std::optional<std::int64_t> size = larger_batch(batch);
  const double limit_ms = run.client.statement_timeout_ms.value_or(0);
  const double item_ms =
      ratio(operation.service_ms.mean() - overhead_ms(run, operation), batch.size);
  if (!size || limit_ms <= 0 || item_ms <= 0) return size;
  const auto safe = static_cast<std::int64_t>(
      round_down(std::min(static_cast<double>(*size), kPartOfLimit * limit_ms / item_ms)));
  return safe >= 4 * batch.size ? std::optional(safe) : std::nullopt;
}

Proposal batch_size_of(const Run& run, const Operation& operation) {
  const Batch& batch = *operation.batch;
  const Statement* oversized = oversized_statement(run, operation);
  if (oversized && items_in_largest_call(batch) > 1) return split(run, operation, *oversized);
  if (const auto size = safe_larger_batch(run, operation)) return gather(run, operation, *size);
  Finding answer{.actor = Actor::authors,
                 .subject = {About::operation, operation.name},
                 .question = kBatchQuestion,
                 .summary = fmt::format("{} handles {}, and a larger N would {}: its largest job "
                                        "had {}, and its slowest call took {}.",
                                        operation.name, size_words(batch),
                                        larger_batch(batch) ? "risk the timeout" : "save little",
                                        format_count(batch.largest, "item"),
                                        format_ms(operation.service_ms.max()))};
  if (batch.size == 0) {
    answer.caveats = {
        "A call without a bound grows with the job, and some job will outlast any "
        "timeout; a bound of 1,000 to 10,000 items costs little."};
  }
  return {.finding = std::move(answer)};
}

// A script's statement that outlasts its limit.
std::optional<Proposal> split_by_hand(const Run& run, const Operation& operation) {
  const Statement* statement = oversized_statement(run, operation);
  if (!statement || !statement->shape) return std::nullopt;
  const std::vector<Access>& accesses = statement->shape->accesses;
  const Access* write = first_write(*statement->shape);
  const bool is_opaque = accesses.empty() && !statement->shape->functions.empty();
  const bool is_bulk = statement->calls == 0 || size_law_of(run, *statement);
  if (!is_bulk || (!write && !is_opaque)) return std::nullopt;

  Proposal proposal{
      .finding = {.actor = Actor::authors,
                  .subject = {About::operation, operation.name},
                  .question = kBatchQuestion,
                  .summary = fmt::format("{} does all its work in one statement, so each timeout "
                                         "undoes all of it and the next try has as much to do.",
                                         operation.name),
                  .action = "Handle a bounded number of rows in each statement, commit, and "
                            "repeat until none is left.",
                  .evidence = {fmt::format(
                      "{} timed out {} at {}.", cited(statement->sql),
                      format_count(count_of(statement->errors, FailureKind::timeout), "time"),
                      format_ms(limit_ms_of(run, *statement)))}}};
  weigh_failures(run, failed_tries_of(operation, FailureKind::timeout), proposal);
  if (is_opaque) {
    proposal.finding.severity = Severity::note;
    proposal.finding.caveats = {"This holds if the function that it calls writes many rows."};
  } else if (const Table* table = run.catalog.find_table(write->table);
             table && write->write == Write::remove) {
    proposal.finding.snippets = {batched_delete(run, *table)};
  }
  return proposal;
}

// A script that repeats one small statement.
std::optional<Finding> row_by_row(const Run& run, const Operation& operation) {
  constexpr double kManyCalls = 10;
  for (const Statement& statement : run.statements) {
    if (!is_sent_by(statement, operation) || statement.operations.size() > 1) continue;
    const double calls = ratio(statement.calls, operation.ok);
    if (calls < kManyCalls || rows_per_call(statement) > 1) continue;
    return Finding{
        .actor = Actor::authors,
        .subject = {About::operation, operation.name},
        .question = kBatchQuestion,
        .summary = fmt::format("{} sends {} {} times, a row at a time; one call for all of them "
                               "would save at least {} here, and more over a network.",
                               operation.name, cited(statement.sql), format_number(calls),
                               format_ms((calls - 1) * round_trip_ms(run)))};
  }
  return std::nullopt;
}

Advice batching(const Run& run) {
  Advice advice;
  for (const Operation& operation : run.operations) {
    if (operation.batch) {
      if (operation.scheduled > 0) advice.proposals.push_back(batch_size_of(run, operation));
    } else if (auto oversized = split_by_hand(run, operation)) {
      advice.proposals.push_back(std::move(*oversized));
    } else if (auto chatty = row_by_row(run, operation)) {
      advice.proposals.push_back({.finding = std::move(*chatty)});
    }
  }
  return advice;
}

}  // namespace

const Rule kBatching{.id = "batching",
                     .needs = {Evidence::statements},
                     .in_run = batching,
                     .in_watch = live::batching,
                     .ruled_out = "No transaction sends its rows one at a time.",
                     .fix = Rule::Fix::ends_failures};

}  // namespace headroom::advisors
