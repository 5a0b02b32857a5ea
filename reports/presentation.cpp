#include "reports/presentation.h"

#include <map>

namespace headroom::reports {

const Presentation& presentation_of(const Report& report) {
  static const std::map<std::string, const Presentation*> by_command{
      {"tune", &kLoadPresentation},
      {"stress", &kLoadPresentation},
      {"report", &kSideBySidePresentation},
      {"digest", &kDigestPresentation},
      {"inspect", &kLivePresentation},
      {"check", &kGatePresentation},
      {"trace", &kLoadPresentation},
  };
  const auto found = by_command.find(report.command);
  return found == by_command.end() ? kLoadPresentation : *found->second;
}

}  // namespace headroom::reports
