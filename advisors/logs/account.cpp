#include "advisors/logs/account.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/account/account.h"
#include "advisors/account/costly_statement.h"
#include "advisors/failed_tries.h"
#include "advisors/logs/forms.h"
#include "advisors/wording.h"
#include "base/units.h"
#include "model/commands/digest.h"
#include "model/limits.h"
#include "sql/abridge.h"
#include "sql/kinds.h"

// A log has times, and seldom work. Only a statement that is too quick to have done much can be
// called efficient on its time alone, and only one that is slow, call after call, costly.
namespace headroom::advisors::logs {
namespace {

constexpr double kQuickMs = 0.75;  // too short to read a few thousand rows
constexpr double kSlowMs = 20;     // in the median; a busy server slows a quick statement less
constexpr double kLongestFlushMs = 50;

struct Judged {
  Assessment assessment = Assessment::unjudged;
  std::string reason;  // follows the statement's name
};

bool is_plain_insert(Tokens tokens) {
  return token_at(tokens, 0).is("insert") &&
         std::ranges::none_of(tokens, [](const Token& token) { return token.is("select"); });
}

class LogAssessor {
 public:
  explicit LogAssessor(const Digest& digest) : digest_(digest), dialect_(digest.dialect()) {
    for (const LoggedStatement& one : digest.statements) {
      const std::vector<Token> tokens = scan(one.sql, dialect_);
      // These do next to nothing but wait for their commit to be flushed, if they commit.
      if (token_at(tokens, 0).is_any({"commit", "end"}) || is_plain_insert(tokens))
        flush_ms_ = std::max(flush_ms_, std::min(one.p50_ms.value_or(0), kSlowMs / 2));
    }
  }

  Judged judge(const LoggedStatement& one) const {
    if (one.timed_calls == 0 || !one.total_ms) return {.reason = "was logged without a duration"};
    if (one.sql == kOtherStatements) return {.reason = "stands for too many classes to tell apart"};
    const std::vector<Token> tokens = scan(one.sql, dialect_);
    const double mean = *one.mean_ms();
    const double median = one.p50_ms.value_or(mean);
    if (is_sleep(tokens)) return {Assessment::efficient, "only sleeps"};
    if (2 * one.lock_ms.value_or(0) > *one.total_ms) return {.reason = "mostly waits for locks"};
    if (std::optional<Judged> judged = by_reads(one, tokens)) return *judged;
    if (is_control(tokens)) {
      if (mean > kLongestFlushMs) return {.reason = "waits " + format_ms(mean) + " a call"};
      return {Assessment::efficient, "does no work of its own on the store"};
    }
    if (one.rows_examined > 0) {
      if (std::optional<Judged> judged = by_rows(one, tokens)) return *judged;
    }
    // A few slow calls among quick ones may be of other parameters, or may have waited.
    constexpr double kSkew = 4;
    const double quick = kQuickMs + (is_write(tokens) ? 1.5 * flush_ms_ : 0);
    if (median <= quick && mean <= kSkew * quick)
      return {Assessment::efficient, "is too quick to do much work"};
    const std::string takes = "takes " + format_ms(mean) + " a call";
    if (!is_query(tokens)) return {.reason = takes + ", and is no query"};
    if (adds_up(tokens) && is_rare(one))
      return {.reason = takes + " to add up rows, and a log cannot tell whether it needs them all"};
    const bool is_slow = mean >= limits::kSlowCallMs || (median >= kSlowMs && one.timed_calls >= 3);
    if (is_slow && one.logical_reads) {
      return {Assessment::costly, fmt::format("{} to read {} pages", takes,
                                              format_number(ratio(*one.logical_reads, one.calls)))};
    }
    if (is_slow) return {Assessment::costly, takes};
    return {.reason = takes + ", and a log cannot tell whether that is in proportion"};
  }

 private:
  bool is_rare(const LoggedStatement& one) const {
    constexpr double kRareCalls = 0.01;
    return ratio(one.calls, digest_.calls) <= kRareCalls;
  }

  // A slow log counts the rows.
  std::optional<Judged> by_rows(const LoggedStatement& one, Tokens tokens) const {
    constexpr double kFreeRows = 1000;
    constexpr double kRowSlack = 10;
    constexpr double kMsForARow = 0.01;
    const double examined = ratio(*one.rows_examined, one.calls);
    const double rows = ratio(one.rows.value_or(0), one.calls);
    const std::string words = rows_examined_by(one);
    if (examined > kFreeRows + kRowSlack * rows) {
      if (!one.rows || (adds_up(tokens) && is_rare(one))) return std::nullopt;
      return Judged{Assessment::costly, words};
    }
    if (*one.mean_ms() > kSlowMs + kMsForARow * examined) return std::nullopt;
    return Judged{Assessment::efficient, words};
  }

  // A trace counts pages. Few of them do not clear a slow call, which may have waited.
  std::optional<Judged> by_reads(const LoggedStatement& one, Tokens tokens) const {
    constexpr double kFreeReads = 1000;
    constexpr double kReadsForARow = 20;
    if (!one.logical_reads || !one.rows || (adds_up(tokens) && is_rare(one))) return std::nullopt;
    const double reads = ratio(*one.logical_reads, one.calls);
    const double rows = ratio(*one.rows, one.calls);
    const bool is_much = reads > kFreeReads + kReadsForARow * rows;
    const bool was_cut_off = count_of(one.events, LogEvent::timeouts) > 0;
    if (was_cut_off || (!is_much && *one.mean_ms() > kSlowMs)) return std::nullopt;
    return Judged{is_much ? Assessment::costly : Assessment::efficient,
                  fmt::format("reads {} pages a call, to return or change {} rows",
                              format_number(reads), format_number(rows))};
  }

