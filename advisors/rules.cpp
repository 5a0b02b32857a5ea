#include "advisors/rules.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/likeness.h"
#include "advisors/sqlserver/forms.h"
#include "model/commands/digest.h"

namespace headroom::advisors {
namespace {

const EngineForm* form_on(const Rule& rule, Dialect dialect) {
  const auto form = std::ranges::find(rule.on_engines, dialect, &EngineForm::dialect);
  return form == rule.on_engines.end() ? nullptr : &*form;
}

Advice in_fitting_form(const Rule& rule, const Run& run) {
  if (const EngineForm* own = form_on(rule, run.server.dialect)) return own->advise(run);
  if (!rule.applies_to(run.server.dialect)) {
    const Traits& engine = traits_of(run.server.dialect);
    return {.not_checked = {{.reason = fmt::format("{}: {} {}.", NotChecked::kDoesNotApply,
                                                   engine.product, rule.exemption(engine))}}};
  }
  const Form form = run.live && rule.in_watch ? rule.in_watch : rule.in_run;
  return form ? form(run) : Advice();
}

}  // namespace

Advice Rule::advise(const Run& run) const {
  Advice advice = in_fitting_form(*this, run);
  if (run.live && also_in_watch)
    std::ranges::move(also_in_watch(run), std::back_inserter(advice.proposals));
  for (Proposal& proposal : advice.proposals) {
    proposal.finding.rule = id;
    // Unless the rule has given each statement a relief of its own.
    if (!proposal.finding.statements.empty()) continue;
    for (const std::string& sql : proposal.aim.statements)
      proposal.finding.statements.push_back({sql, proposal.relief});
  }
  for (NotChecked& gap : advice.not_checked) gap.rule = id;
  return advice;
}

bool Rule::applies_to(Dialect dialect) const {
  return form_on(*this, dialect) || !exemption || exemption(traits_of(dialect)).empty();
}

const std::vector<Evidence>& Rule::needs_on(Dialect dialect) const {
  const EngineForm* own = form_on(*this, dialect);
  return own && !own->needs.empty() ? own->needs : needs;
}

bool Rule::needs_on(Dialect dialect, Evidence evidence) const {
  return std::ranges::count(needs_on(dialect), evidence) > 0;
}

std::string_view Rule::ruled_out_on(Dialect dialect) const {
  const EngineForm* own = form_on(*this, dialect);
  return own && !own->ruled_out.empty() ? own->ruled_out : ruled_out;
}

const Rule& rule_of(const Finding& finding) {
  static const Rule unknown;
  const auto* rule = std::ranges::find(kRules, finding.rule, &Rule::id);
  return rule == kRules.end() ? unknown : **rule;
}

Advice advise(const Run& run) {
  Advice all;
  for (const Rule* rule : kRules) {
    Advice advice = rule->advise(run);
    std::ranges::move(advice.proposals, std::back_inserter(all.proposals));
    std::ranges::move(advice.not_checked, std::back_inserter(all.not_checked));
  }
  hold_to_production(run, all.proposals);
  return all;
}

LogAdvice advise(const Digest& digest) {
  auto rules = kRules;
  std::ranges::stable_sort(rules, {}, &Rule::log_order);
  LogAdvice all;
  for (const Rule* rule : rules) {
    LogAdvice advice;
    if (digest.traced) {
      sqlserver::advise_on_traces(*rule, digest, advice);
    } else if (rule->in_log) {
      rule->in_log(digest, advice);
    }
    for (Finding& finding : advice.findings) {
      finding.rule = rule->id;
      if (finding.basis.empty()) finding.basis = "the server's log";
      std::erase(finding.evidence, "");
      all.findings.push_back(std::move(finding));
    }
    for (const NotChecked& gap : advice.not_checked)
      all.not_checked.push_back({std::string(rule->id), gap.reason});
  }
  std::ranges::stable_sort(all.findings, {}, &Finding::severity);
  return all;
}

void note_unchecked_rules(Run& run) {
  const Dialect dialect = run.server.dialect;
  run.not_checked.clear();
  for (const Unseen& unseen : run.unseen) {
    for (const Rule* rule : kRules) {
      const NotChecked gap{std::string(rule->id), unseen.reason};
      if (rule->applies_to(dialect) && rule->needs_on(dialect, unseen.evidence) &&
          std::ranges::count(run.not_checked, gap) == 0) {
        run.not_checked.push_back(gap);
      }
    }
  }
}

}  // namespace headroom::advisors
