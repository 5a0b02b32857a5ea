#include <algorithm>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/live/forms.h"
#include "advisors/snippets.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "base/units.h"
#include "model/accesses.h"
#include "sql/abridge.h"

// The server counts no statement that fails, so timeouts show only where we saw them happen.
namespace headroom::advisors::live {
namespace {

constexpr const char* kQuestion = "Which timeout should be set, and where?";
constexpr double kMargin = 3;
constexpr double kBlindMargin = 10;  // over a time that is only a lower bound
constexpr double kLeastMs = 5000;

std::vector<Snippet> snippets_for(const Run& run, double statement_ms) {
  const double connect_ms = kBlindMargin * (run.connection ? run.connection->connect_ms : 0);
  return timeout_snippets({.connect_ms = round_up(std::max(kLeastMs, connect_ms)),
                           .statement_ms = statement_ms,
                           .lock_ms = round_down(statement_ms / 2)},
                          run.server.dialect);
}

double mean_finished_ms(const Statement& statement) {
  return ratio(statement.work.server_ms, statement.calls);
}

Proposal cut_off(const Run& run, const Statement& statement) {
  const bool waited = count_of(statement.errors, FailureKind::lock_timeout) > 0;
  const double advised = round_up(std::max(kLeastMs, kBlindMargin * statement.failed_ms.max()));
  Finding finding{
      .severity = Severity::critical,
      .actor = Actor::configuration,
      .subject = {About::statement, abridged(statement.sql)},
      .summary = fmt::format("{} is cut off after about {} on every try{}.", cited(statement.sql),
                             format_ms(statement.failed_ms.max()),
                             waited ? ", while it waits for a lock" : ""),
      .action =
          waited
              ? "Fix the wait; a longer limit would only end the errors."
              : fmt::format(
                    "Give it a statement timeout of {}, or have it take fewer rows in each call.",
                    format_ms(advised)),
      .evidence = {fmt::format(
          "We saw {} end. The server counted none as a success, and {} rollbacks in all.",
          format_count(total_of(statement.errors), "call"),
          format_number(run.live->counts.rollbacks.value_or(0)))},
      .caveats = {
          "It never finished, so the value is a guess: `headroom tune` measures it on a copy.",
          "Another error that always comes at the same point would look alike. The server's log "
          "tells."}};
  if (!waited) finding.snippets = snippets_for(run, advised);
  return {.finding = std::move(finding),
          .aim = {.metric = Metric::failures, .statements = {statement.sql}},
          .load_share = 1};
}

std::optional<Proposal> still_running(const Run& run) {
  constexpr double kLongMs = 5000;
  constexpr double kTooLongMs = 60'000;
  const std::optional<Culprit>& slow = run.live->longest_running;
  if (!slow || slow->statement_ms < kLongMs || slow->sql.empty()) return std::nullopt;
  const auto statement = std::ranges::find(run.statements, slow->sql, &Statement::sql);
  const bool is_write = statement != run.statements.end() && writes(statement->shape);
  Finding finding{.subject = {About::session, name_of(*slow)},
                  .summary = fmt::format("{} has been running for {}, in {}.", cited(slow->sql),
                                         format_ms(slow->statement_ms), name_of(*slow)),
                  .snippets = ending(*slow)};
  if (is_write && slow->statement_ms >= kTooLongMs) {
    finding.severity = Severity::warning;
    finding.action = "Let it finish, and split such work into batches from now on.";
    finding.caveats = {"If its client gives up and sends it again, it will never finish."};
  }
  return Proposal{.finding = std::move(finding)};
}

std::optional<Proposal> limit_answer(const Run& run) {
  const auto slowest = std::ranges::max_element(run.statements, {}, &Statement::longest_ms);
  if (slowest == run.statements.end() || !slowest->longest_ms) return std::nullopt;
  const double limit = run.client.statement_timeout_ms.value_or(0);
  const double advised = round_up(std::max(kLeastMs, kMargin * *slowest->longest_ms));
  const auto heaviest = std::ranges::max_element(run.statements, {}, mean_finished_ms);
  Finding finding{
      .actor = Actor::configuration,
      .subject = {About::setting, "statement timeout"},
      .question = kQuestion,
      .evidence = {fmt::format("The slowest call known, of {}, took {}.", cited(slowest->sql),
                               format_ms(*slowest->longest_ms))},
      .caveats = {"Only statements that ran during the watch count. A purge, a migration or a "
                  "very large job may need much longer."}};
  if (limit >= kMargin * *slowest->longest_ms && limit > 0) {
    finding.summary =
        fmt::format("Keep the statement timeout of {}: no call came near it.", format_ms(limit));
    return Proposal{.finding = std::move(finding)};
  }
  finding.snippets = snippets_for(run, advised);
  finding.summary =
      fmt::format("A statement timeout of {} would be safe for what was seen.", format_ms(advised));
  if (limit > 0 && mean_finished_ms(*heaviest) >= limit / 2 &&
      mean_finished_ms(*heaviest) <= limit) {
    finding.severity = Severity::warning;
    finding.summary =
        fmt::format("{} takes {} on average, of the {} that the statement timeout allows.",
                    cited(heaviest->sql), format_ms(mean_finished_ms(*heaviest)), format_ms(limit));
    finding.action = fmt::format("Set the statement timeout to {}.", format_ms(advised));
  }
  return Proposal{.finding = std::move(finding),
                  .aim = {.metric = Metric::failures, .statements = {heaviest->sql}},
                  .relief = 0};
}

}  // namespace

Advice timeout(const Run& run) {
  Advice advice{
      .not_checked = {{.reason = "The server counts no timeouts, and rare ones escape a watch. Its "
                                 "log has them: run `headroom digest` on that."}}};
  for (const Statement& statement : run.statements) {
    if (timeouts_in(statement.errors) > 0) advice.proposals.push_back(cut_off(run, statement));
  }
  if (auto answer = advice.proposals.empty() ? limit_answer(run) : std::nullopt) {
    advice.proposals.push_back(std::move(*answer));
  }
  if (auto slow = still_running(run)) advice.proposals.push_back(std::move(*slow));
  return advice;
}

Advice retry_storm(const Run& run) {
  constexpr std::uint64_t kLeastTries = 3;
  constexpr double kLeastRollbacks = 20;
  constexpr double kManyRollbacks = 0.25;  // of all transactions
  Advice advice;
  for (const Statement& statement : run.statements) {
    if (timeouts_in(statement.errors) < kLeastTries) continue;
    advice.proposals.push_back(
        {.finding =
             {.severity = Severity::warning,
              .actor = Actor::authors,
              .subject = {About::statement, abridged(statement.sql)},
              .summary =
                  fmt::format("{} failed and was sent again {}, wasting {}.", cited(statement.sql),
                              format_count(timeouts_in(statement.errors), "time"),
                              format_ms(statement.failed_ms.sum())),
              .action =
                  "Stop after three tries, and set the work aside so that the rest gets through."},
         .aim = {.metric = Metric::failures, .statements = {statement.sql}}});
  }
  const StoreCounts& counts = run.live->counts;
  if (!counts.rollbacks || !counts.commits) {
    advice.not_checked.push_back({.reason = "The server showed no count of rollbacks."});
    return advice;
  }
  const double share = ratio(*counts.rollbacks, *counts.rollbacks + *counts.commits);
  if (!advice.proposals.empty() || *counts.rollbacks < kLeastRollbacks || share < kManyRollbacks)
    return advice;
  return only(
      {.actor = Actor::authors,
       .subject = {About::load, "rollbacks"},
       .summary = fmt::format("{} of the transactions in {} were rolled back.", format_share(share),
                              period_of(run)),
       .action = "Look in the server's log for errors that repeat: `headroom digest` ranks them.",
       .caveats = {"Some pools end every transaction that only read with a rollback, which does no "
                   "harm."}});
}

}  // namespace headroom::advisors::live
