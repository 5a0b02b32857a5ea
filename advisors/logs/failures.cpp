#include <algorithm>

#include <fmt/core.h>

#include "advisors/logs/forms.h"
#include "advisors/snippets.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "base/units.h"
#include "model/limits.h"
#include "sql/abridge.h"

namespace headroom::advisors::logs {
namespace {

using enum LogEvent;

constexpr std::uint64_t kSeveral = 3;
constexpr const char* kNoErrorNumbers =
    "this slow log names no failed statement. MySQL marks them only with log_slow_extra = ON";

std::string times(std::uint64_t count) { return count == 1 ? "once" : format_count(count, "time"); }

std::string last_time(const LoggedStatement& one) {
  return one.last_failure_at ? "It last failed at " + format_log_time(*one.last_failure_at) + "."
                             : "";
}

// PostgreSQL always logs its errors.
void note_if_blind(const Digest& digest, LogAdvice& advice) {
  const bool has_errors = !digest.errors.empty() || digest.has_events();
  if (!has_errors) advice.not_checked.push_back({.reason = kNoErrorNumbers});
}

// A fix for locks is one for the statement only where it mostly waits, or mostly fails.
void blame_if_held_up(const LoggedStatement& one, std::uint64_t failures, Finding& finding) {
  const double waiting = std::min(1.0, ratio(one.lock_ms.value_or(0), one.total_ms.value_or(0)));
  const double relief = std::max(waiting, ratio(failures, failures + one.calls));
  if (relief >= limits::kFixingShare) finding.statements.push_back({one.sql, relief});
}

Finding timeout_of(const Digest& digest, const LoggedStatement& one) {
  const std::uint64_t by_server = count_of(one.events, timeouts);
  const std::uint64_t by_client = count_of(one.events, cancellations);
  Finding finding{
      .severity = by_server > 0           ? Severity::critical
                  : by_client >= kSeveral ? Severity::warning
                                          : Severity::note,
      .actor = Actor::configuration,
      .subject = {About::statement, abridged(one.sql)},
      .summary = by_server > 0
                     ? fmt::format("{} timed out {}.", cited(one.sql), times(by_server))
                     : fmt::format("{} was cancelled by its client {}, as at a driver's timeout.",
                                   cited(one.sql), times(by_client)),
      .action = fmt::format("Give {} less to do at a time, or a longer limit.", cited(one.sql)),
      .evidence = {last_time(one), peak_of(digest, by_server > 0 ? timeouts : cancellations)},
      .caveats =
          {"A cancelled call shows only that the work needs more than the limit, not how much."},
      .statements = {{one.sql, 1}}};
  if (one.timed_out_after_ms) {
    finding.evidence.push_back("It was stopped after about " + format_ms(*one.timed_out_after_ms) +
                               ".");
  }
  if (count_of(one.events, lock_waits) > 0) {
    finding.evidence.emplace_back("It also waited for locks, which count towards its limit.");
  }
  // A slow log times the calls that failed, too.
  if (!one.max_ms || !digest.has_events()) return finding;
  finding.evidence.push_back(
      fmt::format("It succeeded {}, in {} at most.", times(one.calls), format_ms(*one.max_ms)));
  if (one.timed_out_after_ms) {
    constexpr double kMargin = 3;
    constexpr double kConnectMs = 10'000;
    const double limit = round_up(kMargin * std::max(*one.max_ms, *one.timed_out_after_ms));
    finding.snippets =
        timeout_snippets({kConnectMs, limit, round_down(limit / 2)}, digest.dialect());
  }
  return finding;
}

Finding contention_of(const Digest& digest, const LoggedStatement& one) {
  constexpr std::uint64_t kMany = 10;
  const std::uint64_t waits = count_of(one.events, lock_waits);
  const std::uint64_t failed =
      count_of(one.events, lock_timeouts) + count_of(one.events, serialization_failures);
  const double waited_ms = one.lock_ms.value_or(0);
  const bool is_costly =
      waited_ms >= limits::kWarningShare * digest.total_ms.value_or(0) && waited_ms >= 1000;
  Finding finding{
      .severity = failed > 0                    ? Severity::critical
                  : is_costly || waits >= kMany ? Severity::warning
                                                : Severity::note,
      .actor = Actor::authors,
      .subject = {About::statement, abridged(one.sql)},
      .summary = failed > 0
                     ? fmt::format("{} gave up {} because of other transactions.", cited(one.sql),
                                   times(failed))
                     : fmt::format("{} waited {} for locks.", cited(one.sql), format_ms(waited_ms)),
      .action =
          fmt::format("Shorten the transactions that hold up {}, and take the contended lock last.",
                      cited(one.sql)),
      .evidence = {last_time(one), peak_of(digest, lock_waits)}};
  blame_if_held_up(one, failed, finding);
  if (waits > 0) {
    finding.evidence.push_back(fmt::format("The log has {} of it, of {} in all.",
                                           format_count(waits, "long wait"), format_ms(waited_ms)));
  }
  if (one.blocked_by) {
    finding.evidence.push_back("The holder's last logged statement was " + cited(*one.blocked_by) +
                               ".");
  }
  if (digest.has_events()) {
    finding.caveats = {"Only waits longer than deadlock_timeout are logged."};
  }
  return finding;
}

}  // namespace

void timeout(const Digest& digest, LogAdvice& advice) {
  note_if_blind(digest, advice);
  const auto stops = [](const LoggedStatement& one) {
    return static_cast<double>(kSeveral * count_of(one.events, timeouts) +
                               count_of(one.events, cancellations));
  };
  for (const LoggedStatement* one : worst_by(digest, stops)) {
    advice.findings.push_back(timeout_of(digest, *one));
  }
  if (const std::uint64_t count = count_of(digest.events, timeouts);
      count > 0 && advice.findings.empty()) {
    advice.findings.push_back(
        {.severity = Severity::critical,
         .actor = Actor::configuration,
         .summary = format_count(count, "statement") + " timed out.",
         .action = "Set log_min_error_statement = error, to learn which statements time out.",
         .evidence = {peak_of(digest, timeouts)}});
  }
}

void retry_storm(const Digest& digest, LogAdvice& advice) {
  note_if_blind(digest, advice);
  const auto storminess = [](const LoggedStatement& one) {
    // A deadlock is fixed by lock order, whatever the retry policy.
    const std::uint64_t resent = count_of(one.events, resends);
    const bool storms =
        one.most_failures_in_a_row >= kSeveral && count_of(one.events, deadlocks) < resent;
    return storms ? static_cast<double>(resent) : 0;
  };
  for (const LoggedStatement* one : worst_by(digest, storminess)) {
    advice.findings.push_back(
        {.severity = Severity::critical,
         .actor = Actor::authors,
         .subject = {About::statement, abridged(one->sql)},
         .summary =
             fmt::format("{} was resent {}, and failed up to {} in a row.", cited(one->sql),
                         times(count_of(one->events, resends)), times(one->most_failures_in_a_row)),
         .action = fmt::format("Stop resending {} after three tries, and set its job aside so that "
                               "others get through.",
                               cited(one->sql)),
         .evidence = {last_time(*one), peak_of(digest, resends)},
         .caveats = {std::string("Backing off does not fix work that always outlasts its limit") +
                     (digest.traced
                          ? "."
                          : ", and each cancelled write leaves its rows behind as dead ones.")},
         .statements = {{one->sql, 1}}});
  }
}

void deadlock(const Digest& digest, LogAdvice& advice) {
  constexpr std::size_t kMost = 5;
  note_if_blind(digest, advice);
  for (const LoggedDeadlock& one : digest.deadlocks) {
    const std::string place = one.table.empty() ? "" : " on " + one.table;
    Finding finding{
        .severity = Severity::critical,
        .actor = Actor::authors,
        .subject = {About::table, one.table},
        .summary = fmt::format("Transactions deadlocked{} {}.", place, times(one.count)),
        .action = fmt::format(
            "Have every transaction take its locks{} in one order, such as by key.", place),
        .evidence = {peak_of(digest, deadlocks)},
        .caveats = {"Retries hide a deadlock, but it still stalls both sides and throws one side's "
                    "work away."}};
    for (const std::string& sql : one.statements) {
      if (finding.subject.name.empty()) finding.subject = {About::statement, abridged(sql)};
      finding.snippets.push_back({"A statement in the deadlock", sql});
      const auto logged = std::ranges::find(digest.statements, sql, &LoggedStatement::sql);
      if (logged != digest.statements.end() &&
          std::ranges::count(finding.statements, sql, &Blamed::sql) == 0) {
        blame_if_held_up(*logged, count_of(logged->events, deadlocks), finding);
      }
    }
    advice.findings.push_back(std::move(finding));
    if (advice.findings.size() == kMost) return;
  }
}

void lock_contention(const Digest& digest, LogAdvice& advice) {
  const auto harm = [](const LoggedStatement& one) {
    constexpr double kFailureMs = 10'000;
    const auto failed =
        count_of(one.events, lock_timeouts) + count_of(one.events, serialization_failures);
    const double waited_ms = one.lock_ms.value_or(0);
    const bool has_waited = count_of(one.events, lock_waits) > 0 || waited_ms >= 1000;
    return kFailureMs * static_cast<double>(failed) + (has_waited ? waited_ms : 0);
  };
  for (const LoggedStatement* one : worst_by(digest, harm)) {
    advice.findings.push_back(contention_of(digest, *one));
  }
  if (const std::uint64_t count = count_of(digest.events, lock_timeouts);
      count > 0 && advice.findings.empty()) {
    advice.findings.push_back(
        {.severity = Severity::critical,
         .actor = Actor::authors,
         .summary = format_count(count, "statement") + " gave up waiting for a lock.",
         .action = "Run `headroom inspect` while it lasts, to see who holds the locks.",
         .evidence = {peak_of(digest, lock_timeouts)}});
  }
  if (!digest.lock_ms) {
    advice.not_checked.push_back(
        {.reason = "the log has no lock waits. They are logged only with log_lock_waits = on"});
  }
}

void key_exhaustion(const Digest& digest, LogAdvice& advice) {
  for (const LoggedError& error : digest.errors) {
    if (!error.message.starts_with("nextval: reached maximum")) continue;
    const std::size_t open = error.message.find('"') + 1;
    const std::string sequence = error.message.substr(open, error.message.find('"', open) - open);
    advice.findings.push_back(
        {.severity = Severity::critical,
         .subject = {About::column, sequence},
         .summary = fmt::format("The sequence {} has run out, and {} failed.", sequence,
                                format_count(error.count, "statement")),
         .action =
             fmt::format("Widen {} and the columns that hold its values to bigint.", sequence),
         .caveats = {"Changing a column's type rewrites its table under an exclusive lock."}});
  }
}

}  // namespace headroom::advisors::logs
