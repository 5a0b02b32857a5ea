#include "advisors/logs/forms.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/units.h"

namespace headroom::advisors::logs {

std::vector<const LoggedStatement*> worst_by(const Digest& digest,
                                             double (*figure)(const LoggedStatement&)) {
  constexpr std::size_t kMost = 5;
  std::vector<const LoggedStatement*> worst;
  for (const LoggedStatement& one : digest.statements) {
    if (figure(one) > 0 && one.sql != kOtherStatements) worst.push_back(&one);
  }
  std::ranges::stable_sort(worst, std::greater(),
                           [&](const LoggedStatement* one) { return figure(*one); });
  worst.resize(std::min(worst.size(), kMost));
  return worst;
}

std::string peak_of(const Digest& digest, LogEvent event) {
  const auto peak = std::ranges::max_element(
      digest.timeline, {}, [&](const LogSlice& slice) { return count_of(slice.events, event); });
  if (digest.timeline.size() < 2 || count_of(peak->events, event) < 2) return "";
  return fmt::format("Of the log's {}, the most came in the {} from {}: {}.",
                     format_number(static_cast<double>(count_of(digest.events, event))),
                     format_ms(digest.slice_seconds * 1000), format_log_time(peak->at),
                     format_number(static_cast<double>(count_of(peak->events, event))));
}

}  // namespace headroom::advisors::logs
