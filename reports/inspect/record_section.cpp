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

Sheet waits_sheet(std::vector<WaitTotal> waits) {
  constexpr std::size_t kMost = 10;
  waits.resize(std::min(waits.size(), kMost));
  Sheet sheet{"What the instance's statements waited for", {"Wait", "In all", "Times", "Each"}};
  for (const WaitTotal& wait : waits) {
    sheet.rows.push_back({wait.event, format_ms(wait.ms), format_number(wait.count),
                          format_ms(ratio(wait.ms, wait.count))});
  }
  return sheet;
}

}  // namespace

Section record_section(const Run& run) {
  if (!run.server.record) return {};
  Section section{"Since the server started"};
  section.blocks.add(files_sheet(run.server.files));
  section.blocks.add(waits_sheet(run.server.record->waits.value_or(std::vector<WaitTotal>())));
  return section;
}

}  // namespace headroom::reports::live
