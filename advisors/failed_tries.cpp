#include "advisors/failed_tries.h"

#include <algorithm>

#include "base/units.h"
#include "model/limits.h"

namespace headroom::advisors {

Severity severity_at(double load_share) {
  return load_share >= limits::kWarningShare ? Severity::warning : Severity::note;
}

void weigh_failures(const Run& run, const FailedTries& failed, Proposal& proposal) {
  const bool harms = failed.fatal || missed_wait(run) != nullptr;
  proposal.load_share = harms ? 1 : std::min(1.0, ratio(failed.wasted_ms, busy_ms(run)));
  proposal.finding.severity = failed.fatal ? Severity::critical : severity_at(proposal.load_share);
  proposal.aim = {.metric = Metric::failures, .operations = failed.operations};
}

Advice only(Finding finding) { return {.proposals = {{.finding = std::move(finding)}}}; }

}  // namespace headroom::advisors
