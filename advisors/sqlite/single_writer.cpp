#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/sqlite/forms.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "base/units.h"
#include "model/limits.h"
#include "model/server/sqlite_facts.h"

namespace headroom::advisors::sqlite {
namespace {

namespace facts = headroom::sqlite;

constexpr std::uint64_t kLeastLooks = 10;
constexpr double kLeastWaiting = 0.5;  // sessions, on average: fewer are chance meetings
constexpr double kMostlyHeld = 0.7;    // beyond this, any burst makes a queue

double commits_per_second(const Run& run) {
  std::uint64_t commits = 0;
  for (const Operation& operation : run.operations) commits += operation.commits;
  return ratio(commits, run.load.seconds);
}

std::string fix_for(const Activity& activity) {
  const Blocking worst = activity.blockings.empty() ? Blocking{} : activity.blockings.front();
  if (worst.lock == facts::kAwaitsReaders)
    return "Commits wait for readers: switch to a write-ahead log, or keep reads short.";
  if (worst.holder_idle && 2 * worst.samples > samples_of(activity, WaitKind::lock))
    return "The writer waits for its client: do that work outside the transaction.";
  return "Write through one connection, and put many changes in each transaction.";
}

void add_evidence(const Run& run, double held, Finding& finding) {
  const double commits = commits_per_second(run);
  if (commits > 0 && held >= limits::kWarningShare) {
    finding.evidence.push_back(fmt::format(
        "The load made {} commits a second; at this cost the lock has room for about {}.",
        format_number(commits), format_number(commits / held)));
  }
  if (run.activity.blockings.empty()) return;
  const Blocking& worst = run.activity.blockings.front();
  finding.evidence.push_back(
      fmt::format("{} waited for {} {} in {}.", cited(worst.waiter_sql),
                  worst.holder_idle ? "a transaction left idle after" : "a session running",
                  cited(worst.holder_sql), format_count(worst.samples, "sample")));
}

std::optional<Proposal> queuing(const Run& run) {
  const Activity& activity = run.activity;
  const FailedTries gave_up = failed_tries_of(run, FailureKind::lock_timeout);
  const double held = counter(run, facts::kWriterShare).value_or(0);
  const double waiting = ratio(samples_of(activity, WaitKind::lock), activity.looks);
  if (gave_up.tries == 0 && (activity.looks < kLeastLooks || held + waiting == 0))
    return std::nullopt;

  // One client that writes without pause holds the lock, and keeps nobody waiting.
  const bool hurts = run.live ? held >= kMostlyHeld : waiting >= kLeastWaiting;
  Proposal proposal{.finding = {.actor = Actor::authors,
                                .subject = {About::load, "single writer"},
                                .question = "How busy is SQLite's one writer?",
                                .summary = fmt::format("The write lock was held {} of the time",
                                                       format_share(held))}};
  Finding& finding = proposal.finding;
  finding.summary +=
      run.live ? "."
               : fmt::format(", and on average {} sessions queued for it.", format_number(waiting));
  add_evidence(run, held, finding);
  if (!hurts && gave_up.tries == 0) return proposal;
  finding.action = fix_for(activity);
  finding.caveats = {
      "More connections or more cores would only lengthen the queue. Beyond one "
      "writer, the store needs a database server."};
  if (gave_up.tries > 0) {
    weigh_failures(run, gave_up, proposal);
    finding.evidence.push_back(fmt::format("{} ended in \"database is locked\".",
                                           format_count(gave_up.tries, "try", "tries")));
  }
  if (hurts && finding.severity == Severity::note) finding.severity = Severity::warning;
  return proposal;
}

// SQLite does not wait where that could deadlock, whatever the busy timeout.
std::optional<Proposal> late_writers(const Run& run) {
  const FailedTries refused = failed_tries_of(run, FailureKind::serialization);
  if (refused.tries == 0) return std::nullopt;
  Proposal proposal{
      .finding = {.actor = Actor::authors,
                  .subject = {About::load, "deferred transactions"},
                  .summary = fmt::format(
                      "{} of {} read first, and were then refused the write lock "
                      "at once; no busy timeout helps with that.",
                      format_count(refused.tries, "try", "tries"), joined(refused.operations)),
                  .action = "Start every transaction that will write with BEGIN IMMEDIATE.",
                  .snippets = {{"In place of BEGIN", "BEGIN IMMEDIATE;"}}}};
  weigh_failures(run, refused, proposal);
  return proposal;
}

}  // namespace

Advice lock_contention(const Run& run) {
  Advice advice;
  for (const auto check : {queuing, late_writers}) {
    if (std::optional<Proposal> proposal = check(run))
      advice.proposals.push_back(std::move(*proposal));
  }
  if (run.activity.looks < kLeastLooks)
    advice.not_checked.push_back({.reason = "The write lock was not watched for long enough."});
  return advice;
}

}  // namespace headroom::advisors::sqlite
