#include <algorithm>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/live/forms.h"
#include "advisors/logs/forms.h"
#include "advisors/mariadb/forms.h"
#include "advisors/routines.h"
#include "advisors/rules.h"
#include "advisors/sqlite/forms.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/usage.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "base/units.h"
#include "model/limits.h"
#include "sql/idiom.h"
#include "sql/shapes/shape.h"

namespace headroom::advisors {
namespace {

constexpr std::uint64_t kLeastSamples = 10;
constexpr double kLeastWaiting = 0.5;  // sessions, on average: fewer are chance meetings

struct Diagnosis {
  std::string subject;
  std::string cause;
  std::string action;
};

// Sessions also queue to lengthen a file, but that is the disk's doing.
std::uint64_t lock_samples(const Activity& activity) {
  std::uint64_t samples = 0;
  for (const Wait& wait : activity.waits) {
    if (wait.kind == WaitKind::lock && !wait.event.ends_with("extend")) samples += wait.samples;
  }
  return samples;
}

// The waiter, and the statements that triggers and functions run for the same operations.
Usage behind(const Run& run, const std::string& waiter_sql) {
  const auto waiter = std::ranges::find(run.statements, waiter_sql, &Statement::sql);
  return usage_where(run, [&](const Statement& statement) {
    if (waiter == run.statements.end() || &statement == &*waiter) return true;
    return statement.nested &&
           (statement.operations.empty() ||
            std::ranges::find_first_of(statement.operations, waiter->operations) !=
                statement.operations.end());
  });
}

bool any_access(const Run& run, const Usage& usage, const Table& table, const AccessTest& test) {
  return std::ranges::any_of(usage.statements, [&](const Statement* statement) {
    return has_access(run, *statement, table, test);
  });
}

// Of the tables whose rows the suspects lock, the one whose rows are each written most often.
const Table* contended_table(const Run& run, const Usage& suspects) {
  const auto heat = [](const Table& table) {
    return (table.activity.updates + table.activity.deletes) / std::max(1.0, table.after.rows);
  };
  const Table* hottest = nullptr;
  for (const Table& table : run.catalog.tables) {
    if (any_access(run, suspects, table, takes_row_locks) &&
        (!hottest || heat(table) > heat(*hottest))) {
      hottest = &table;
    }
  }
  return hottest;
}

bool claims_without_skipping(const Run& run, const Usage& suspects, const Table& table) {
  return std::ranges::any_of(suspects.statements, [&](const Statement* statement) {
    const auto takes_head = [](const Access& access) { return access.limited; };
    const std::string sql = lower_case(on_one_line(statement->sql));
    return has_access(run, *statement, table, takes_head) &&
           has_access(run, *statement, table, takes_row_locks) &&
           sql.find("skip locked") == std::string::npos &&
           sql.find("readpast") == std::string::npos;
  });
}

// The trigger or function that notifies for the most calls. Empty where none does.
std::string busiest_notifier(const Run& run) {
  std::string name;
  std::uint64_t most = 0;
  for (const Statement& statement : run.statements) {
    if (statement.calls <= most) continue;
    for (const Definition* function : routines_behind(statement, run.catalog)) {
      if (!shapes::notifies(*function)) continue;
      name = name_routine(function->name, run.catalog);
      most = statement.calls;
    }
  }
  return name;
}

Diagnosis diagnose(const Run& run, const Blocking& blocking) {
  if (blocking.lock == "relation") {
    return {"table lock", "a lock on a whole table",
            "Lock rows instead of the table, and give schema changes a short lock timeout."};
  }
  if (blocking.lock == "advisory") {
    return {"advisory lock", "an advisory lock",
            fmt::format("Take one lock per job or queue, or use {} and move on.",
                        idiom_of(run.server.dialect).try_lock)};
  }
  if (blocking.lock == "object") {
    if (const std::string notifier = busiest_notifier(run); !notifier.empty()) {
      return {"object lock",
              fmt::format("the one lock that NOTIFY takes to commit, because of {}", notifier),
              fmt::format("Take the NOTIFY out of {}. Have workers poll, or send one notification "
                          "for many rows, outside their transactions.",
                          notifier)};
    }
    return {"object lock",
            "a lock on a database object, such as the one that NOTIFY takes to commit",
            "If these transactions notify, send one notification for many, outside them."};
  }
  const Usage suspects = behind(run, blocking.waiter_sql);
  const Table* table = contended_table(run, suspects);
  if (!table) {
    return {"row locks", "the same rows", "Take the contended lock last, and commit at once."};
  }
  const std::string name = table->name.label();
  if (claims_without_skipping(run, suspects, *table)) {
    return {name, fmt::format("the first row of {}", name),
            fmt::format("Claim with {}, so that each worker takes a different row.",
                        idiom_of(run.server.dialect).skip_locked)};
  }
  constexpr double kHotRow = 10;  // updates for each row
  if (table->activity.updates >= kHotRow * std::max(1.0, table->after.rows)) {
    return {name, fmt::format("the same few rows of {}", name),
            "Spread each hot row over several and add them up when reading, or append changes "
            "and fold them in later; until then, write it last in its transaction."};
  }
  return {name, fmt::format("rows of {}", name),
          fmt::format("Keep the transactions that write {} short: fewer rows in each, and the "
                      "contended row last.",
                      name)};
}

std::vector<std::string> blocking_sentences(const Activity& activity) {
  constexpr std::size_t kShown = 3;
  std::vector<std::string> sentences;
  for (const Blocking& blocking : activity.blockings) {
    if (sentences.size() == kShown) break;
    // Not every engine remembers what an idle session ran last.
    const std::string holder =
        blocking.holder_sql.empty()
            ? (blocking.holder_idle ? "a transaction left idle" : "another session")
            : (blocking.holder_idle ? "a transaction left idle after " : "a session running ") +
                  cited(blocking.holder_sql);
    sentences.push_back(fmt::format("{} waited for {} in {}.", cited(blocking.waiter_sql), holder,
                                    format_count(blocking.samples, "sample")));
  }
  return sentences;
}

std::optional<Proposal> waiting(const Run& run) {
  const Activity& activity = run.activity;
  const std::uint64_t samples = lock_samples(activity);
  const double share = ratio(samples, busy_samples(activity));
  const FailedTries gave_up = failed_tries_of(run, FailureKind::lock_timeout);
  const bool is_seen = samples >= kLeastSamples && share >= limits::kWarningShare;
  if (!is_seen && gave_up.tries == 0) return std::nullopt;

  const Blocking worst = activity.blockings.empty() ? Blocking{} : activity.blockings.front();
  const Diagnosis diagnosis = diagnose(run, worst);
  const double sessions = ratio(samples, activity.looks);
  Proposal proposal{
      .finding = {
          .actor = Actor::authors,
          .subject = {About::load, diagnosis.subject},
          .summary = is_seen ? fmt::format("Sessions spend {} of their time queuing for {}.",
                                           format_share(share), diagnosis.cause)
                             : fmt::format("Sessions give up waiting for {}.", diagnosis.cause),
          .action = diagnosis.action,
          .evidence = blocking_sentences(activity),
          .caveats = {"More connections or a larger server would only lengthen the queue."}}};
  Finding& finding = proposal.finding;
  if (is_seen) {
    finding.evidence.push_back(
        fmt::format("On average {} sessions were waiting.", format_number(sessions)));
  }
  if (worst.holder_idle) {
    finding.action += " The holder waits for its client: do that work outside the transaction.";
  }
  if (gave_up.tries > 0) {
    weigh_failures(run, gave_up, proposal);
    finding.evidence.push_back(
        fmt::format("{} ended in a lock timeout.", format_count(gave_up.tries, "try", "tries")));
  }
  if (is_seen && sessions >= kLeastWaiting && finding.severity == Severity::note) {
    finding.severity = Severity::warning;
  }
  proposal.load_share = std::max(proposal.load_share, share);
  if (!worst.waiter_sql.empty()) proposal.aim.statements = {worst.waiter_sql};
  if (const Statement* waiter = run.find_statement(worst.waiter_sql); waiter && gave_up.tries == 0)
    proposal.relief = std::min(1.0, ratio(share * run.total_ms(), waiter->total_ms()));
  return proposal;
}

// At a strict isolation level, sessions that want the same rows fail instead of waiting.
std::optional<Proposal> conflicting(const Run& run) {
  const FailedTries conflicts = failed_tries_of(run, FailureKind::serialization);
  if (conflicts.tries == 0) return std::nullopt;
  Proposal proposal{
      .finding = {.actor = Actor::authors,
                  .subject = {About::load, "serialization failures"},
                  .summary = fmt::format("{} of {} failed because another transaction used the "
                                         "same rows.",
                                         format_count(conflicts.tries, "try", "tries"),
                                         joined(conflicts.operations)),
                  .action = "Where the logic allows, lock the rows at READ COMMITTED; otherwise "
                            "keep these transactions short, and retry them whole."}};
  weigh_failures(run, conflicts, proposal);
  return proposal;
}

Advice lock_contention(const Run& run) {
  Advice advice;
  if (auto queue = waiting(run)) advice.proposals.push_back(std::move(*queue));
  if (auto conflicts = conflicting(run)) advice.proposals.push_back(std::move(*conflicts));
  if (run.activity.looks == 0) {
    advice.not_checked.push_back({.reason = "The server's sessions were not sampled."});
  }
  return advice;
}

}  // namespace

const Rule kLockContention{
    .id = "lock-contention",
    .needs = {Evidence::sessions, Evidence::locks, Evidence::writes},
    .in_run = lock_contention,
    .also_in_watch = live::blocking_chains,
    .in_log = logs::lock_contention,
    .log_order = 7,
    .on_engines = {{Dialect::mariadb, mariadb::lock_contention},
                   {Dialect::mysql, mariadb::lock_contention},
                   {Dialect::sqlite, sqlite::lock_contention},
                   {Dialect::sqlserver, sqlserver::lock_contention}},
    .ruled_out = "Sessions hardly waited for each other's locks.",
    .causes = {{{&kLockContention, &kTimeout, &kConnectionPool}, Cause::Test::stalls}},
    .fix = Rule::Fix::ends_waits};

}  // namespace headroom::advisors