  const Digest& digest_;
  Dialect dialect_;
  double flush_ms_ = 0;
};

Finding slow_finding(const LoggedStatement& one, const std::string& reason, const Digest& digest) {
  Finding finding{
      .rule = std::string(kCostlyStatement.id),
      .severity = severity_at(one.entry.time_share),
      .subject = {About::statement, abridged(one.sql)},
      .summary = fmt::format("{} {}, and {} of the logged time.", cited(one.sql), reason,
                             format_share(one.entry.time_share)),
      .evidence =
          {fmt::format("Its {} took {} in all, and the slowest {}.",
                       format_count(one.timed_calls, "call"), format_ms(*one.total_ms),
                       format_ms(one.max_ms.value_or(0))),
           digest.traced
               ? "Nothing was tried. `headroom inspect` looks for a fix."
               : "Nothing was tried. `headroom inspect` counts what it reads and returns, and "
                 "`headroom tune --replay` shows its plan and tries a fix."},
      .statements = {{one.sql, 1}},
      .basis = "the server's log"};
  if (one.plan) finding.snippets.push_back({"Its slowest plan", *one.plan});
  return finding;
}

// Each is under a warning's share.
Finding slow_together(const std::vector<const LoggedStatement*>& slow) {
  Finding finding{.rule = std::string(kCostlyStatement.id),
                  .subject = {About::load, "small statements"},
                  .basis = "the server's log"};
  double share = 0;
  for (const LoggedStatement* one : slow) {
    share += one->entry.time_share;
    finding.statements.push_back({one->sql, 1});
  }
  finding.severity = severity_at(share);
  finding.summary = fmt::format(
      "{} smaller statements are slow, and together take {} of the logged time. The largest is {}.",
      slow.size(), format_share(share), cited(slow.front()->sql));
  return finding;
}

std::vector<std::string> doubts_about_log(const Digest& digest) {
  constexpr double kMuchSkipped = 0.1;
  std::vector<std::string> doubts;
  if (digest.calls == 0 || digest.total_ms.value_or(0) <= 0) {
    doubts.emplace_back(
        digest.traced
            ? "No call was timed. `headroom digest --script` prints a session that times them."
            : "The log has no durations. Set log_min_duration_statement to rank statements by "
              "time.");
  } else if (digest.fastest_ms > kQuickMs) {
    doubts.push_back(fmt::format(
        "The log has no statement under {}, so it may leave out the quick ones, which can add up.",
        format_ms(*digest.fastest_ms)));
  }
  if (digest.traced && digest.traced->lost_events > 0) {
    doubts.push_back(fmt::format("The server dropped {} from the trace.",
                                 format_count(digest.traced->lost_events, "event")));
  }
  if (digest.traced) std::ranges::copy(digest.traced->doubts, std::back_inserter(doubts));
  if (digest.traced && !digest.traced->shows_timeouts)
    doubts.emplace_back("The trace does not say how calls ended, so it could not show a timeout.");
  const auto is_damaged = [](const LogFile& file) { return file.damage.has_value(); };
  if (std::ranges::any_of(digest.files, is_damaged) ||
      ratio(digest.skipped_lines(), digest.lines()) > kMuchSkipped) {
    doubts.emplace_back("Part of the log could not be read.");
  }
  return doubts;
}

const Finding* finding_about(const LoggedStatement& one, const std::vector<Finding>& findings) {
  const auto found = std::ranges::find_if(findings, [&](const Finding& finding) {
    return finding.severity != Severity::note &&
           std::ranges::count(finding.statements, one.sql, &Blamed::sql) > 0;
  });
  return found == findings.end() ? nullptr : &*found;
}

void rank_by_time(Report& report) {
  const std::vector<LoggedStatement>& statements = report.digest->statements;
  for (Finding& finding : report.findings) {
    for (const Blamed& blamed : finding.statements) {
      const auto one = std::ranges::find(statements, blamed.sql, &LoggedStatement::sql);
      if (one == statements.end()) continue;
      finding.saved_share = finding.saved_share.value_or(0) + blamed.relief * one->entry.time_share;
    }
  }
  std::ranges::stable_sort(report.findings, {}, [](const Finding& finding) {
    return std::pair(finding.severity, -finding.saved_share.value_or(0));
  });
}

}  // namespace

void add_account(Report& report) {
  Digest& digest = *report.digest;
  const LogAssessor assessor(digest);
  Account account{.doubts = doubts_about_log(digest)};
  std::vector<Finding> findings;
  std::vector<const LoggedStatement*> small;
  std::string unjudged;
  for (LoggedStatement& one : digest.statements) {
    Judged judged = assessor.judge(one);
    if (judged.assessment != Assessment::efficient && finding_about(one, report.findings))
      judged.assessment = Assessment::fixable;
    one.entry = {judged.assessment, "It " + judged.reason + ".",
                 ratio(one.total_ms.value_or(0), digest.total_ms.value_or(0)), one.entry.sender};
    account.add(one.entry);
    if (judged.assessment == Assessment::unjudged && unjudged.empty() && one.entry.time_share > 0)
      unjudged = cited(one.sql) + " " + judged.reason;
    if (judged.assessment != Assessment::costly) continue;
    if (one.entry.time_share >= limits::kWarningShare) {
      findings.push_back(slow_finding(one, judged.reason, digest));
    } else {
      small.push_back(&one);
    }
  }
  if (small.size() > 1) findings.push_back(slow_together(small));
  std::ranges::move(findings, std::back_inserter(report.findings));
  rank_by_time(report);
  conclude(account, report, unjudged);
  report.account = std::move(account);
}

}  // namespace headroom::advisors::logs
