#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/live/forms.h"
#include "advisors/snippets.h"
#include "advisors/usage.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "base/units.h"
#include "sql/abridge.h"

namespace headroom::advisors::live {
namespace {

constexpr double kStalledMs = 1000;
constexpr double kStoppedMs = 10'000;

std::string shown(const std::string& sql) { return sql.empty() ? "(not shown)" : abridged(sql); }

Grid grid_of(const Chain& chain) {
  Grid grid{.title = "Who waits behind it",
            .columns = {"Place in line", "Sessions", "Lock", "Statement"}};
  for (const Chain::Link& link : chain.links) {
    grid.rows.push_back(
        {std::to_string(link.depth), std::to_string(link.sessions), link.lock, shown(link.sql)});
  }
  return grid;
}

// One statement that waits for a whole table's lock makes all later ones queue behind it.
const Chain::Link* amplifier_of(const Chain& chain) {
  const bool is_deep = !chain.links.empty() && chain.links.back().depth > 1;
  return is_deep && chain.links.front().lock == "relation" ? &chain.links.front() : nullptr;
}

Proposal stalled_behind(const Chain& chain) {
  const Culprit& head = chain.head;
  const bool goes_on = !head.end_sql.empty();
  Finding finding{
      .severity =
          goes_on && chain.longest_wait_ms >= kStoppedMs ? Severity::critical : Severity::warning,
      .subject = {About::session, name_of(head)},
      .summary = fmt::format(
          "{} for {} behind {}{}.",
          goes_on ? format_count(chain.waiting, "session has waited", "sessions have waited")
                  : format_count(chain.waiting, "session waited", "sessions waited"),
          format_ms(chain.longest_wait_ms), name_of(head),
          head.idle ? ", which left its transaction idle" : ""),
      .action = goes_on ? fmt::format("End the transaction of {}.", name_of(head))
                        : fmt::format("Keep the transactions of {} short.", name_of(head)),
      .evidence = {fmt::format(
          "Its transaction was open for at least {}, and blocked others in {} of the samples.",
          format_ms(head.transaction_age_ms), format_share(chain.share_of_run))},
      .caveats = {"Ending a transaction undoes its work, which can take as long as doing it did."},
      .grids = {grid_of(chain)},
      .snippets = ending(head)};
  if (!head.sql.empty()) {
    finding.evidence.push_back(fmt::format(
        "{} {}.", head.idle ? "Its last statement was" : "It was running", cited(head.sql)));
  }
  if (const Chain::Link* link = amplifier_of(chain)) {
    finding.evidence.push_back(
        fmt::format("The others queue behind {}, which waits to lock a whole table. Cancelling "
                    "that frees them too.",
                    cited(shown(link->sql))));
  }
  return {.finding = std::move(finding), .load_share = 1};
}

}  // namespace

std::vector<Proposal> blocking_chains(const Run& run) {
  std::vector<Proposal> proposals;
  for (const Chain& chain : run.live->chains) {
    // Of those that have let go, only the worst is worth telling.
    const bool is_news = proposals.empty() || !chain.head.end_sql.empty();
    // A session that waits for an advisory lock is most often a spare, waiting to lead.
    const bool is_spare =
        chain.head.idle && chain.links.size() == 1 && chain.links.front().lock == "advisory";
    if (chain.longest_wait_ms >= kStalledMs && is_news && !is_spare)
      proposals.push_back(stalled_behind(chain));
  }
  return proposals;
}

Advice deadlock(const Run& run) {
  const Live& live = *run.live;
  if (!live.counts.deadlocks)
    return {.not_checked = {{.reason = "The server showed no count of deadlocks."}}};
  if (live.all_time.deadlocks.value_or(0) <= 0) return {};
  const auto in_all = static_cast<std::uint64_t>(*live.all_time.deadlocks);
  const auto lately = static_cast<std::uint64_t>(*live.counts.deadlocks);
  Finding finding{
      .actor = Actor::authors,
      .subject = {About::load, "deadlocks"},
      .summary = fmt::format("The server has counted {} in all, but none in {}.",
                             format_count(in_all, "deadlock"), period_of(run)),
      .caveats = {"The server's log names both sides of each: `headroom digest` lists them."}};
  if (lately == 0) return only(std::move(finding));

  finding.severity = Severity::warning;
  finding.summary = fmt::format("Transactions take the same locks in different orders: {} in {}.",
                                format_count(lately, "deadlock"), period_of(run));
  finding.action =
      "Take locks in one order everywhere: tables in a fixed sequence, and the rows of each by "
      "key, "
      "before writing any.";
  if (!run.activity.blockings.empty()) {
    const Blocking& worst = run.activity.blockings.front();
    finding.evidence.push_back(fmt::format("Most often {} waited for {}.",
                                           cited(shown(worst.waiter_sql)),
                                           cited(shown(worst.holder_sql))));
    const Usage waiters =
        usage_where(run, [&](const Statement& one) { return one.sql == worst.waiter_sql; });
    for (const Table& table : run.catalog.tables) {
      if (waiters.empty() || !has_access(run, *waiters.statements.front(), table, takes_row_locks))
        continue;
      if (auto snippet = ordered_locking(run, table)) finding.snippets.push_back(*snippet);
    }
  }
  return {.proposals = {{.finding = std::move(finding), .load_share = 1}}};
}

}  // namespace headroom::advisors::live
