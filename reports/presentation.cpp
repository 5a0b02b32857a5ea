#include "reports/presentation.h"

#include <algorithm>
#include <map>

#include "model/server/cut_off.h"
#include "model/traits.h"
#include "reports/account.h"
#include "reports/tune/fidelity_section.h"

namespace headroom::reports {

const Presentation& presentation_of(const Report& report) {
  static const std::map<std::string, const Presentation*> by_command{
      {"tune", &kLoadPresentation},         {"stress", &kLoadPresentation},
      {"report", &kSideBySidePresentation}, {"digest", &kDigestPresentation},
      {"inspect", &kLivePresentation},      {"check", &kGatePresentation},
      {"capacity", &kCapacityPresentation}, {"trace", &kLoadPresentation},
  };
  const auto found = by_command.find(report.command);
  return found == by_command.end() ? kLoadPresentation : *found->second;
}

Verdict full_verdict(const Report& report) {
  Verdict verdict = presentation_of(report).verdict(report);
  if (std::string lead = lead_of(report); !lead.empty() && verdict.headline.tone != Tone::bad) {
    // That of inspect is its first finding, which follows.
    if (!report.inspection) verdict.details.insert(verdict.details.begin(), verdict.headline.words);
    verdict.headline = {std::move(lead), Tone::warning};
  }
  const auto size = std::ranges::find(report.findings, kServerSize, &Finding::subject);
  if (size != report.findings.end()) verdict.details.emplace_back(size->summary);
  add_coverage(report, verdict);
  std::ranges::move(fidelity_remarks(report), std::back_inserter(verdict.remarks));
  if (const std::string_view warning =
          report.run ? traits_of(report.run->server.dialect).warning : "";
      !warning.empty()) {
    verdict.remarks.emplace_back(std::string(warning), Tone::warning);
  }
  return verdict;
}

}  // namespace headroom::reports
