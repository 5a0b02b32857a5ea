#include "advisors/relief.h"

#include <algorithm>

#include "advisors/indexes/facts.h"
#include "advisors/pages/upkeep.h"
#include "base/units.h"

namespace headroom::advisors {

void blame(const Usage& usage, const std::function<double(const Statement&)>& wasted,
           Finding& finding) {
  constexpr double kBuffersForARow = 4;
  for (const Statement* statement : usage.statements) {
    const double buffers = buffers_per_call(*statement);
    const double spare = buffers - kBuffersForARow * std::max(1.0, rows_per_call(*statement));
    finding.statements.push_back(
        {statement->sql, ratio(std::max(0.0, std::min(spare, wasted(*statement))), buffers)});
  }
}

double relief_of_share(const Proposal& proposal, const Run& run) {
  double own = 0;
  double nested = 0;  // may be a part of `own`
  for (const std::string& sql : proposal.aim.statements) {
    if (const Statement* statement = run.find_statement(sql))
      (statement->nested ? nested : own) += run.share_of_work(*statement);
  }
  const double share = std::max(own, nested);
  return proposal.load_share >= share ? 1 : proposal.load_share / share;
}

double relief_for_writers(const Proposal& proposal, const Run& run) {
  return proposal.load_share > 0 ? std::min(kMostWritersRelief, relief_of_share(proposal, run)) : 0;
}

bool scans_whole(const Run& run, const Statement& statement, const Table& table) {
  if (statement.plan)
    return std::ranges::count(scans_of(run, statement, table), "Seq Scan", &PlanNode::operation) >
           0;
  return table.activity.whole_scans > 0 &&
         buffers_per_call(statement) >= indexes::pages_of(table) / 2 &&
         has_access(run, statement, table, [](const Access&) { return true; });
}

double buffers_on_dead_rows(const Run& run, const Statement& statement, const Table& table,
                            bool pins) {
  constexpr double kEntriesInAPage = 100;
  constexpr double kScatter = 2;
  const auto searches = [](const Access& access) { return access.write != Write::insert; };
  if (!has_access(run, statement, table, searches) && scans_of(run, statement, table).empty())
    return 0;
  const double left_dead = rows_churned(table) - (pins ? 0 : table.activity.heap_only_updates);
  const double dead = std::max({table.before.dead_rows, table.after.dead_rows, left_dead});
  const double share = ratio(dead, dead + table.after.rows);
  const double spread_evenly = share * buffers_per_call(statement);
  if (scans_whole(run, statement, table)) return spread_evenly;
  // At worst they all lie in front of the first live row, as at the head of a queue.
  const double in_front =
      pins ? dead : dead / kEntriesInAPage + kScatter * share * indexes::pages_of(table);
  return std::max(spread_evenly, in_front);
}

bool could_read(const Access& access, const Index& index) {
  const auto is_indexed = [&](const std::string& column) {
    return std::ranges::count(index.columns, column) > 0;
  };
  return std::ranges::any_of(access.filters, is_indexed, &Filter::column) ||
         std::ranges::any_of(access.order, is_indexed, &Key::column);
}

}  // namespace headroom::advisors
