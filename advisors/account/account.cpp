#include "advisors/account/account.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "advisors/account/costly_statement.h"
#include "advisors/account/doubts.h"
#include "advisors/account/proportion.h"
#include "advisors/wording.h"
#include "base/units.h"
#include "model/limits.h"

namespace headroom::advisors {
namespace {

using Kind = Proportion::Kind;

constexpr const char* kStoppedEarly = "The command stopped before it had seen the whole load.";

bool asks_for_action(const Finding& finding) {
  return finding.severity != Severity::note || finding.is_handed_over();
}

bool offers_a_fix(const Finding& finding, Predictions predictions) {
  if (finding.status == Status::verified) return true;
  return finding.status == Status::predicted &&
         (asks_for_action(finding) || predictions == Predictions::stand);
}

// The findings that have a fix for each statement, by its SQL.
class Fixes {
 public:
  Fixes(std::vector<Finding>& findings, Predictions predictions) {
    for (Finding& finding : findings) {
      if (!offers_a_fix(finding, predictions)) continue;
      for (const Blamed& blamed : finding.statements)
        by_sql_.emplace(blamed.sql, Fix{&finding, blamed.relief});
      if (!asks_for_action(finding)) continue;
      ends_waiting_ |= rule_of(finding).fix == Rule::Fix::ends_waits;
      ends_failing_ |= ends_waiting_ || rule_of(finding).fix == Rule::Fix::ends_failures;
    }
  }

  // The finding that saves most of the statement's time, where all together save half.
  Finding* fix_for(const Statement& statement) const {
    Fix best;
    double left = 1;
    for (auto [at, end] = by_sql_.equal_range(statement.sql); at != end; ++at) {
      const Fix& fix = at->second;
      // Guesses do not add up: each may be wrong.
      left = fix.finding->status == Status::verified ? left * (1 - fix.relief)
                                                     : std::min(left, 1 - fix.relief);
      if (std::pair(fix.relief >= limits::kFixingShare && asks_for_action(*fix.finding),
                    fix.relief) >
          std::pair(best.relief >= limits::kFixingShare && asks_for_action(*best.finding),
                    best.relief)) {
        best = fix;
      }
    }
    return left <= 1 - limits::kFixingShare ? best.finding : nullptr;
  }

  bool helps(const Statement& statement) const {
    const auto [first, end] = by_sql_.equal_range(statement.sql);
    return std::any_of(first, end, [](const auto& entry) {
      return asks_for_action(*entry.second.finding) && entry.second.relief >= limits::kLeastGain;
    });
  }

  bool ends_waiting() const { return ends_waiting_; }
  bool ends_failing() const { return ends_failing_; }

 private:
  struct Fix {
    Finding* finding = nullptr;
    double relief = 0;
  };

