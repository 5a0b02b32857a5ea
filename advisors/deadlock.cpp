#include <algorithm>

#include <fmt/core.h>

#include "advisors/live/forms.h"
#include "advisors/row_snippets.h"
#include "advisors/rules.h"
#include "advisors/stakes.h"
#include "advisors/usage.h"
#include "advisors/wording.h"
#include "model/text.h"
#include "model/units.h"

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

}  // namespace

Advice deadlock(const Run& run) {
  if (run.live) return live::deadlock(run);
  const Casualties victims = casualties_of(run, FailureKind::deadlock);
  if (victims.tries == 0) return {};
  Finding finding{
      // A deadlock is a defect however rare, and whether or not a retry hides it.
      .severity = victims.fatal ? Severity::critical : Severity::warning,
      .actor = Actor::authors,
      .subject = joined(victims.operations),
      .summary = fmt::format("Transactions take the same locks in different orders: {} ended {}.",
                             format_count(victims.tries, "deadlock"), joined(victims.operations)),
      .action =
          "Take locks in one order everywhere: tables in a fixed sequence, and the rows of "
          "each by key, before writing any.",
      .evidence = {fmt::format("The victims' tries wasted {}.", format_ms(victims.wasted_ms))},
      .caveats = {"Retrying hides a deadlock and does not cure it: each one still stalls both "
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
  return {.proposals = {{.finding = std::move(finding), .stake = 1}}};
}

}  // namespace headroom::advisors
