#include "trials/gate/table_use.h"

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "sql/tokens.h"
#include "trials/gate/migration/revisions.h"

namespace headroom::gate {
namespace {

// A statement takes its locks even where it finds no row, which the counters do not show.
void add_accesses(const Statement& statement, const Catalog& catalog, TableUses& uses) {
  const bool is_for_update =
      on_one_line(lower_case(statement.sql)).find("for update") != std::string::npos;
  for (const Access& access : statement.shape->accesses) {
    const Table* table = catalog.find_table(access.table);
    if (!table) continue;
    TableUse& use = uses[table->name];
    use.reads = true;
    use.writes |= access.write != Write::none;
    use.inserts |= access.write == Write::insert;
    use.locks_keys |= access.write == Write::remove || (access.locks_rows && is_for_update);
    use.locks_rows |=
        access.locks_rows || access.write == Write::update || access.write == Write::remove;
  }
}

void add_views(const Statement& statement, const Catalog& catalog, TableUses& uses) {
  for (const Token& token : scan(statement.sql, catalog.dialect)) {
    for (const Definition& view : catalog.views) {
      if (token.is_name() && token.value() == view.name.name) uses[view.name].reads = true;
    }
  }
}

}  // namespace

TableUses table_uses(const Run& baseline, const GateLimits& limits,
                     const std::vector<ProductionRows>& production) {
  constexpr double kDwarfedBy = 10;
  TableUses uses;
  double most_rows = 0;
  for (const Table& table : baseline.catalog.tables) {
    const TableActivity& did = table.activity;
    const bool writes = did.inserts + did.updates + did.deletes > 0;
    uses[table.name] = {.rows = table.before.rows,
                        .reads = writes || did.whole_scans + did.index_scans > 0,
                        .locks_rows = did.updates + did.deletes > 0,
                        .writes = writes,
                        .inserts = did.inserts > 0,
                        .locks_keys = did.deletes > 0};
    if (!is_bookkeeping(table.name.name)) most_rows = std::max(most_rows, table.before.rows);
  }
  for (const Statement& statement : baseline.statements) {
    if (statement.shape) add_accesses(statement, baseline.catalog, uses);
    add_views(statement, baseline.catalog, uses);
  }
  // Where every table is small, the store is merely a small one.
  for (auto& [name, use] : uses) {
    const bool is_small =
        use.rows == 1 || (use.rows < limits.small_table && use.rows * kDwarfedBy <= most_rows);
    use.is_lookup = !use.inserts && (is_bookkeeping(name.name) || (use.rows > 0 && is_small));
    for (const ProductionRows& given : production) {
      if (given.names(name)) {
        use.production_rows = given.rows;
        use.is_lookup = given.rows < limits.small_table;
        break;
      }
      // A table that the user did not name grows in step with the largest.
      if (given.table.empty() && !use.is_lookup)
        use.production_rows = given.rows * ratio(use.rows, most_rows);
    }
  }
  return uses;
}

}  // namespace headroom::gate
