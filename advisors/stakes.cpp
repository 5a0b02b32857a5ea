#include "advisors/stakes.h"

#include <algorithm>

#include "model/limits.h"
#include "model/units.h"

namespace headroom::advisors {

Severity severity_at(double stake) {
  return stake >= limits::kWarningShare ? Severity::warning : Severity::note;
}

void weigh_failures(const Run& run, const Casualties& casualties, Proposal& proposal) {
  const bool harms = casualties.fatal || missed_wait(run) != nullptr;
  proposal.stake = harms ? 1 : std::min(1.0, ratio(casualties.wasted_ms, busy_ms(run)));
  proposal.finding.severity = casualties.fatal ? Severity::critical : severity_at(proposal.stake);
  proposal.aim = {.metric = Metric::failures, .operations = casualties.operations};
}

Advice only(Finding finding) { return {.proposals = {{.finding = std::move(finding)}}}; }

}  // namespace headroom::advisors
