#include <algorithm>

#include "advisors/sqlserver/forms.h"
#include "base/units.h"

namespace headroom::advisors::sqlserver {

const ServerRecord& record_of(const Run& run) {
  static const ServerRecord none;
  return run.server.record ? *run.server.record : none;
}

std::string span_of(const Run& run) {
  if (!run.live) return "during the run";
  const std::optional<double> seconds = record_of(run).seconds;
  return seconds ? "in the " + format_ms(*seconds * 1e3) + " since the server started"
                 : "since the server started";
}

WaitTotal waits_of(const Run& run, WaitKind kind) {
  WaitTotal total{.kind = kind};
  for (const WaitTotal& wait : record_of(run).waits.value_or(std::vector<WaitTotal>())) {
    total.count += wait.kind == kind ? wait.count : 0;
    total.ms += wait.kind == kind ? wait.ms : 0;
  }
  return total;
}

double share_of_waits(const Run& run, WaitKind kind) {
  double all = 0;
  for (const WaitTotal& wait : record_of(run).waits.value_or(std::vector<WaitTotal>())) {
    all += wait.ms;
  }
  return ratio(waits_of(run, kind).ms, all);
}

bool allows_page_locks(const Run& run, const Index& index) {
  const std::optional<std::vector<IndexLocks>>& all = record_of(run).index_locks;
  return !all || std::ranges::none_of(*all, [&](const IndexLocks& one) {
    return one.table == index.table && one.index == index.name.name && !one.allows_page_locks;
  });
}

}  // namespace headroom::advisors::sqlserver
