#include "reports/first_screen.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/commands/capacity.h"
#include "reports/verdict.h"
#include "reports/wording.h"

namespace headroom::reports {
namespace {

constexpr std::size_t kHighlights = 3;
constexpr std::size_t kLongestWords = 200;

Highlight highlight_of(const Finding& finding) {
  Highlight highlight{.title = shortened(title_of(finding), kLongestWords),
                      .badges = {badge_of(finding.status), {route_of(finding), Tone::muted}},
                      .finding = &finding};
  if (finding.status == Status::verified && finding.trial) {
    const Trial& trial = *finding.trial;
    highlight.figure = {change(trial.before, trial.after), Tone::good};
    highlight.detail = fmt::format("{}: {}", trial.metric,
                                   from_to(trial.before, trial.after, formatter_of(trial.unit)));
    return highlight;
  }
  highlight.badges.insert(highlight.badges.begin() + 1, badge_of(finding.severity));
  if (!finding.action.empty()) highlight.detail = shortened(finding.summary, kLongestWords);
  return highlight;
}

Text room_by_search(const Capacity& capacity) {
  if (!capacity.sizing) return {};
  const auto headroom = std::ranges::find(capacity.sizing->figures, "headroom", &Figure::id);
  if (headroom == capacity.sizing->figures.end() || !headroom->value) return {};
  return {fmt::format("The limit is {} times the peak of {} a second ({}).", headroom->text(),
                      format_number(capacity.sizing->peak_rate), capacity.sizing->demand),
          *headroom->value < 1 ? Tone::bad : Tone::plain};
}

}  // namespace

std::vector<Highlight> top_findings(const Report& report) {
  std::vector<Highlight> highlights;
  for (const Finding* finding : groups_of(report).changes) {
    if (highlights.size() == kHighlights) break;
    if (finding->left_out_because.empty()) highlights.push_back(highlight_of(*finding));
  }
  return highlights;
}

Text room_left(const Report& report) {
  if (report.capacity) return room_by_search(*report.capacity);
  if (!report.run || (report.command != "tune" && report.command != "stress")) return {};
  const std::string search = "Run headroom capacity to find the highest rate.";
  if (!report.bottleneck) return {"Not measured. " + search, Tone::muted};
  if (report.bottleneck->reached) {
    const Resource limit = report.bottleneck->limit;
    if (limit == Resource::serial_client || limit == Resource::generator) {
      return {"Not measured: the load's own client set the pace, and not the store. " + search,
              Tone::muted};
    }
    return {
        fmt::format("None: this load reaches the limit, which is {}. {}", name_of(limit), search),
        Tone::warning};
  }
  std::vector<std::string> uses;
  for (const Bottleneck::Use& use : report.bottleneck->in_use) {
    if (uses.size() == kHighlights) break;
    uses.push_back(fmt::format("{} {}", use.what, format_share(std::max(0.0, 1 - use.mean))));
  }
  if (uses.empty()) return "No resource ran out under this load. " + search;
  return fmt::format("Unused on average{}: {}. {}",
                     report.command == "tune" ? ", before any change" : "", joined(uses), search);
}

}  // namespace headroom::reports
