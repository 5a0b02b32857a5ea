#include <algorithm>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/live/forms.h"
#include "advisors/logs/forms.h"
#include "advisors/rules.h"
#include "advisors/snippets.h"
#include "advisors/usage.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "base/units.h"

namespace headroom::advisors {
namespace {

// The tables whose rows the operations lock, by themselves or through functions and triggers.
std::vector<const Table*> tables_locked_by(const Run& run,
                                           const std::vector<std::string>& operations) {
  std::vector<const Table*> tables;
  for (const Table& table : run.catalog.tables) {
    const auto locks_table = [&](const Statement& statement) {
      return std::ranges::find_first_of(statement.operations, operations) !=
                 statement.operations.end() &&
             has_access(run, statement, table, takes_row_locks);
    };
    if (std::ranges::any_of(run.statements, locks_table)) tables.push_back(&table);
  }
  return tables;
}

Advice deadlock(const Run& run) {
  const FailedTries victims = failed_tries_of(run, FailureKind::deadlock);
  if (victims.tries == 0) return {};
  Finding finding{
      // A deadlock is a defect however rare, and whether or not a retry hides it.
      .severity = victims.fatal ? Severity::critical : Severity::warning,
      .actor = Actor::authors,
      .subject = {About::operation, joined(victims.operations)},
      .summary = fmt::format("Transactions take the same locks in different orders: {} ended {}.",
                             format_count(victims.tries, "deadlock"), joined(victims.operations)),
      .action =
          "Take locks in one order everywhere: tables in a fixed sequence, and the rows of "
          "each by key, before writing any.",
      .evidence = {fmt::format("The victims' tries wasted {}.", format_ms(victims.wasted_ms))},
      .caveats = {"Retrying hides a deadlock and does not fix it: each one still stalls both "
                  "sides until the server notices, and throws one side's work away."}};
  for (const Statement& statement : run.statements) {
    if (const std::uint64_t count = count_of(statement.errors, FailureKind::deadlock); count > 0) {
      finding.evidence.push_back(
          fmt::format("{} was the victim {}.", cited(statement.sql), format_count(count, "time")));
    }
  }
  std::vector<std::string> names;
  for (const Table* table : tables_locked_by(run, victims.operations)) {
    names.push_back(table->name.label());
    if (auto snippet = ordered_locking(run, *table)) finding.snippets.push_back(*snippet);
  }
  if (!names.empty()) {
    finding.evidence.push_back(fmt::format("The victims lock rows of {}.", joined(names)));
  }
  return {.proposals = {{.finding = std::move(finding), .load_share = 1}}};
}

}  // namespace

const Rule kDeadlock{
    .id = "deadlock",
    .needs = {Evidence::writes},
    .exemption = [](const Traits& engine) -> std::string_view {
      return engine.row_locks ? ""
                              : "has one lock for the whole store, so none are taken out of order";
    },
    .in_run = deadlock,
    .in_watch = live::deadlock,
    .in_log = logs::deadlock,
    .log_order = 4,
    .ruled_out = "The server has counted no deadlock.",
    .causes = {{{&kLockContention, &kRetryStorm}, Cause::Test::always}},
    .fix = Rule::Fix::ends_waits};

}  // namespace headroom::advisors
