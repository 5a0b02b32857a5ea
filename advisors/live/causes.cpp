#include "advisors/live/causes.h"

#include <algorithm>
#include <tuple>

#include "advisors/rules.h"
#include "advisors/sqlserver/forms.h"
#include "model/limits.h"

namespace headroom::advisors::live {
namespace {

// Of the load's time.
double worth_of(const Proposal& proposal) {
  return proposal.finding.saved_share.value_or(proposal.load_share);
}

// Its fix would save most of that statement's time.
bool explains(const Proposal& cause, const std::string& sql) {
  return std::ranges::any_of(cause.finding.statements, [&](const Blamed& blamed) {
    return blamed.sql == sql && blamed.relief >= limits::kFixingShare;
  });
}

bool is_chain(const Proposal& proposal) {
  return proposal.finding.rule == kLockContention.id &&
         proposal.finding.subject.kind == About::session;
}

bool times_out_by_itself(const Finding& finding, const Run& run) {
  const std::optional<std::vector<CutOff>>& cuts = sqlserver::record_of(run).cut_offs;
  if (!cuts || finding.rule != kTimeout.id || finding.statements.empty()) return false;
  const auto cut = std::ranges::find(*cuts, finding.statements.front().sql, &CutOff::sql);
  return cut != cuts->end() && sqlserver::is_slow_by_itself(*cut);
}

bool holds(Cause::Test test, const Proposal& cause, const Proposal& symptom, const Run& run) {
  const Subject& subject = symptom.finding.subject;
  const std::vector<Blocking>& blockings = run.activity.blockings;
  switch (test) {
    case Cause::Test::large_enough:
      return worth_of(symptom) < limits::kWarningShare ||
             worth_of(cause) >= limits::kFixingShare * worth_of(symptom);
    case Cause::Test::always:
      return true;
    // One transaction that stops others shows as contention, timeouts and a full server.
    case Cause::Test::stalls:
      return is_chain(cause) && !is_chain(symptom) && subject.kind != About::connecting &&
             !times_out_by_itself(symptom.finding, run);
    case Cause::Test::same_statement:
      return explains(cause, symptom.aim.statement());
    // A slow statement holds its locks for longer.
    case Cause::Test::holds_locks:
      return !blockings.empty() && !blockings.front().holder_idle &&
             explains(cause, blockings.front().holder_sql);
    // Reading far too much overruns the cache and the memory for sorts, and ties up connections.
    case Cause::Test::overloads:
      return worth_of(cause) >= 0.5 && (subject.kind == About::connection_limit ||
                                        subject == Subject{About::setting, "shared_buffers"} ||
                                        subject == Subject{About::setting, "work_mem"});
  }
  return false;
}

// Each with the rule that is its cause, or with none where any that wastes reads is. The first that
// holds decides.
std::vector<std::pair<const Rule*, Cause>> all_causes() {
  std::vector<std::pair<const Rule*, Cause>> all;
  for (const Rule* rule : kRules) {
    for (const Cause& cause : rule->causes) all.emplace_back(rule, cause);
  }
  std::ranges::stable_sort(all, {}, [](const auto& link) { return link.second.test; });
  all.emplace_back(nullptr, Cause{{&kTimeout}, Cause::Test::same_statement});
  all.emplace_back(nullptr, Cause{{&kLockContention}, Cause::Test::holds_locks});
  all.emplace_back(nullptr, Cause{{&kServerSettings, &kConnectionPool}, Cause::Test::overloads});
  return all;
}

class Tree {
 public:
  Tree(std::vector<Proposal>& proposals, const Run& run)
      : proposals_(proposals), cause_of_(proposals.size(), kNone) {
    for (const auto& [rule, link] : all_causes()) {
      for (std::size_t cause = 0; cause < proposals.size(); ++cause) {
        const Rule& own = rule_of(proposals[cause].finding);
        if (proposals[cause].finding.severity != Severity::note &&
            (rule ? rule == &own : own.wastes_reads))
          adopt(cause, link, run);
      }
    }
  }

  // Appends the findings that have this cause, each followed by its own symptoms.
  void append(std::vector<Finding>& findings, std::size_t cause = kNone) const {
    std::vector<std::size_t> symptoms;
    for (std::size_t at = 0; at < proposals_.size(); ++at) {
      if (cause_of_[at] == cause) symptoms.push_back(at);
    }
    std::ranges::stable_sort(symptoms, {}, [&](std::size_t at) {
      const Finding& finding = proposals_[at].finding;
      return std::tuple(finding.severity, finding.rule != kServerErrors.id,
                        -worth_with_symptoms(at));
    });
    for (const std::size_t at : symptoms) {
      findings.push_back(proposals_[at].finding);
      append(findings, at);
    }
  }

 private:
  static constexpr std::size_t kNone = SIZE_MAX;

  bool follows_from(std::size_t at, std::size_t cause) const {
    return at != kNone && (at == cause || follows_from(cause_of_[at], cause));
  }

  double worth_with_symptoms(std::size_t cause) const {
    double most = 0;
    for (std::size_t at = 0; at < proposals_.size(); ++at) {
      if (follows_from(at, cause)) most = std::max(most, worth_of(proposals_[at]));
    }
    return most;
  }

  void adopt(std::size_t cause, const Cause& link, const Run& run) {
    for (std::size_t at = 0; at < proposals_.size(); ++at) {
      Finding& symptom = proposals_[at].finding;
      const bool is_only_an_answer =
          symptom.severity == Severity::note && !symptom.question.empty();
      if (cause_of_[at] != kNone || is_only_an_answer || follows_from(cause, at) ||
          std::ranges::count(link.symptoms, &rule_of(symptom)) == 0 ||
          !holds(link.test, proposals_[cause], proposals_[at], run)) {
        continue;
      }
      cause_of_[at] = cause;
      symptom.caused_by =
          proposals_[cause].finding.rule + ": " + proposals_[cause].finding.subject.name;
      for (std::size_t up = cause; up != kNone; up = cause_of_[up]) {
        proposals_[up].finding.severity =
            std::min(proposals_[up].finding.severity, symptom.severity);
      }
    }
  }

  std::vector<Proposal>& proposals_;
  std::vector<std::size_t> cause_of_;
};

}  // namespace

void excuse_statistics(std::vector<Proposal>& proposals) {
  for (Proposal& stale : proposals) {
    const auto is_the_cause = [&](const Proposal& other) {
      return other.finding.severity != Severity::note && other.finding.rule != stale.finding.rule &&
             rule_of(other.finding).wastes_reads && explains(other, stale.aim.statement());
    };
    if (stale.finding.rule == kStaleStatistics.id && std::ranges::any_of(proposals, is_the_cause)) {
      stale.finding.severity = Severity::note;
    }
  }
}

std::vector<Finding> causes_first(std::vector<Proposal> proposals, const Run& run) {
  std::ranges::stable_sort(proposals, std::greater(), worth_of);
  std::vector<Finding> findings;
  Tree(proposals, run).append(findings);
  return findings;
}

}  // namespace headroom::advisors::live
