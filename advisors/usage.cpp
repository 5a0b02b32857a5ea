#include "advisors/usage.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "advisors/wording.h"
#include "base/units.h"

namespace headroom::advisors {
namespace {

void collect_scans(const Run& run, const PlanNode& node, const Table& table,
                   std::vector<const PlanNode*>& scans) {
  if (node.table && node.loops > 0 && node.operation.ends_with("Scan") &&
      run.catalog.find_table(*node.table) == &table) {
    scans.push_back(&node);
  }
  for (const PlanNode& child : node.children) collect_scans(run, child, table, scans);
}

}  // namespace

Aim Usage::aim() const {
  std::set<std::string> operations;
  Aim aim;
  for (const Statement* statement : statements) {
    operations.insert(statement->operations.begin(), statement->operations.end());
    aim.statements.push_back(statement->sql);
  }
  aim.operations = {operations.begin(), operations.end()};
  return aim;
}

Usage usage_where(const Run& run, const std::function<bool(const Statement&)>& test) {
  Usage usage;
  double buffers = 0;
  for (const Statement& statement : run.statements) {
    if (!test(statement)) continue;
    usage.statements.push_back(&statement);
    buffers += statement.work.buffers * statement.weight;
  }
  usage.share = std::min(1.0, ratio(buffers, run.total_work().buffers));
  return usage;
}

Usage usage_of(const Run& run, const Table& table) {
  return usage_where(run, [&](const Statement& statement) {
    return has_access(run, statement, table, [](const Access&) { return true; }) ||
           !scans_of(run, statement, table).empty();
  });
}

bool has_access(const Run& run, const Statement& statement, const Table& table,
                const AccessTest& test) {
  return statement.shape &&
         std::ranges::any_of(statement.shape->accesses, [&](const Access& access) {
           return run.catalog.find_table(access.table) == &table && test(access);
         });
}

std::vector<const PlanNode*> scans_of(const Run& run, const Statement& statement,
                                      const Table& table) {
  std::vector<const PlanNode*> scans;
  if (statement.plan) collect_scans(run, *statement.plan, table, scans);
  return scans;
}

bool takes_row_locks(const Access& access) {
  return access.locks_rows || access.write == Write::update || access.write == Write::remove ||
         !access.columns_written.empty();
}

double buffers_per_call(const Statement& statement) {
  return ratio(statement.work.buffers, statement.calls);
}

double rows_per_call(const Statement& statement) {
  return ratio(statement.work.rows, statement.calls);
}

std::string cost_sentence(const Run& run, const Statement& statement) {
  return fmt::format("{} touches {} {} a call, {} of the load's work.", cited(statement),
                     format_number(buffers_per_call(statement)), run.server.work_unit,
                     format_share(run.share_of_work(statement)));
}

std::vector<std::string> row_key(const Catalog& catalog, const Table& table) {
  const auto is_never_null = [&](const Key& key) {
    const Column* column = find_column(table, key.column);
    return column && !column->nullable;
  };
  std::vector<std::string> best;
  for (const Index* index : catalog.indexes_on(table.name)) {
    if (!index->unique || !index->valid || !index->predicate.empty()) continue;
    if (index->keys.empty() || !std::ranges::all_of(index->keys, is_never_null)) continue;
    if (!best.empty() && best.size() <= index->keys.size()) continue;
    best.clear();
    for (const Key& key : index->keys) best.push_back(key.column);
  }
  return best;
}

}  // namespace headroom::advisors
