#include "model/server/live.h"
#include "reports/sections.h"

namespace headroom::reports {

Section scheduler_section(const Report& report) {
  const Scheduler* scheduler = report.scheduler.get();
  // A saved report may name it only there.
  if (!scheduler && report.run && report.run->live && report.run->live->scheduler) {
    scheduler = &*report.run->live->scheduler;
  }
  if (!scheduler) return {};
  Section section{scheduler->name + " and its settings"};
  Sheet sheet{"", {"What", "Setting", "Where"}};
  for (const Scheduler::Setting& setting : scheduler->settings)
    sheet.rows.push_back({setting.about, setting.name, setting.where});
  section.blocks.add(sheet);
  section.blocks.add(Bullets{"", scheduler->notes});
  section.blocks.add(Facts{{"Client library", scheduler->client}, {"Manual", scheduler->manual}});
  return section;
}

}  // namespace headroom::reports
