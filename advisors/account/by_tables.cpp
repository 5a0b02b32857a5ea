#include "advisors/account/by_tables.h"

#include <algorithm>
#include <set>

#include "advisors/index_facts.h"
#include "advisors/usage.h"
#include "model/accesses.h"
#include "model/traits.h"
#include "model/units.h"

namespace headroom::advisors {
namespace {

// Of the time of the statements that name the table.
double share_of_table(const Statement& statement, const Table& table, const Run& run) {
  double own_ms = 0;
  double nested_ms = 0;  // may be a part of `own_ms`
  for (const Statement* user : usage_of(run, table).statements)
    (user->nested ? nested_ms : own_ms) += user->work.server_ms;
  return ratio(statement.work.server_ms, std::max(own_ms, nested_ms));
}

}  // namespace

double rows_read_by(const Statement& statement, const Run& run) {
  constexpr double kMostly = 0.7;
  constexpr double kMostRowsInAMs = 50'000;
  // Time shares the rows out, so it must not hold the wait for a commit.
  if (!statement.shape || traits_of(run.server.dialect).times_commits) return 0;
  std::set<const Table*> tables;
  for (const Access& access : statement.shape->accesses) {
    if (access.write != Write::insert) tables.insert(run.catalog.find_table(access.table));
  }
  double rows = 0;
  for (const Table* table : tables) {
    if (!table || indexes::is_tiny(*table)) continue;
    double read = table->activity.rows_scanned;
    for (const Index* index : run.catalog.indexes_on(table->name)) read += index->entries_read;
    const double share = share_of_table(statement, *table, run);
    if (share >= kMostly) rows += share * read;
  }
  return ratio(std::min(rows, kMostRowsInAMs * statement.work.server_ms), statement.calls);
}

bool takes_much_of_a_table(const Statement& statement, const Run& run) {
  constexpr double kMany = 2000;
  constexpr double kVeryMany = 10'000;
  const double rows = rows_per_call(statement);
  const auto is_mostly_taken = [&](const Access& access) {
    const Table* table = run.catalog.find_table(access.table);
    return table && 4 * rows >= table->after.rows;
  };
  return rows >= kVeryMany || (rows >= kMany && statement.shape &&
                               std::ranges::all_of(statement.shape->accesses, is_mostly_taken));
}

bool may_rewrite_in_vain(const Statement& statement, Tokens tokens, const Run& run) {
  constexpr double kManyUpdated = 100;
  constexpr double kUpdatesInALife = 5;
  const Access* write = statement.shape ? first_write(*statement.shape) : nullptr;
  const Table* table = write ? run.catalog.find_table(write->table) : nullptr;
  if (!table || write->columns_written.empty() || rows_per_call(statement) < kManyUpdated)
    return false;
  // Rows that it takes out of the state that it picks them by do not come again.
  const auto uses_rows_up = [&](const Access& access) {
    return std::ranges::any_of(access.filters, [&](const Filter& filter) {
      return filter.comparison != Comparison::range &&
             std::ranges::count(write->columns_written, filter.column) > 0;
    });
  };
  // The clock, a value for each row from the client, or a test that the value differs.
  const auto brings_news = [](const Token& token) {
    return token.is_any({"now", "clock_timestamp", "current_timestamp", "localtimestamp",
                         "statement_timestamp", "getdate", "sysutcdatetime", "unnest", "values",
                         "json_to_recordset", "jsonb_to_recordset", "distinct"});
  };
  return statement.work.rows > kUpdatesInALife * table->activity.inserts &&
         std::ranges::none_of(statement.shape->accesses, uses_rows_up) &&
         std::ranges::none_of(tokens, brings_news);
}

}  // namespace headroom::advisors