  std::multimap<std::string, Fix> by_sql_;
  bool ends_waiting_ = false;
  bool ends_failing_ = false;
};

Assessment assess(const Statement& statement, const Proportion& proportion, const Fixes& fixes) {
  if (!statement.unlike_production.empty()) return Assessment::unjudged;
  switch (proportion.kind) {
    case Kind::fair:
      return fixes.helps(statement) ? Assessment::fixable : Assessment::efficient;
    case Kind::excessive:
      return fixes.fix_for(statement) ? Assessment::fixable : Assessment::costly;
    case Kind::waiting:
      return fixes.ends_waiting() ? Assessment::fixable : Assessment::unjudged;
    case Kind::failing:
      return fixes.ends_failing() || fixes.helps(statement) ? Assessment::fixable
                                                            : Assessment::costly;
    case Kind::unknown:
      break;
  }
  return fixes.helps(statement) ? Assessment::fixable : Assessment::unjudged;
}

// A fix that was only a note stands for a real fault once its statements, with their like, are a
// large enough part of the load.
void raise_fixes(const Run& run, const std::vector<Proportion>& proportions, const Fixes& fixes) {
  constexpr std::uint64_t kFewestCalls = 3;
  std::vector<Finding*> to_raise;
  double share = 0;
  for (std::size_t at = 0; at < proportions.size(); ++at) {
    const Statement& statement = run.statements[at];
    const Proportion& proportion = proportions[at];
    Finding* fix = proportion.kind == Kind::excessive ? fixes.fix_for(statement) : nullptr;
    if (!fix || asks_for_action(*fix) || fix->status != Status::predicted) continue;
    if (statement.calls < kFewestCalls && proportion.effort.ms < limits::kSlowCallMs) continue;
    to_raise.push_back(fix);
    share += proportion.time_share;
  }
  if (share < limits::kWarningShare) return;
  for (Finding* fix : to_raise) fix->severity = Severity::warning;
}

std::vector<Unfixed> unfixed_in(const Run& run, const std::vector<Proportion>& proportions) {
  std::map<std::size_t, const Statement*> callers;
  for (std::size_t at = 0; at < proportions.size(); ++at) {
    if (proportions[at].inner) callers.emplace(*proportions[at].inner, &run.statements[at]);
  }
  std::vector<Unfixed> unfixed;
  for (std::size_t at = 0; at < proportions.size(); ++at) {
    const Statement& statement = run.statements[at];
    if (statement.entry.assessment != Assessment::costly || proportions[at].inner) continue;
    unfixed.push_back({&statement, &proportions[at], callers[at]});
  }
  return unfixed;
}

std::string largest_unjudged(const Run& run, const std::vector<Proportion>& proportions) {
  std::string words;
  double most = -1;
  for (std::size_t at = 0; at < proportions.size(); ++at) {
    const Statement& statement = run.statements[at];
    if (statement.nested || statement.entry.assessment != Assessment::unjudged ||
        statement.entry.time_share <= most) {
      continue;
    }
    most = statement.entry.time_share;
    words = fmt::format("{} {}", cited(statement), proportions[at].reason);
  }
  return words;
}

}  // namespace

void add_account(Report& report, Predictions predictions, std::vector<std::string> doubts) {
  Run& run = *report.run;
  const std::vector<Proportion> proportions = proportions_of(run);
  const Fixes fixes(report.findings, predictions);
  raise_fixes(run, proportions, fixes);

  Account account{.doubts = doubts_about(run)};
  std::ranges::move(doubts, std::back_inserter(account.doubts));
  for (std::size_t at = 0; at < proportions.size(); ++at) {
    Statement& statement = run.statements[at];
    const Proportion& proportion = proportions[at];
    Assessment assessment = assess(statement, proportion, fixes);
    if (proportion.inner && assessment == Assessment::costly) {
      assessment = assess(run.statements[*proportion.inner], proportions[*proportion.inner], fixes);
    }
    statement.entry = {assessment, "It " + proportion.reason + ".", proportion.time_share,
                       statement.entry.sender};
    if (!statement.nested) account.add(statement.entry);
  }
  std::ranges::move(costly_statements(unfixed_in(run, proportions), report.findings, run),
                    std::back_inserter(report.findings));
  for (Finding& finding : report.findings) {
    if (!finding.statements.empty()) finding.saved_share = saved_share(finding, run);
  }
  conclude(account, report, largest_unjudged(run, proportions));
  report.account = std::move(account);
}

void leave_open(Report& report) {
  Account& account = report.account ? *report.account : report.account.emplace();
  if (account.outcome == Account::Outcome::healthy) account.outcome = Account::Outcome::unsure;
  account.doubts.emplace_back(kStoppedEarly);
}

double saved_share(const Finding& finding, const Run& run) {
  double own_ms = 0;
  double nested_ms = 0;  // may be a part of `own_ms`
  for (const Blamed& blamed : finding.statements) {
    const Statement* statement = run.find_statement(blamed.sql);
    if (statement)
      (statement->nested ? nested_ms : own_ms) += blamed.relief * statement->total_ms();
  }
  return std::min(1.0, ratio(std::max(own_ms, nested_ms), run.total_ms()));
}

void conclude(Account& account, const Report& report, const std::string& unjudged) {
  const auto is_fault = [](const Finding& finding) { return asks_for_action(finding); };
  const bool breaks_promise =
      !std::ranges::all_of(report.thresholds, &ThresholdResult::passed) ||
      (report.run && (report.run->violations() > 0 ||
                      std::ranges::any_of(report.run->user_waits, &UserWait::misses_objective)));
  const double unjudged_share = 1 - account.judged_share();
  if (report.partial) account.doubts.emplace_back(kStoppedEarly);
  if (unjudged_share > 1 - limits::kHealthyShare && !unjudged.empty()) {
    account.doubts.push_back(
        fmt::format("{} of the time could not be judged. The largest part: {}.",
                    format_share(unjudged_share), unjudged));
  }
  if (breaks_promise || std::ranges::any_of(report.findings, is_fault)) {
    account.outcome = Account::Outcome::faults;
    return;
  }
  if (report.run) std::ranges::move(troubles_in(*report.run), std::back_inserter(account.doubts));
  if (account.doubts.empty() && account.efficient_share < limits::kHealthyShare) {
    account.doubts.push_back(
        fmt::format("Only {} of the time is known to go to efficient statements, and {} is needed.",
                    format_share(account.efficient_share), format_share(limits::kHealthyShare)));
  }
  account.outcome = account.doubts.empty() ? Account::Outcome::healthy : Account::Outcome::unsure;
}

}  // namespace headroom::advisors
