#include <fmt/core.h>

#include "advisors/rules.h"
#include "advisors/sqlserver/forms.h"
#include "base/units.h"
#include "model/limits.h"
#include "model/server/live.h"

namespace headroom::advisors::sqlserver {
namespace {

std::vector<std::string> lock_wait_sentences(const Run& run) {
  std::vector<std::string> sentences;
  for (const WaitTotal& wait : record_of(run).waits.value_or(std::vector<WaitTotal>())) {
    const bool is_for_worker = wait.event == "THREADPOOL";
    if (wait.kind != WaitKind::lock && !is_for_worker) continue;
    sentences.push_back(fmt::format(
        "{}: {} waits of {} on average{}.", wait.event, format_number(wait.count),
        format_ms(ratio(wait.ms, wait.count)),
        is_for_worker ? ", for a free worker, of which each blocked session keeps one" : ""));
  }
  return sentences;
}

double sessions_locked_out(const std::optional<WaitSample>& sample) {
  if (!sample) return 0;
  double ms = 0;
  for (const WaitTotal& wait : sample->waits) ms += wait.kind == WaitKind::lock ? wait.ms : 0;
  return ms / 1000 / sample->seconds;
}

void add_locked_indexes(const Run& run, Finding& finding) {
  constexpr std::size_t kMost = 10;
  constexpr double kWorthNamingMs = 1000;
  Grid grid{.title = "Waits for the rows and pages of each index",
            .columns = {"Table", "Index", "In all", "Waits", "Escalations to the table"}};
  for (const IndexLocks& one : record_of(run).index_locks.value_or(std::vector<IndexLocks>())) {
    if (one.ms < kWorthNamingMs || grid.rows.size() == kMost) break;
    if (grid.rows.empty()) {
      finding.summary += fmt::format(" In this database, most waited for {}{}: {}.",
                                     one.index.empty() ? "" : one.index + " on ", one.table.label(),
                                     format_ms(one.ms));
    }
    grid.rows.push_back({one.table.label(), one.index, format_ms(one.ms), format_number(one.waits),
                         format_number(one.escalations)});
  }
  if (!grid.rows.empty()) finding.grids.push_back(std::move(grid));
}

}  // namespace

// Where sessions cannot be watched, the instance's totals tell how much they wait, but not for
// whom.
Advice lock_contention(const Run& run) {
  constexpr double kLeastWaiting = 0.05;  // sessions, on average
  constexpr double kLeastWaitingNow = 0.5;
  constexpr double kLeastMs = 60'000;
  constexpr double kLongWaitMs = 1000;
  constexpr double kMsWithoutUptime = 36e5;
  Advice advice = kLockContention.in_run(run);
  const WaitTotal locks = waits_of(run, WaitKind::lock);
  const double share = share_of_waits(run, WaitKind::lock);
  const double lately = sessions_locked_out(record_of(run).sample);
  const bool wait_now = lately >= kLeastWaitingNow && run.activity.looks == 0;
  if (!run.live || (locks.ms < kLeastMs && !wait_now)) return advice;

  const double seconds = record_of(run).seconds.value_or(0);
  const double sessions = ratio(locks.ms, 1000 * seconds);
  const bool is_much =
      wait_now || (seconds > 0 ? sessions >= kLeastWaiting : locks.ms >= kMsWithoutUptime);
  const bool are_long =
      ratio(locks.ms, locks.count) >= kLongWaitMs && share >= limits::kWarningShare;
  if (!is_much && !are_long) return advice;
  Finding finding{
      // A watch shows whether they still wait.
      .severity = is_much && run.activity.looks == 0 ? Severity::warning : Severity::note,
      .actor = Actor::authors,
      .subject = {About::load, "lock waits"},
      .summary = wait_now ? fmt::format("On average {} sessions waited for locks in the sample.",
                                        format_number(lately))
                          : fmt::format("Sessions have waited {} for locks {}.",
                                        format_ms(locks.ms), span_of(run)),
      .action = run.live->chains.empty() ? "Inspect again while it is slow, to see who blocks "
                                           "whom, and keep those transactions short."
                                         : "Keep the transactions that block others short.",
      .evidence = lock_wait_sentences(run),
      .caveats =
          {"These totals are the whole instance's, so another database may have a part in them."},
      .basis = "The instance's totals of waits. No fix was tried."};
  if (seconds > 0) {
    finding.evidence.push_back(fmt::format("On average {} sessions were waiting {}.",
                                           format_number(sessions), span_of(run)));
  }
  add_locked_indexes(run, finding);
  advice.proposals.push_back({.finding = std::move(finding), .load_share = share});
  return advice;
}

}  // namespace headroom::advisors::sqlserver
