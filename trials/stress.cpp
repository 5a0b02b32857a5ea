#include "trials/stress.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/account/account.h"
#include "advisors/bottleneck/bottleneck.h"
#include "advisors/rules.h"
#include "model/error.h"
#include "trials/baseline.h"
#include "trials/candidate.h"

namespace headroom::trials {
namespace {

// A fix that no trial backs is not handed out. Returns the subjects that only a trial can settle.
std::vector<std::string> add_untried(const Run& run, Report& report) {
  Advice advice = advisors::advise(run);
  std::ranges::stable_sort(advice.proposals, std::greater(), &Proposal::stake);
  std::vector<std::string> unsettled;
  for (Proposal& proposal : advice.proposals) {
    Finding& finding = proposal.finding;
    if (!proposal.options.empty() && !is_only_a_curve(proposal)) {
      if (!is_worth_trying(proposal) && !proposal.aim.per_statement) continue;
      if (proposal.aim.metric == Metric::buffers && finding.severity != Severity::note) {
        finding.severity = Severity::note;
        unsettled.push_back(fmt::format("{} on {}", finding.rule, finding.subject));
      }
      finding.caveats.emplace_back(
          "No cure was tried. `headroom tune` with the same flags tries one.");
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

void stress(Lab& lab, const std::vector<Threshold>& thresholds, Report& report) {
  const auto store = lab.build_store();
  const Connection connection = lab.probe_connection(*store);
  if (lab.load().length) lab.progress().time_left(*lab.load().length);
  lab.progress().step("Running " + lab.load().label);
  const loadgen::Plan plan{
      .fewest_passes = 1, .sets_flaws_aside = true, .with_faults = true, .checks_invariants = true};
  Run& run = report.run.emplace(lab.observe(*store, plan, false));
  run.connection = connection;
  report.not_checked = run.not_checked;
  if (lab.stopped()) throw Interrupted();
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
