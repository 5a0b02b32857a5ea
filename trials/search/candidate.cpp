#include "trials/search/candidate.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "model/limits.h"

namespace headroom::trials {
namespace {

Aim joint_aim(const std::vector<Candidate*>& candidates) {
  Aim joint{.metric = candidates.front()->proposal.aim.metric, .per_statement = true};
  std::set<std::string> operations;
  std::set<std::string> statements;
  bool is_at_all = false;
  for (const Candidate* candidate : candidates) {
    const Aim& aim = candidate->proposal.aim;
    if (aim.metric == Metric::server_time) joint.metric = aim.metric;
    is_at_all |= aim.operations.empty();
    joint.per_statement &= aim.per_statement;
    operations.insert(aim.operations.begin(), aim.operations.end());
    statements.insert(aim.statements.begin(), aim.statements.end());
  }
  if (!is_at_all) joint.operations = {operations.begin(), operations.end()};
  if (joint.per_statement) joint.statements = {statements.begin(), statements.end()};
  return joint;
}

void add_verdict(Finding& finding, const Candidate& candidate) {
  const Verdict& verdict = *candidate.verdict;
  finding.status = verdict.status;
  if (verdict.trial.pairs.empty()) {
    finding.evidence.push_back(verdict.trial.reason);
  } else {
    finding.trial = verdict.trial;
  }
  if (candidate.is_small && candidate.batch) {
    finding.evidence.push_back(
        fmt::format("It is one of {} that were tried together, and save {} of the load's work.",
                    format_count(candidate.batch->size, "small change"),
                    format_share(candidate.batch->share_of_load)));
  } else if (!candidate.is_small && !candidate.treatment.sql.apply.empty()) {
    finding.evidence.push_back(fmt::format("On a copy with no load, the change took {} to apply.",
                                           format_ms(candidate.after.back().apply_ms)));
  }
  if (candidate.sameness && candidate.is_verified())
    finding.evidence.push_back(candidate.sameness->words);
  if (verdict.status == Status::refuted && !candidate.proposal.summary_if_refuted.empty()) {
    finding.summary = candidate.proposal.summary_if_refuted;
  }
  if (!candidate.matters()) {
    finding.severity = Severity::note;
  } else if (measures_work(candidate.proposal.aim.metric)) {
    finding.severity = std::min(finding.severity, Severity::warning);
  }
  if (candidate.is_verified() && !candidate.matters()) {
    finding.left_out_because =
        fmt::format("It saves only {} of the load's work.", format_share(verdict.share_of_load));
  }
}

}  // namespace

bool Candidate::matters() const {
  // Such a statement scans, and so grows with the store.
  constexpr double kManyBuffers = 50;
  if (is_verified() && follows_a_fault && proposal.aim.per_statement &&
      proposal.aim.metric == Metric::buffers && verdict->trial.gain() >= limits::kFixingShare &&
      verdict->trial.before - verdict->trial.after >= kManyBuffers) {
    return true;
  }
  return is_verified() && (!measures_work(proposal.aim.metric) ||
                           std::max({verdict->share_of_load, batch ? batch->share_of_load : 0,
                                     proposal.aim.per_statement ? verdict->share_of_time : 0}) >=
                               limits::kWarningShare);
}

bool Candidate::is_sql() const {
  return !treatment.sql.apply.empty() && std::ranges::none_of(treatment.change, is_client_side);
}

Candidate candidate_for(Proposal proposal, const Runner& runner, const Catalog& catalog) {
  Candidate candidate{.proposal = std::move(proposal)};
  if (candidate.proposal.options.empty()) return candidate;
  const Change& change = candidate.proposal.options.front().change;
  candidate.treatment = {change, runner.render(change, catalog)};
  return candidate;
}

Treatment together(const std::vector<Candidate*>& candidates) {
  Treatment all;
  for (const Candidate* candidate : candidates) {
    const std::vector<std::string>& sql = candidate->treatment.sql.apply;
    all.sql.apply.insert(all.sql.apply.end(), sql.begin(), sql.end());
  }
  return all;
}

Verdict judge_together(const std::vector<Candidate*>& candidates, const std::vector<Sample>& before,
                       const std::vector<Sample>& after) {
  const Aim joint = joint_aim(candidates);
  Verdict verdict = judge({.metric = joint.metric}, before, after);
  return verdict.status == Status::verified ? verdict : judge(joint, before, after);
}

bool overlap(const std::set<Relation>& some, const std::set<Relation>& others) {
  return std::ranges::any_of(some, [&](const Relation& table) { return others.contains(table); });
}

bool is_a_rewrite(const Proposal& proposal) {
  return !proposal.options.empty() && !steps_in<Rewrite>(proposal.options.front().change).empty();
}

bool is_worth_trying(const Proposal& proposal) {
  return !proposal.options.empty() && proposal.load_share >= limits::kWarningShare;
}

bool is_only_a_curve(const Proposal& proposal) {
  return !proposal.options.empty() && !proposal.sweep.empty() && proposal.load_share == 0;
}

std::set<Relation> tables_of(const Change& change, const Catalog& catalog) {
  std::set<Relation> tables;
  const auto add = [&](const auto& step) {
    if constexpr (requires { step.table; }) {
      tables.insert(step.table);
    } else if constexpr (requires { step.index; }) {
      const auto index = std::ranges::find(catalog.indexes, step.index, &Index::name);
      if (index != catalog.indexes.end()) tables.insert(index->table);
    }
  };
  for (const Step& step : change) std::visit(add, step);
  return tables;
}

Finding finding_of(const Candidate& candidate) {
  const Proposal& proposal = candidate.proposal;
  Finding finding = proposal.finding;
  if (candidate.curve) finding.curve = candidate.curve;
  if (proposal.options.empty() || is_only_a_curve(proposal)) return finding;

  const ChangeSql& sql = candidate.treatment.sql;
  adopt(proposal.options[candidate.chosen], finding);
  finding.apply = joined(sql.apply, "\n");
  finding.undo = joined(sql.undo, "\n");
  finding.lock = sql.lock;
  finding.caveats.insert(finding.caveats.end(), candidate.problems.begin(),
                         candidate.problems.end());
  if (candidate.verdict) {
    add_verdict(finding, candidate);
    return finding;
  }
  // An advisor that stakes nothing on its one option does not need a trial to be right. Where
  // operations fail, that is no less grave for the fix being untried.
  const bool stands_untried = proposal.load_share == 0 && proposal.options.size() == 1;
  if (!stands_untried && finding.severity != Severity::critical) finding.severity = Severity::note;
  return finding;
}

}  // namespace headroom::trials
