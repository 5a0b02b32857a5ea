#include "trials/stress.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/account/account.h"
#include "advisors/bottleneck/bottleneck.h"
#include "advisors/rules.h"
#include "base/error.h"
#include "trials/runner/baseline.h"
#include "trials/search/candidate.h"

namespace headroom::trials {
namespace {

// A fix that no trial backs is not handed out. Returns the subjects that only a trial can settle.
std::vector<std::string> add_untried(const Run& run, Report& report) {
  Advice advice = advisors::advise(run);
  std::ranges::stable_sort(advice.proposals, std::greater(), &Proposal::load_share);
  std::vector<std::string> unsettled;
  for (Proposal& proposal : advice.proposals) {
    if (proposal.is_a_guess) continue;
    Finding& finding = proposal.finding;
    if (is_a_rewrite(proposal)) adopt(proposal.options.front(), finding);
    if (!proposal.options.empty() && !is_only_a_curve(proposal)) {
      if (!is_worth_trying(proposal) && !proposal.aim.per_statement) continue;
      if (measures_work(proposal.aim.metric) && finding.severity != Severity::note) {
        finding.severity = Severity::note;
        unsettled.push_back(fmt::format("{} on {}", finding.rule, finding.subject.name));
      }
      finding.caveats.emplace_back(
          "No fix was tried. `headroom tune` with the same flags tries one.");
    }
    report.findings.push_back(std::move(finding));
  }
  report.not_checked.insert(report.not_checked.end(), advice.not_checked.begin(),
                            advice.not_checked.end());
  return unsettled;
}

void add_findings(Report& report) {
  const std::vector<std::string> unsettled = add_untried(*report.run, report);
  advisors::add_account(report, advisors::Predictions::stand);
  std::ranges::stable_sort(report.findings, {}, &Finding::severity);
  Account& account = *report.account;
  if (account.outcome == Account::Outcome::faults || unsettled.empty()) return;
  account.outcome = Account::Outcome::unsure;
  account.doubts.push_back(
      fmt::format("There may be a fault that only a trial can confirm: {}. headroom tune runs one.",
                  unsettled.front()));
}

}  // namespace

void stress(LoadRunner& runner, const std::vector<Threshold>& thresholds, Report& report) {
  const auto store = runner.build_store();
  const Connection connection = runner.probe_connection(*store);
  if (runner.load().length) runner.progress().time_left(*runner.load().length);
  runner.progress().step("Running " + runner.load().label);
  const loadgen::Plan plan{.fewest_passes = 1,
                           .sets_flaws_aside = true,
                           .with_faults = true,
                           .checks_invariants = true,
                           .catches_plans = true};
  Run& run = report.run.emplace(runner.observe(*store, plan, false));
  run.connection = connection;
  report.not_checked = run.not_checked;
  if (runner.stopped()) throw Interrupted();
  for (const Threshold& threshold : thresholds) report.thresholds.push_back(check(threshold, run));
  for (const FaultOutcome& fault : run.load.faults) {
    if (fault.note.empty()) continue;
    report.thresholds.push_back({"--fault " + fault.kind, false, "it never fired: " + fault.note});
  }
  require_something_measured(run);
  report.bottleneck = std::make_shared<Bottleneck>(advisors::find_bottleneck(run));
  add_findings(report);
}

}  // namespace headroom::trials
