#include "advisors/live/forms.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"

namespace headroom::advisors::live {

std::string name_of(const Culprit& culprit) {
  if (culprit.login.empty() && !culprit.application.empty()) return culprit.application;
  std::vector<std::string> about;
  if (!culprit.application.empty()) about.push_back(culprit.application);
  if (!culprit.login.empty()) about.push_back("as " + culprit.login);
  return "session " + culprit.id + (about.empty() ? "" : " (" + joined(about) + ")");
}

std::string period_of(const Run& run) {
  if (run.load.seconds <= 0) return "the time that the counters cover";
  return fmt::format(fmt::runtime(run.live->facts.single_look ? "the {} that the counters cover"
                                                              : "the {} watched"),
                     format_ms(run.load.seconds * 1e3));
}

std::vector<Snippet> ending(const Culprit& culprit) {
  if (culprit.end_sql.empty()) return {};
  return {{"To end " + name_of(culprit) + ", once you have made sure that it is still the same",
           culprit.end_sql}};
}

}  // namespace headroom::advisors::live
