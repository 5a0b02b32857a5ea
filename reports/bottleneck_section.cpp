#include "reports/bottleneck_section.h"

#include "base/units.h"
#include "model/commands/bottleneck.h"

namespace headroom::reports {
namespace {

Text summary_of(const Bottleneck& bottleneck) {
  return {bottleneck.summary, bottleneck.reached ? Tone::warning : Tone::plain};
}

}  // namespace

Section bottleneck_section(const Report& report) {
  Section section{"What it is waiting for"};
  if (!report.bottleneck) return section;
  const Bottleneck& bottleneck = *report.bottleneck;
  section.blocks.add(summary_of(bottleneck));
  section.blocks.add(Text(bottleneck.why_it_looks_idle));
  section.blocks.add(Text(bottleneck.fix));
  Ranking use{.title = "In use, on average", .format = format_share, .full_scale = 1};
  for (const Bottleneck::Use& one : bottleneck.in_use) {
    use.rows.push_back({one.what, one.mean, one.peak ? "peak " + format_share(*one.peak) : ""});
  }
  section.blocks.add(use);
  Ranking time{
      .title = "Where the connections' time went", .format = format_share, .full_scale = 1};
  for (const Bottleneck::TimeSpent& part : bottleneck.time) {
    time.rows.push_back({part.on, part.share, format_number(part.connections) + " connections"});
  }
  section.blocks.add(time);
  section.blocks.add(Bullets{"Evidence", bottleneck.evidence});
  section.blocks.add(Bullets{"Caveats", bottleneck.caveats});
  return section;
}

// One entry, so that none of it is ever left out.
void show_bottleneck(const Report& report, Screen& screen) {
  if (!report.bottleneck) return;
  const Bottleneck& bottleneck = *report.bottleneck;
  screen.part();
  screen.entry("", summary_of(bottleneck), 2);
  if (!bottleneck.why_it_looks_idle.empty()) screen.more("", bottleneck.why_it_looks_idle, 2);
  if (bottleneck.host_is_shared && !bottleneck.caveats.empty()) {
    screen.more("", {bottleneck.caveats.front(), Tone::warning}, 1);
  }
}

}  // namespace headroom::reports
