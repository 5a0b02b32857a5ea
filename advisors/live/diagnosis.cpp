#include "advisors/live/diagnosis.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "advisors/account/account.h"
#include "advisors/live/causes.h"
#include "advisors/live/forms.h"
#include "advisors/live/manual.h"
#include "advisors/timing.h"
#include "advisors/wording.h"
#include "model/units.h"

namespace headroom::advisors::live {
namespace {

using Outcome = Inspection::Outcome;

// What must have been seen, beyond the catalog and its counters, before silence means anything.
enum class Needs { nothing, statements, sessions };

struct Suspect {
  std::string_view rule;
  Needs needs;
  std::string_view acquittal;
};

constexpr std::array kSuspects{
    Suspect{"lock-contention", Needs::sessions, "Sessions hardly waited for each other's locks."},
    Suspect{"deadlock", Needs::nothing, "The server has counted no deadlock."},
    Suspect{"old-snapshot", Needs::sessions,
            "No long transaction keeps dead rows from being cleared."},
    Suspect{"missing-index", Needs::statements,
            "No statement reads far more than it needs for want of an index."},
    Suspect{"unindexed-foreign-key", Needs::statements,
            "No delete made the server search a table for a foreign key."},
    Suspect{"stale-statistics", Needs::statements,
            "No costly statement reads a table whose statistics lag."},
    Suspect{"invalid-index", Needs::nothing, "Every index is valid."},
    Suspect{"sparse-index", Needs::nothing, "No index of any size is mostly empty."},
    Suspect{"autovacuum", Needs::statements, "Dead rows are not piling up in front of any reader."},
    Suspect{"index-blocks-hot", Needs::statements, "No index that could go makes updates costly."},
    Suspect{"fill-factor", Needs::statements, "A lower fill factor would not help."},
    Suspect{"redundant-index", Needs::nothing, "No index repeats another."},
    Suspect{"unused-index", Needs::statements,
            "No table that is written keeps up an index that is never read."},
    Suspect{"connection-pool", Needs::nothing,
            "Clients keep their connections, and the server has more to give."},
    Suspect{"retry-storm", Needs::statements, "Few transactions are rolled back."},
    Suspect{"batching", Needs::statements, "No transaction sends its rows one at a time."},
    Suspect{"history-growth", Needs::statements, "No statement adds up all of a large table."},
    Suspect{"key-exhaustion", Needs::nothing, "No key from a sequence is near its limit."},
    Suspect{"server-settings", Needs::statements,
            "The cache, the log and the memory for sorts keep up."},
    Suspect{"file-placement", Needs::sessions,
            "Sessions do not wait for a slow disk under the log."},
};

// Where the server keeps a record of its own, these rest on that and not on what we saw.
constexpr std::array kOnRecord{
    Suspect{"timeout", Needs::nothing,
            "Query Store shows no statement that a client's timeout cut off."},
    Suspect{"missing-index", Needs::nothing,
            "The optimiser has wanted no index that would save much."},
    Suspect{"stale-statistics", Needs::nothing,
            "No table's statistics have been left to grow old."},
    Suspect{"fill-factor", Needs::nothing, "A lower fill factor would not help."},
    Suspect{"history-growth", Needs::nothing, "The store has room to grow."},
    Suspect{"server-settings", Needs::nothing, "No harmful option is on, and the cache keeps up."},
    Suspect{"file-placement", Needs::nothing, "No file of the store or of tempdb answers slowly."},
};

std::vector<Suspect> suspects_in(const Run& run) {
  std::vector<Suspect> suspects;
  if (run.server.record) suspects.assign(kOnRecord.begin(), kOnRecord.end());
  for (const Suspect& suspect : kSuspects) {
    if (std::ranges::count(suspects, suspect.rule, &Suspect::rule) == 0)
      suspects.push_back(suspect);
  }
  return suspects;
}

bool touched_tables(const Run& run) {
  return std::ranges::any_of(run.statements, [](const Statement& statement) {
    return statement.work.buffers > 0 || (statement.shape && !statement.shape->accesses.empty());
  });
}

// Empty where we saw enough.
std::string what_is_lacking(Needs needs, const Run& run) {
  const LiveFacts& facts = run.live->facts;
  if (needs == Needs::sessions && (!facts.sees_sessions || run.activity.looks == 0)) {
    return "The server's sessions could not be watched.";
  }
  if (needs != Needs::statements) return "";
  if (!facts.counts_statements) return "The server's counts of statements could not be read.";
  return touched_tables(run) ? ""
                             : "No statement used the store during the watch. Watch again while it "
                               "is slow, or for longer.";
}

bool names(const std::vector<NotChecked>& gaps, std::string_view rule) {
  return std::ranges::count(gaps, rule, &NotChecked::rule) > 0;
}

std::vector<NotChecked> gaps_of(const Run& run, const Advice& advice) {
  std::vector<NotChecked> gaps = run.not_checked;
  gaps.insert(gaps.end(), advice.not_checked.begin(), advice.not_checked.end());
  for (const Suspect& suspect : suspects_in(run)) {
    std::string lack = what_is_lacking(suspect.needs, run);
    if (!lack.empty() && !names(gaps, suspect.rule))
      gaps.push_back({std::string(suspect.rule), std::move(lack)});
  }
  return gaps;
}

bool is_only_an_answer(const Finding& finding) {
  return finding.severity == Severity::note && !finding.question.empty() && finding.action.empty();
}

std::vector<RuledOut> ruled_out_in(const Report& report) {
  std::vector<RuledOut> all;
  for (const Suspect& suspect : suspects_in(*report.run)) {
    const auto accuses = [&](const Finding& finding) {
      return finding.rule == suspect.rule && !is_only_an_answer(finding);
    };
    if (names(report.not_checked, suspect.rule) || std::ranges::any_of(report.findings, accuses))
      continue;
    all.push_back({std::string(suspect.rule), std::string(suspect.acquittal)});
  }
  return all;
}

std::string_view doing(WaitKind kind) {
  constexpr std::array words{"running",
                             "waiting for locks",
                             "reading or writing data",
                             "flushing the log",
                             "waiting for a replica",
                             "contending inside the server",
                             "waiting for their client",
                             "sleeping",
                             "waiting for something else"};
  return words.at(static_cast<std::size_t>(kind));
}

double mean_ms(const Statement& statement) {
  return statement.calls > 0 ? ratio(statement.work.server_ms, statement.calls)
                             : statement.longest_ms.value_or(0);
}

std::pair<Outcome, std::string> without_faults(const Run& run) {
  constexpr double kHardAtWork = 1;  // sessions, on average
  constexpr double kSlowMs = 500;
  const Live& live = *run.live;
  if (live.facts.single_look) {
    return {
        Outcome::unsure,
        "These counters show no fault. One look cannot tell what the server is waiting for now."};
  }
  if (!live.facts.sees_sessions || run.catalog.tables.empty()) {
    return {Outcome::unsure,
            run.catalog.tables.empty()
                ? "No table was found in this database, so it may not be the store."
                : "No fault was found, but this login sees too little to call the store healthy."};
  }
  const Activity& activity = run.activity;
  const double for_clients = ratio(samples_of(activity, WaitKind::client), activity.looks);
  const double working = ratio(busy_samples(activity), activity.looks) - for_clients;
  if (working >= kHardAtWork) {
    const auto main = std::ranges::find_if(
        activity.waits, [](const Wait& wait) { return wait.kind != WaitKind::client; });
    return {Outcome::busy, fmt::format("No fault was found, but the server is busy: on average {} "
                                       "sessions were at work, mostly {}.",
                                       format_number(working), doing(main->kind))};
  }
  const auto slowest = std::ranges::max_element(run.statements, {}, mean_ms);
  if (slowest != run.statements.end() && mean_ms(*slowest) >= kSlowMs) {
    return {Outcome::busy, fmt::format("No fault was found, but {} takes {}.", cited(slowest->sql),
                                       format_ms(mean_ms(*slowest)))};
  }
  const std::string subject = live.facts.standby ? "This standby" : "The database";
  if (!touched_tables(run) && working <= 0) {
    return {Outcome::idle,
            fmt::format(
                "{} is not the problem right now: no statement was seen to use it in {}. If the "
                "scheduler should be at work, look at the scheduler, or at its link.",
                subject, period_of(run))};
  }
  return {Outcome::healthy,
          fmt::format("{} is not the problem: on average {} sessions were at work, and no "
                      "statement was slow. {}",
                      subject, format_number(working),
                      for_clients >= 0.5 ? "Its transactions mostly wait for their client, so look "
                                           "at the scheduler and its link."
                                         : "Look at the scheduler, its nodes or the network.")};
}

bool is_fault(const Finding& finding) { return finding.severity != Severity::note; }

// An index's columns and a session's id can differ from one look to the next, for the same fault.
bool is_same(const Finding& one, const Finding& other) {
  const auto stem = [](const Finding& finding) {
    const std::string& subject = finding.subject;
    return subject.starts_with("session ") ? "session" : subject.substr(0, subject.find(" ("));
  };
  // Two missing indexes of one table are told apart by the statement that each summary cites.
  const auto cites = [](const Finding& finding) {
    return finding.rule == "missing-index" ? finding.summary.substr(0, finding.summary.rfind('"'))
                                           : "";
  };
  return one.rule == other.rule &&
         (one.subject == other.subject || (stem(one) == stem(other) && cites(one) == cites(other)));
}

bool has_lost_sight_of(const std::string& rule, const Report& before, const Report& now) {
  const std::vector<Suspect> suspects = suspects_in(*now.run);
  const auto suspect = std::ranges::find(suspects, rule, &Suspect::rule);
  const Needs needs = suspect == suspects.end() ? Needs::sessions : suspect->needs;
  const bool lacks = needs == Needs::statements ? !touched_tables(*now.run)
                                                : !what_is_lacking(needs, *now.run).empty();
  return lacks || (names(now.not_checked, rule) && !names(before.not_checked, rule));
}

}  // namespace

void diagnose(Report& report, const Run* earlier, const Render& render) {
  const Run& run = *report.run;
  Advice advice = predict(run, earlier, render);
  if (run.live->scheduler) follow_manual(run, *run.live->scheduler, advice);
  report.not_checked = gaps_of(run, advice);
  // An answer such as "the disks do not matter" must not rest on what we could not see.
  std::erase_if(advice.proposals, [&](const Proposal& proposal) {
    const Finding& finding = proposal.finding;
    const bool is_blind = names(run.not_checked, finding.rule) || !touched_tables(run);
    return is_only_an_answer(finding) && is_blind && !run.live->facts.single_look;
  });
  report.findings = causes_first(std::move(advice.proposals), run);

  add_account(report, Predictions::stand);
  std::ranges::stable_partition(report.findings, [](const Finding& finding) {
    return finding.severity != Severity::note || !finding.caused_by.empty();
  });
  report.inspection = std::make_shared<Inspection>(Inspection{.ruled_out = ruled_out_in(report)});
  Inspection& inspection = *report.inspection;
  if (std::ranges::any_of(report.findings, is_fault)) {
    inspection.outcome = Outcome::faults;
    inspection.verdict = report.findings.front().summary;
  } else {
    std::tie(inspection.outcome, inspection.verdict) = without_faults(run);
  }
}

std::vector<FollowUp> follow_up(const Report& before, const Report& now) {
  using State = FollowUp::State;
  const auto has = [](const Report& report, const Finding& finding) {
    return std::ranges::any_of(report.findings, [&](const Finding& other) {
      return is_fault(other) && is_same(finding, other);
    });
  };
  std::vector<FollowUp> all;
  for (const Finding& finding : before.findings) {
    if (!is_fault(finding)) continue;
    State state = State::remains;
    if (!has(now, finding))
      state = has_lost_sight_of(finding.rule, before, now) ? State::unknown : State::cleared;
    all.push_back({finding.rule, finding.subject, finding.summary, state});
  }
  for (const Finding& finding : now.findings) {
    if (is_fault(finding) && !has(before, finding)) {
      all.push_back({finding.rule, finding.subject, finding.summary, State::appeared});
    }
  }
  return all;
}

}  // namespace headroom::advisors::live
