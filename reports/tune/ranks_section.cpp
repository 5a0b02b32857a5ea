#include "base/units.h"
#include "model/commands/ranks.h"
#include "reports/sections.h"
#include "reports/wording.h"

namespace headroom::reports {

Section ranks_section(const Report& report) {
  Section section{.title = "Load machines"};
  if (!report.ranks) return section;
  Sheet sheet{
      .title = "Ranks under " + report.ranks->launcher,
      .columns = {"Rank", "Host", "Operations", "A second", "Cores used", "Started late by"}};
  for (const Rank& rank : report.ranks->each) {
    std::uint64_t ok = 0;
    for (const auto& [operation, times] : rank.ok) ok += times;
    sheet.rows.push_back({std::to_string(rank.rank), rank.host,
                          rank.reported ? Text(count(ok)) : Text("lost", Tone::bad),
                          figure(rank.per_second, format_number),
                          figure(rank.generator_cores, format_number),
                          figure(rank.late_ms, format_ms)});
  }
  section.blocks.add(std::move(sheet));
  return section;
}

}  // namespace headroom::reports
