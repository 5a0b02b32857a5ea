#include <algorithm>

#include "base/units.h"
#include "model/server/server_record.h"
#include "reports/inspect/sections.h"

namespace headroom::reports::live {
namespace {

Sheet files_sheet(const std::vector<StoreFile>& files) {
  const auto mean = [](std::optional<double> ms) { return ms ? format_ms(*ms) : ""; };
  const auto size = [](std::optional<double> bytes) { return bytes ? format_bytes(*bytes) : ""; };
  Sheet sheet{"Files", {"File", "Holds", "Volume", "Size", "In use", "A read", "A write"}};
  for (const StoreFile& file : files) {
    const char* own = file.kind == StoreFile::Kind::log ? "log" : "data";
    sheet.rows.push_back({file.name, file.kind == StoreFile::Kind::temporary ? "tempdb" : own,
                          file.volume, size(file.bytes), size(file.used_bytes), mean(file.read_ms),
                          mean(file.write_ms)});
  }
  return sheet;
}

Sheet waits_sheet(const std::string& title, std::vector<WaitTotal> waits) {
  constexpr std::size_t kMost = 10;
  waits.resize(std::min(waits.size(), kMost));
  Sheet sheet{title, {"Wait", "In all", "Times", "Each"}};
  for (const WaitTotal& wait : waits) {
    sheet.rows.push_back({wait.event, format_ms(wait.ms), format_number(wait.count),
                          format_ms(ratio(wait.ms, wait.count))});
  }
  return sheet;
}

Sheet procedures_sheet(std::vector<ProcedureTotal> procedures) {
  constexpr std::size_t kMost = 10;
  procedures.resize(std::min(procedures.size(), kMost));
  Sheet sheet{"Procedures, since each was compiled",
              {"Procedure", "In all", "Calls", "Longest", "On a processor", "Reads a call"}};
  for (const ProcedureTotal& one : procedures) {
    sheet.rows.push_back({one.name.label(), format_ms(one.ms), format_number(one.calls),
                          format_ms(one.longest_ms), format_ms(one.processor_ms),
                          format_number(ratio(one.reads, one.calls))});
  }
  return sheet;
}

Sheet limits_sheet(const std::vector<ServiceLimit>& limits) {
  Sheet sheet{"The service tier's limits, in the last hour",
              {"Limit on", "Mean use", "Peak", "Time at the limit"}};
  for (const ServiceLimit& one : limits) {
    sheet.rows.push_back({one.resource, format_share(one.mean), format_share(one.peak),
                          format_share(one.time_at_limit)});
  }
  return sheet;
}

}  // namespace

Section record_section(const Run& run) {
  if (!run.server.record) return {};
  Section section{"Since the server started"};
  section.blocks.add(files_sheet(run.server.files));
  const ServerRecord& record = *run.server.record;
  section.blocks.add(waits_sheet("What the instance's statements waited for",
                                 record.waits.value_or(std::vector<WaitTotal>())));
  if (record.sample) {
    section.blocks.add(waits_sheet(
        "Of that, in the last " + format_ms(1000 * record.sample->seconds), record.sample->waits));
  }
  section.blocks.add(procedures_sheet(record.procedures.value_or(std::vector<ProcedureTotal>())));
  section.blocks.add(limits_sheet(record.limits.value_or(std::vector<ServiceLimit>())));
  return section;
}

}  // namespace headroom::reports::live
