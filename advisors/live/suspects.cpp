#include "advisors/live/suspects.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "advisors/account/costly_statement.h"
#include "advisors/wording.h"
#include "model/limits.h"
#include "model/live.h"
#include "model/units.h"

namespace headroom::advisors::live {
namespace {

// What must have been seen, beyond the catalog and its counters, before silence means anything.
enum class Needs {
  nothing,
  statements,
  sessions,
  work,  // the statements, and a reason for the work of each: no candidate is no acquittal
};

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
    Suspect{"missing-index", Needs::work,
            "No statement reads far more than it needs for want of an index."},
    Suspect{"unindexed-foreign-key", Needs::work,
            "No delete made the server search a table for a foreign key."},
    Suspect{"stale-statistics", Needs::work,
            "No costly statement reads a table whose statistics lag."},
    Suspect{"invalid-index", Needs::nothing, "Every index is valid."},
    Suspect{"sparse-index", Needs::nothing, "No index of any size is mostly empty."},
    Suspect{"autovacuum", Needs::work, "Dead rows are not piling up in front of any reader."},
    Suspect{"index-blocks-hot", Needs::work, "No index that could go makes updates costly."},
    Suspect{"fill-factor", Needs::work, "A lower fill factor would not help."},
    Suspect{"redundant-index", Needs::nothing, "No index repeats another."},
    Suspect{"unused-index", Needs::statements,
            "No table that is written keeps up an index that is never read."},
    Suspect{"connection-pool", Needs::nothing,
            "Clients keep their connections, and the server has more to give."},
    Suspect{"retry-storm", Needs::statements, "Few transactions are rolled back."},
    Suspect{"batching", Needs::statements, "No transaction sends its rows one at a time."},
    Suspect{"history-growth", Needs::work, "No statement adds up all of a large table."},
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
    Suspect{"missing-index", Needs::work,
            "The optimiser has wanted no index that would save much."},
    Suspect{"stale-statistics", Needs::work, "No table's statistics have been left to grow old."},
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

bool needs_statements(Needs needs) { return needs == Needs::statements || needs == Needs::work; }

// Empty where we saw enough.
std::string what_was_unseen(Needs needs, const Run& run) {
  const Live& live = *run.live;
  if (live.is_down()) return "The server does not answer.";
  if (needs == Needs::sessions && (!live.facts.sees_sessions || run.activity.looks == 0))
    return "The server's sessions could not be watched.";
  if (!needs_statements(needs)) return "";
  if (!live.facts.counts_statements) return "The server's counts of statements could not be read.";
  if (live.counts.statement_evictions > 0)
    return "The server had no room to count every statement.";
  if (touched_tables(run)) return "";
  return live.facts.single_look ? "The results have no statement that used the store."
                                : "No statement was counted on the store during the watch. Watch "
                                  "again while it is slow, or for longer.";
}

std::string what_is_unexplained(Needs needs, const Report& report) {
  if (!needs_statements(needs)) return "";
  if (const double judged = report.account->judged_share(); judged < limits::kHealthyShare)
    return fmt::format("Only {} of the statements' time could be judged.", format_share(judged));
  const std::vector<Statement>& statements = report.run->statements;
  const auto costly = std::ranges::find(statements, Assessment::costly,
                                        [](const Statement& one) { return one.entry.assessment; });
  if (needs != Needs::work || costly == statements.end()) return "";
  return fmt::format("{} is costly, and its cause was not found.", cited(*costly));
}

}  // namespace

bool touched_tables(const Run& run) {
  return std::ranges::any_of(run.statements, [](const Statement& statement) {
    return statement.work.buffers > 0 || (statement.shape && !statement.shape->accesses.empty());
  });
}

bool is_only_an_answer(const Finding& finding) {
  return finding.severity == Severity::note && !finding.question.empty() && finding.action.empty();
}

bool names(const std::vector<NotChecked>& gaps, std::string_view rule) {
  return std::ranges::count(gaps, rule, &NotChecked::rule) > 0;
}

std::vector<RuledOut> rule_out(Report& report) {
  std::vector<RuledOut> all;
  for (const Suspect& suspect : suspects_in(*report.run)) {
    if (names(report.not_checked, suspect.rule)) continue;
    const bool is_accused = std::ranges::any_of(report.findings, [&](const Finding& finding) {
      return finding.rule == suspect.rule && !is_only_an_answer(finding);
    });
    std::string lack = what_was_unseen(suspect.needs, *report.run);
    if (lack.empty() && !is_accused) lack = what_is_unexplained(suspect.needs, report);
    if (!lack.empty()) {
      report.not_checked.push_back({std::string(suspect.rule), std::move(lack)});
    } else if (!is_accused) {
      all.push_back({std::string(suspect.rule), std::string(suspect.acquittal)});
    }
  }
  return all;
}

bool is_blind_to(std::string_view rule, const Run& run) {
  const std::vector<Suspect> suspects = suspects_in(run);
  const auto suspect = std::ranges::find(suspects, rule, &Suspect::rule);
  const Needs needs = suspect != suspects.end()  ? suspect->needs
                      : rule == kCostlyStatement ? Needs::work
                                                 : Needs::sessions;
  return needs_statements(needs) ? !touched_tables(run) : !what_was_unseen(needs, run).empty();
}

}  // namespace headroom::advisors::live
