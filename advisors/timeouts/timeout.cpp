#include <algorithm>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/live/forms.h"
#include "advisors/logs/forms.h"
#include "advisors/rules.h"
#include "advisors/snippets.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/timeouts/job_size.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "base/units.h"
#include "model/commands/recording.h"

// A try that timed out is only a lower bound, so the value comes from work that was let finish.
namespace headroom::advisors {
namespace {

constexpr const char* kTimeoutQuestion = "Which timeout should be set, and where?";
constexpr double kMargin = 3;            // over the longest call that was measured
constexpr double kBlindMargin = 10;      // over a time that is only a lower bound
constexpr double kLeastMs = 5000;        // a checkpoint or a cold cache can stall any statement
constexpr double kBearableMs = 600'000;  // for one transaction that others queue behind

double connect_ms(const Run& run) {
  return run.client.connect_delay_ms + (run.connection ? run.connection->connect_ms : 0);
}

// The limits to go with a statement timeout.
Timeouts timeouts_with(const Run& run, double statement_ms) {
  const double lock_ms = run.client.lock_timeout_ms.value_or(0);
  const bool lock_is_sound = lock_ms > 0 && lock_ms < statement_ms &&
                             failed_tries_of(run, FailureKind::lock_timeout).tries == 0;
  return {.connect_ms = round_up(std::max(kLeastMs, kBlindMargin * connect_ms(run))),
          .statement_ms = statement_ms,
          .lock_ms = lock_is_sound ? lock_ms : round_down(statement_ms / 2)};
}

// Here, or in the log that was replayed.
double longest_call_ms(const Statement& statement) {
  return std::max(statement.latency_ms.max(),
                  statement.logged ? statement.logged->max_ms.value_or(0) : 0);
}

// Why some call of the load may take longer than any that we know of; empty where none may.
std::string untimed_part(const Run& run) {
  if (run.load.replay && run.load.replay->left_out.contains(Recording::kTimedOut))
    return "the log has statements that timed out, and does not say how long they need";
  const auto untimed = std::ranges::find_if(run.statements, [](const Statement& statement) {
    return !statement.nested && statement.calls == 0 &&
           !(statement.logged && statement.logged->max_ms);
  });
  if (untimed != run.statements.end()) return cited(*untimed) + " never ran to its end";
  return run.load.replay || run.fidelity ? "a log can miss what runs seldom, such as a purge" : "";
}

// What the limit must be for the statement's longest call.
double needed_ms(const Run& run, const Statement& statement) {
  const double finished = kMargin * longest_call_ms(statement);
  if (count_of(statement.errors, FailureKind::timeout) == 0) return finished;
  const double limit = limit_ms_of(run, statement);
  const UntimedTry* patient = untimed_try_of(run, statement);
  if (patient && patient->longest_ms) {
    return std::max(finished, kMargin * std::max(limit, *patient->longest_ms));
  }
  const std::optional<SizeLaw> law = size_law_of(run, statement);
  const double projected = law ? kMargin * law->ms_for(largest_call(run, statement)) : 0;
  return std::max(
      {finished, projected, kBlindMargin * std::max(limit, patient ? patient->waited_ms : 0)});
}

// The statement that needs the longest limit, among those that timed out if any did.
const Statement* deciding_statement(const Run& run) {
  const auto rank = [&](const Statement& statement) {
    return std::pair(count_of(statement.errors, FailureKind::timeout) > 0,
                     needed_ms(run, statement));
  };
  const auto found = std::ranges::max_element(run.statements, {}, rank);
  return found == run.statements.end() || needed_ms(run, *found) <= 0 ? nullptr : &*found;
}

double advised_ms(const Run& run) {
  double ms = kLeastMs;
  for (const Statement& statement : run.statements) ms = std::max(ms, needed_ms(run, statement));
  return round_up(ms);
}

// The statement that would be the first to outgrow the limit.
void add_coverage(const Run& run, const Statement* deciding, double limit_ms, Finding& finding) {
  const Statement* sized = deciding;
  std::optional<SizeLaw> law = deciding ? size_law_of(run, *deciding) : std::nullopt;
  if (!law && finding.severity == Severity::note) {
    for (const Statement& statement : run.statements) {
      const std::optional<SizeLaw> other = size_law_of(run, statement);
      if (other && (!law || other->rows > law->rows)) {
        law = other;
        sized = &statement;
      }
    }
  }
  if (!law) return;
  const double rows = law->rows_within(limit_ms);
  finding.evidence.push_back(
      fmt::format("{} took {} for {} rows, so {} covers a job of about {} rows in one call.",
                  cited(sized->sql), format_ms(law->ms), format_number(law->rows),
                  format_ms(limit_ms), format_number(round_down(rows))));
  finding.caveats.emplace_back(
      "That size is projected from smaller calls. Larger jobs need batching.");
  Curve curve{.x_label = "rows in one call", .y_label = "longest call (ms)"};
  const UntimedTry* patient = untimed_try_of(run, *sized);
  for (const SizePoint& point :
       patient && !patient->by_size.empty() ? patient->by_size : sized->by_size) {
    curve.points.push_back({point.rows, point.ms});
  }
  std::ranges::sort(curve.points, {}, &Curve::Point::x);
  if (curve.points.size() > 1) finding.curve = std::move(curve);
}

void add_limits(const Run& run, double statement_ms, Finding& finding) {
  const Timeouts advised = timeouts_with(run, statement_ms);
  const auto now = [](std::optional<double> ms) {
    return ms.value_or(0) > 0 ? format_ms(*ms) : "not set";
  };
  const Client& client = run.client;
  finding.grids.push_back(
      {.title = "The three timeouts",
       .columns = {"Timeout", "Now", "Advised", "It ends"},
       .rows = {{"Connect", now(client.connect_timeout_ms), format_ms(advised.connect_ms),
                 "a wait for a server that is down or full"},
                {"Statement", now(client.statement_timeout_ms), format_ms(advised.statement_ms),
                 "work that runs away, and undoes it"},
                {"Lock", now(client.lock_timeout_ms), format_ms(advised.lock_ms),
                 "a wait behind another transaction"}}});
  finding.snippets = timeout_snippets(advised, run.server.dialect);
  finding.caveats.emplace_back(
      "Set the lock timeout only if the scheduler retries after one: to some it is fatal.");
  const double statement_now = client.statement_timeout_ms.value_or(0);
  if (statement_now > 0 && client.lock_timeout_ms.value_or(0) >= statement_now) {
    finding.evidence.emplace_back(
        "The lock timeout is not below the statement timeout, so it can never fire.");
  }
}

std::string untimed_sentence(const Run& run, const Statement& statement) {
  const UntimedTry* patient = untimed_try_of(run, statement);
  if (!patient) return "It was not measured without its limit, so the value is a guess.";
  if (patient->longest_ms) {
    return fmt::format("Allowed to finish, it took {}.", format_ms(*patient->longest_ms));
  }
  return fmt::format("Without a limit it had still not finished after {}, so the value is a guess.",
                     format_ms(patient->waited_ms));
}

Proposal raise_statement_limit(const Run& run, const FailedTries& failed) {
  const double ms = advised_ms(run);
  Proposal proposal{
      .finding = {.actor = Actor::configuration,
                  .subject = {About::setting, "statement timeout"},
                  .question = kTimeoutQuestion,
                  .summary = fmt::format(
                      "{} outlasts the statement timeout, which throws its work away each time{}.",
                      joined(failed.operations),
                      ms > kBearableMs ? "; it takes so long that it needs batching" : ""),
                  .evidence = {fmt::format("{} timed out, wasting {}.",
                                           format_count(failed.tries, "try", "tries"),
                                           format_ms(failed.wasted_ms))},
                  .caveats = {"A longer limit lets the work finish but makes it no faster: its "
                              "locks are held, and whatever queues behind it waits."}},
      .options = {{.action = fmt::format("Set the statement timeout to {}.", format_ms(ms)),
                   .change = {SetTimeout{SetTimeout::Kind::statement, ms}}}},
      .summary_if_refuted = fmt::format("A statement timeout of {} does not get {} through: it "
                                        "needs batching, or a cheaper statement.",
                                        format_ms(ms), joined(failed.operations))};
  weigh_failures(run, failed, proposal);
  Finding& finding = proposal.finding;
  const Statement* deciding = deciding_statement(run);
  if (deciding && count_of(deciding->errors, FailureKind::timeout) > 0) {
    finding.evidence.push_back(fmt::format("{} was cut off at {}. {}", cited(deciding->sql),
                                           format_ms(limit_ms_of(run, *deciding)),
                                           untimed_sentence(run, *deciding)));
    if (waits_for_others(run, *deciding)) {
      finding.evidence.emplace_back("It spent that time waiting for another statement's locks.");
    }
  }
  add_coverage(run, deciding, ms, finding);
  add_limits(run, ms, finding);
  return proposal;
}

Finding statement_limit_answer(const Run& run) {
  Finding finding{.actor = Actor::configuration,
                  .subject = {About::setting, "statement timeout"},
                  .question = kTimeoutQuestion};
  const Statement* slowest = deciding_statement(run);
  if (!slowest) {
    finding.summary = "No statement finished, so there is no time to base a timeout on.";
    return finding;
  }
  const double now = run.client.statement_timeout_ms.value_or(0);
  const bool is_enough = now >= needed_ms(run, *slowest);
  const double ms = is_enough ? now : advised_ms(run);
  const std::string longest =
      format_ms(longest_call_ms(*slowest)) +
      (longest_call_ms(*slowest) > slowest->latency_ms.max() ? " in the log" : "");
  if (const std::string untimed = untimed_part(run); !untimed.empty()) {
    finding.summary = fmt::format(
        "The slowest call took {}, so a statement timeout must be at least {}. The load may "
        "need more: {}.",
        longest, format_ms(advised_ms(run)), untimed);
    finding.evidence = {fmt::format("The slowest call was of {}.", cited(slowest->sql))};
    return finding;
  }
  if (is_enough) {
    finding.summary = fmt::format("Keep the statement timeout of {}: the slowest call took {}.",
                                  format_ms(now), longest);
  } else if (now > 0) {
    finding.summary = fmt::format(
        "Nothing timed out, but the slowest call took {} of the {} allowed; {} would be safe.",
        longest, format_ms(now), format_ms(ms));
  } else {
    finding.summary =
        fmt::format("A statement timeout of {} is safe for this load, whose slowest call took {}.",
                    format_ms(ms), longest);
  }
  finding.evidence = {fmt::format("The slowest call was of {}.", cited(slowest->sql))};
  finding.caveats = {"Migrations, dumps and maintenance need a longer limit of their own."};
  add_coverage(run, slowest, ms, finding);
  add_limits(run, ms, finding);
  return finding;
}

Proposal raise_wait_limit(const Run& run, const FailedTries& failed, SetTimeout change) {
  const bool is_lock = change.kind == SetTimeout::Kind::lock;
  const std::string_view name = is_lock ? "lock timeout" : "connect timeout";
  Proposal proposal{
      .finding = {.actor = Actor::configuration,
                  .subject = {About::setting, std::string(name)},
                  .question = kTimeoutQuestion,
                  .summary = fmt::format("{} of {} gave up at the {}.",
                                         format_count(failed.tries, "try", "tries"),
                                         joined(failed.operations), name),
                  .caveats = {is_lock ? "A longer timeout ends the errors, but not the contention."
                                      : "A pool that stays connected would not meet this limit."}},
      .options = {{.action = fmt::format("Set the {} to {}.", name, format_ms(change.ms)),
                   .change = {change}}}};
  weigh_failures(run, failed, proposal);
  return proposal;
}

Advice timeout(const Run& run) {
  Advice advice;
  if (const FailedTries cut = failed_tries_of(run, FailureKind::timeout); cut.tries > 0) {
    advice.proposals.push_back(raise_statement_limit(run, cut));
  } else {
    advice = only(statement_limit_answer(run));
  }
  const Timeouts advised = timeouts_with(run, advised_ms(run));
  const auto consider = [&](FailureKind failure, std::optional<double> now, SetTimeout change) {
    const FailedTries failed = failed_tries_of(run, failure);
    // Where the limit is already as long as we would advise, it is not the fault.
    if (failed.tries > 0 && now.value_or(0) < change.ms) {
      advice.proposals.push_back(raise_wait_limit(run, failed, change));
    }
  };
  consider(FailureKind::lock_timeout, run.client.lock_timeout_ms,
           {SetTimeout::Kind::lock, advised.lock_ms});
  consider(FailureKind::connect_timeout, run.client.connect_timeout_ms,
           {SetTimeout::Kind::connect, advised.connect_ms});
  return advice;
}

}  // namespace

const Rule kTimeout{
    .id = "timeout",
    .needs = {Evidence::sessions, Evidence::timeouts},
    .in_run = timeout,
    .in_watch = live::timeout,
    .in_log = logs::timeout,
    .log_order = 8,
    .on_engines = {{Dialect::sqlserver,
                    sqlserver::timeout,
                    {Evidence::timeouts},
                    "Query Store shows no statement that a client's timeout cut off."}},
    .causes = {{{&kRetryStorm}, Cause::Test::same_statement}},
    .fix = Rule::Fix::ends_failures};

}  // namespace headroom::advisors
