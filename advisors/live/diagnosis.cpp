#include "advisors/live/diagnosis.h"

#include <algorithm>

#include "advisors/account/account.h"
#include "advisors/account/costly_statement.h"
#include "advisors/live/causes.h"
#include "advisors/live/forms.h"
#include "advisors/live/manual.h"
#include "advisors/live/ruling_out.h"
#include "advisors/live/verdict.h"

namespace headroom::advisors::live {
namespace {

bool is_fault(const Finding& finding) { return finding.severity != Severity::note; }

// A new index's columns and a session's id can differ from one look to the next, for one fault.
bool is_same(const Finding& one, const Finding& other) {
  if (one.rule != other.rule) return false;
  const About kind = one.subject.kind;
  // With no kind to go by, we would rather not call a fault cleared.
  if (one.subject.name == other.subject.name || kind == About::unknown ||
      other.subject.kind == About::unknown) {
    return true;
  }
  const auto first_statement = [](const Finding& finding) {
    return finding.statements.empty() ? "" : finding.statements.front().sql;
  };
  return kind == other.subject.kind &&
         (kind == About::session ||
          (kind == About::new_index && one.subject.table == other.subject.table &&
           first_statement(one) == first_statement(other)));
}

// Its statements ran again, and their work is now in proportion.
bool is_seen_fixed(const Finding& finding, const Run& now) {
  const auto is_efficient = [&](const Blamed& blamed) {
    const Statement* statement = now.find_statement(blamed.sql);
    return statement && statement->entry.assessment == Assessment::efficient;
  };
  return !finding.statements.empty() && std::ranges::all_of(finding.statements, is_efficient);
}

bool has_lost_sight_of(const Finding& finding, const Report& before, const Report& now) {
  if (is_blind_to(rule_of(finding), *now.run)) return true;
  if (is_seen_fixed(finding, *now.run)) return false;
  // It is all that we know of such a fault.
  if (finding.rule == kCostlyStatement.id) return true;
  return names(now.not_checked, finding.rule) && !names(before.not_checked, finding.rule);
}

Advice advice_for(const Run& run, const Run* earlier, const EngineHelp& engine) {
  if (run.live->is_down()) return kServerErrors.advise(run);
  Advice advice = predict(run, earlier, engine);
  if (run.live->scheduler) follow_manual(run, *run.live->scheduler, advice);
  // An answer such as "the disks do not matter" must not rest on what we could not see.
  std::erase_if(advice.proposals, [&](const Proposal& proposal) {
    const Finding& finding = proposal.finding;
    const bool is_blind = names(run.not_checked, finding.rule) || !touched_tables(run);
    return is_only_an_answer(finding) && is_blind && !run.live->facts.single_look;
  });
  excuse_statistics(advice.proposals);
  return advice;
}

// The account weighs the proposals' findings, and adds its own, which can be causes too.
void settle_findings(std::vector<Proposal> proposals, Report& report) {
  report.findings.clear();
  for (const Proposal& proposal : proposals) report.findings.push_back(proposal.finding);
  add_account(report, Predictions::stand);
  proposals.resize(report.findings.size());
  for (std::size_t at = 0; at < proposals.size(); ++at) {
    const Finding& finding = proposals[at].finding = std::move(report.findings[at]);
    if (proposals[at].aim.statements.empty() && !finding.statements.empty())
      proposals[at].aim.statements = {finding.statements.front().sql};
    if (finding.basis.empty()) {
      proposals[at].finding.basis =
          "The server's figures for each statement, over " + period_of(*report.run) + ".";
    }
  }
  report.findings = causes_first(std::move(proposals), *report.run);
}

}  // namespace

void diagnose(Report& report, const Run* earlier, const EngineHelp& engine) {
  note_unchecked_rules(*report.run);
  Advice advice = advice_for(*report.run, earlier, engine);
  report.not_checked = report.run->not_checked;
  std::ranges::move(advice.not_checked, std::back_inserter(report.not_checked));
  settle_findings(std::move(advice.proposals), report);
  report.inspection = std::make_shared<Inspection>(inspection_of(report));
  report.inspection->ruled_out = rule_out(report);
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
      state = has_lost_sight_of(finding, before, now) ? State::unknown : State::cleared;
    all.push_back({finding.rule, finding.subject.name, finding.summary, state});
  }
  for (const Finding& finding : now.findings) {
    if (is_fault(finding) && !has(before, finding)) {
      all.push_back({finding.rule, finding.subject.name, finding.summary, State::appeared});
    }
  }
  return all;
}

}  // namespace headroom::advisors::live
