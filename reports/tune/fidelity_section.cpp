#include "reports/tune/fidelity_section.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/capture/fidelity.h"
#include "model/limits.h"

namespace headroom::reports {
namespace {

std::string side_by_side(std::optional<double> production, std::optional<double> here) {
  return fmt::format("{} / {}", production ? format_number(*production) : "-",
                     here ? format_number(*here) : "-");
}

std::string ground_of(const Fidelity& fidelity) {
  if (!fidelity.stand_in) return "The captured load ran on the rows that were given.";
  return fidelity.store_scale == 1 ? "The captured load ran on a stand-in, whose rows are made up."
                                   : fmt::format(
                                         "The captured load ran on a stand-in with {} times "
                                         "production's rows, all made up.",
                                         format_number(fidelity.store_scale));
}

Text share_of(const Fidelity& fidelity) {
  return {fmt::format("{} Statements with {} of production's time do the same work here.",
                      ground_of(fidelity), format_share(fidelity.reproduced_share)),
          fidelity.reproduced_share < limits::kHealthyShare ? Tone::warning : Tone::plain};
}

const char* sameness_of(Fidelity::Basis basis) {
  return basis == Fidelity::Basis::counters ? "Same work"
         : basis == Fidelity::Basis::plan   ? "Same plan"
                                            : "No faster";
}

}  // namespace

Section fidelity_section(const Report& report) {
  constexpr std::size_t kLargest = 15;
  constexpr std::size_t kMostShown = 40;
  Section section{"Likeness to production"};
  if (!report.run || !report.run->fidelity) return section;
  const Fidelity& fidelity = *report.run->fidelity;
  section.blocks.add(share_of(fidelity));
  Sheet sheet{
      "In production / here",
      {"Statement", "Time", "Calls per second", "Rows per call", "Buffers per call", "Result"}};
  for (const Fidelity::Line& line : fidelity.statements) {
    if (sheet.rows.size() >= (line.difference.empty() ? kLargest : kMostShown)) continue;
    sheet.rows.push_back(
        {shortened(line.sql, 90), format_share(line.time_share),
         side_by_side(line.production.calls_per_second, line.here.calls_per_second),
         side_by_side(line.production.rows, line.here.rows),
         side_by_side(line.production.buffers, line.here.buffers),
         line.difference.empty() ? Text(sameness_of(line.basis), Tone::good)
                                 : Text("It " + line.difference, Tone::warning)});
  }
  section.blocks.add(std::move(sheet));
  section.blocks.add(Bullets{"", fidelity.notes});
  return section;
}

std::vector<Text> fidelity_remarks(const Report& report) {
  if (!report.run || !report.run->fidelity) return {};
  return {share_of(*report.run->fidelity)};
}

}  // namespace headroom::reports
