#include <algorithm>

#include <fmt/core.h>

#include "advisors/indexes/facts.h"
#include "advisors/indexes/lookup.h"
#include "advisors/mariadb/forms.h"
#include "advisors/rules.h"
#include "advisors/timing.h"
#include "advisors/wording.h"
#include "base/units.h"
#include "model/limits.h"
#include "model/server/live.h"
#include "model/server/server_facts.h"

// Above READ COMMITTED, InnoDB locks the gaps between the rows that a statement passes, so that no
// row can appear there. A poll that reaches the end of its queue locks the place of the next job.
namespace headroom::advisors::mariadb {
namespace {

constexpr std::uint64_t kLeastSamples = 3;
constexpr double kLeastWaits = 30;  // fewer cannot show a gain

struct Poll {
  const Statement* statement = nullptr;
  const Access* access = nullptr;
};

// A locking read of a range, as opposed to one row by its key.
std::vector<Poll> polls_in(const Run& run) {
  std::vector<Poll> polls;
  for (const Statement& statement : run.statements) {
    if (!statement.shape || statement.calls == 0) continue;
    for (const Access& access : statement.shape->accesses) {
      const Table* table = run.catalog.find_table(access.table);
      if (table && access.locks_rows && access.limited &&
          (access.filters.empty() || !indexes::lookups_of(access, *table, run.catalog).empty())) {
        polls.push_back({&statement, &access});
      }
    }
  }
  return polls;
}

// Some call found no row, or fewer than another did. Samples do not tell.
bool reaches_the_end(const Statement& poll, const Run& run) {
  if (!poll.by_size.empty()) return poll.by_size.size() > 1 || poll.by_size.front().rows == 0;
  return !(run.live && run.live->statements_sampled) &&
         poll.work.rows < static_cast<double>(poll.calls);
}

std::vector<const Blocking*> gap_waits(const Run& run) {
  std::vector<const Blocking*> waits;
  for (const Blocking& blocking : run.activity.blockings) {
    if (blocking.lock == "gap") waits.push_back(&blocking);
  }
  return waits;
}

void propose_for(const Poll& poll, const Run& run, Finding& finding) {
  const Statement& statement = *poll.statement;
  const std::string table = poll.access->table.label();
  finding.subject = {About::table, "gap locks on " + table};
  finding.summary = fmt::format(
      "{} locks the gap at the end of its queue {}, so an insert into {} waits until it commits.",
      cited(statement),
      reaches_the_end(statement, run) ? "when it finds too few rows"
                                      : "if it ever finds too few rows",
      table);
  finding.evidence.push_back(fmt::format(
      "{} ran {}; rows per call: {}.", cited(statement.sql), format_count(statement.calls, "time"),
      format_number(ratio(statement.work.rows, statement.calls))));
  if (const auto& plan = statement.plan; plan && plan->rows_locked > plan->rows) {
    finding.evidence.push_back(
        fmt::format("One call returned {} and held {}.",
                    format_count(static_cast<std::uint64_t>(plan->rows), "row"),
                    format_count(static_cast<std::uint64_t>(*plan->rows_locked), "row lock")));
  }
  if (reaches_the_end(statement, run)) finding.severity = Severity::warning;
}

std::optional<Proposal> gap_locks(const Run& run) {
  const std::vector<const Blocking*> waits = gap_waits(run);
  std::uint64_t samples = 0;
  for (const Blocking* wait : waits) samples += wait->samples;
  std::vector<Poll> polls = setting_of(run, "transaction_isolation").starts_with("READ-")
                                ? std::vector<Poll>()
                                : polls_in(run);
  if (polls.empty() && samples < kLeastSamples) return std::nullopt;

  Proposal proposal{
      .finding =
          {.actor = Actor::configuration,
           .subject = {About::load, "gap locks"},
           .summary = "Inserts wait for locks on the gaps between rows.",
           .action = "Have the scheduler's sessions use READ COMMITTED, under which InnoDB locks "
                     "no gaps.",
           .caveats = {"SKIP LOCKED does not avoid a gap lock, and neither does another index.",
                       "A transaction then sees what others commit meanwhile, so it must lock what "
                       "it relies "
                       "on. A binary log must be in ROW or MIXED format."},
           .snippets = {{"On each connection, or as the client library's isolation setting",
                         "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;"}}},
      .aim = {.metric = Metric::lock_waits},
      .load_share = ratio(samples, busy_samples(run.activity))};
  Finding& finding = proposal.finding;
  std::ranges::stable_partition(
      polls, [&](const Poll& poll) { return reaches_the_end(*poll.statement, run); });
  if (!polls.empty()) propose_for(polls.front(), run, finding);
  if (run.live && waits.empty()) {
    finding.caveats.emplace_back(
        "This goes by the server's default isolation level, which a client may override.");
  }
  for (const Blocking* wait : waits) {
    finding.evidence.push_back(fmt::format("{} waited for a gap in {}.", cited(wait->waiter_sql),
                                           format_count(wait->samples, "sample")));
  }
  if (samples >= kLeastSamples && proposal.load_share >= limits::kWarningShare)
    finding.severity = Severity::warning;
  if (samples >= kLeastSamples && run.activity.lock_waits >= kLeastWaits &&
      proposal.load_share >= limits::kWarningShare) {
    finding.evidence.push_back(fmt::format("The server counted {} waits for row locks.",
                                           format_number(*run.activity.lock_waits)));
    proposal.options = {{finding.action, {ReadCommitted{}}}};
  }
  if (finding.severity == Severity::note) finding.action.clear();
  return proposal;
}

}  // namespace

Advice lock_contention(const Run& run) {
  Advice advice = kLockContention.in_run(run);
  std::optional<Proposal> gaps = gap_locks(run);
  if (!gaps) return advice;
  // Where most waits are for gaps, the usual rule would blame the rows.
  const std::vector<Blocking>& blockings = run.activity.blockings;
  if (!blockings.empty() && blockings.front().lock == "gap") {
    for (const Proposal& usual : advice.proposals) {
      gaps->finding.severity = std::min(gaps->finding.severity, usual.finding.severity);
    }
    advice.proposals.clear();
  }
  advice.proposals.push_back(std::move(*gaps));
  return advice;
}

}  // namespace headroom::advisors::mariadb
