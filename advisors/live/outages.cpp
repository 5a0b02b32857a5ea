#include <algorithm>

#include <fmt/core.h>

#include "advisors/live/forms.h"
#include "base/units.h"

namespace headroom::advisors::live {
namespace {

// Follows "The server".
std::string what_happened(const Outage& outage) {
  const std::string length = format_ms(1000 * outage.seconds);
  if (outage.goes_on) return "has not answered for " + length;
  if (!outage.restarted) return "did not answer for " + length;
  return outage.seconds > 0 ? "restarted, and did not answer for " + length : "restarted";
}

std::string when(const Outage& outage) {
  return format_ms(1000 * outage.at_seconds) + " into the watch";
}

}  // namespace

std::vector<Proposal> outages(const Run& run) {
  constexpr std::size_t kListed = 10;
  const std::vector<Outage>& all = run.live->outages;
  if (all.empty()) return {};
  Finding finding{
      .severity = Severity::critical,
      .subject = {About::server, "outage"},
      .summary =
          fmt::format("The server {}, from {}.{}", what_happened(all.back()), when(all.back()),
                      all.size() > 1 ? fmt::format(" That makes {} outages.", all.size()) : ""),
      .action =
          "Find the cause in the server's log: `headroom digest` names a crash or a full disk.",
      .basis = "Our own queries to the server."};
  for (std::size_t at = all.size() - std::min(all.size(), kListed); at < all.size(); ++at) {
    finding.evidence.push_back(
        fmt::format("From {}, it {}.{}", when(all[at]), what_happened(all[at]),
                    all[at].error.empty() ? "" : " We got: " + all[at].error));
  }
  if (std::ranges::none_of(all, &Outage::restarted))
    finding.caveats = {"A fault of the link from here, or of a pooler, would look the same."};
  return {{.finding = std::move(finding), .load_share = 1}};
}

}  // namespace headroom::advisors::live
