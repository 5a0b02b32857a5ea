#include "advisors/live/causes.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "advisors/live/forms.h"
#include "model/limits.h"

namespace headroom::advisors::live {
namespace {

using Test = bool (*)(const Proposal& cause, const Proposal& symptom, const Run& run);

bool always(const Proposal& /*cause*/, const Proposal& /*symptom*/, const Run& /*run*/) {
  return true;
}

// Of the load's time.
double worth_of(const Proposal& proposal) {
  return proposal.finding.saved_share.value_or(proposal.stake);
}

// Its fix would save most of that statement's time.
bool explains(const Proposal& cause, const std::string& sql) {
  return std::ranges::any_of(cause.finding.statements, [&](const Blamed& blamed) {
    return blamed.sql == sql && blamed.relief >= limits::kCuringShare;
  });
}

bool same_statement(const Proposal& cause, const Proposal& symptom, const Run& /*run*/) {
  return explains(cause, symptom.aim.statement());
}

bool is_large_enough(const Proposal& cause, const Proposal& symptom, const Run& /*run*/) {
  return worth_of(symptom) < limits::kWarningShare ||
         worth_of(cause) >= limits::kCuringShare * worth_of(symptom);
}

bool is_chain(const Proposal& proposal, const Run& run) {
  return proposal.finding.rule == "lock-contention" &&
         std::ranges::any_of(run.live->chains, [&](const Chain& chain) {
           return name_of(chain.head) == proposal.finding.subject;
         });
}

// One transaction that stops others shows as contention, timeouts and a full server.
bool stalls(const Proposal& cause, const Proposal& symptom, const Run& run) {
  return is_chain(cause, run) && !is_chain(symptom, run) &&
         symptom.finding.subject != "new connections";
}

// A slow statement holds its locks for longer.
bool holds_locks(const Proposal& cause, const Proposal& /*symptom*/, const Run& run) {
  const std::vector<Blocking>& blockings = run.activity.blockings;
  return !blockings.empty() && !blockings.front().holder_idle &&
         explains(cause, blockings.front().holder_sql);
}

// Reading far too much overruns the cache and the memory for sorts, and ties up connections.
bool overloads(const Proposal& cause, const Proposal& symptom, const Run& /*run*/) {
  const std::string& subject = symptom.finding.subject;
  return worth_of(cause) >= 0.5 &&
         (subject == "shared_buffers" || subject == "work_mem" || subject == "connections in use");
}

// The rules whose fault makes a statement read too much.
constexpr std::string_view kWasteful =
    "missing-index unindexed-foreign-key invalid-index stale-statistics sparse-index autovacuum "
    "old-snapshot history-growth costly-statement";

struct Link {
  std::string_view causes;
  std::string_view symptoms;
  Test holds;
};

// The first that holds decides.
constexpr std::array kLinks{
    Link{"old-snapshot", "autovacuum sparse-index fill-factor", is_large_enough},
    Link{"old-snapshot", "missing-index stale-statistics history-growth index-blocks-hot",
         same_statement},
    Link{"invalid-index sparse-index index-blocks-hot", "stale-statistics autovacuum fill-factor",
         same_statement},
    Link{"autovacuum", "stale-statistics fill-factor", same_statement},
    Link{"deadlock", "lock-contention retry-storm", always},
    Link{"lock-contention", "lock-contention timeout connection-pool", stalls},
    Link{kWasteful, "timeout", same_statement},
    Link{kWasteful, "lock-contention", holds_locks},
    Link{kWasteful, "server-settings connection-pool", overloads},
    Link{"timeout", "retry-storm", same_statement},
};

bool lists(std::string_view rules, const Proposal& proposal) {
  return rules.find(proposal.finding.rule) != std::string_view::npos;
}

class Tree {
 public:
  Tree(std::vector<Proposal>& proposals, const Run& run)
      : proposals_(proposals), cause_of_(proposals.size(), kNone) {
    for (const Link& link : kLinks) {
      for (std::size_t cause = 0; cause < proposals.size(); ++cause) {
        if (proposals[cause].finding.severity != Severity::note &&
            lists(link.causes, proposals[cause]))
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
      return std::tuple(finding.severity, finding.rule != "server-errors",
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

  void adopt(std::size_t cause, const Link& link, const Run& run) {
    for (std::size_t at = 0; at < proposals_.size(); ++at) {
      Finding& symptom = proposals_[at].finding;
      const bool is_only_an_answer =
          symptom.severity == Severity::note && !symptom.question.empty();
      if (cause_of_[at] != kNone || is_only_an_answer || follows_from(cause, at) ||
          !lists(link.symptoms, proposals_[at]) ||
          !link.holds(proposals_[cause], proposals_[at], run)) {
        continue;
      }
      cause_of_[at] = cause;
      symptom.caused_by = proposals_[cause].finding.rule + ": " + proposals_[cause].finding.subject;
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
             lists(kWasteful, other) && explains(other, stale.aim.statement());
    };
    if (stale.finding.rule == "stale-statistics" && std::ranges::any_of(proposals, is_the_cause)) {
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
