#include "advisors/account/by_tables.h"

#include <algorithm>
#include <set>

#include "advisors/indexes/facts.h"
#include "advisors/usage.h"
#include "base/units.h"
#include "model/accesses.h"
#include "model/traits.h"

namespace headroom::advisors {

constexpr double kManyWritten = 100;  // rows in a call

RowsRead::RowsRead(const Run& run) : run_(run) {
  // Time shares the rows out, so it must not hold the wait for a commit.
  if (traits_of(run.server.dialect).times_commits) return;
  for (const Statement& statement : run.statements) {
    const double ms = statement.work.server_ms;
    for (const Table* table : tables_of(statement)) {
      Use& use = uses_[table];
      (statement.nested ? use.nested_ms : use.own_ms) += ms;
      if (!statement.nested) use.squared_ms += ms * ratio(ms, statement.calls);
    }
  }
  for (auto& [table, use] : uses_) {
    use.rows = table->activity.rows_scanned;
    for (const Index* index : run.catalog.indexes_on(table->name)) use.rows += index->entries_read;
  }
}

double RowsRead::by(const Statement& statement) const {
  constexpr double kMostly = 0.7;
  constexpr double kMostRowsInAMs = 50'000;
  constexpr double kMostRowsInABuffer = 1500;
  constexpr double kLookupBuffers = 10;
  const double ms = statement.work.server_ms;
  double rows = 0;
  for (const Table* table : tables_of(statement)) {
    const auto found = uses_.find(table);
    if (found == uses_.end()) continue;
    const Use& use = found->second;
    const double share = ratio(ms, std::max(use.own_ms, use.nested_ms));
    const bool is_among_the_slow =
        !statement.nested &&
        ratio(ms, statement.calls) >= kMostly * ratio(use.squared_ms, use.own_ms);
    if (share >= kMostly || is_among_the_slow) rows += share * use.rows;
  }
  return std::min(ratio(std::min(rows, kMostRowsInAMs * ms), statement.calls),
                  kMostRowsInABuffer * std::max(0.0, buffers_per_call(statement) - kLookupBuffers));
}

std::set<const Table*> RowsRead::tables_of(const Statement& statement) const {
  std::set<const Table*> tables;
  if (!statement.shape) return tables;
  for (const Access& access : statement.shape->accesses) {
    const Table* table = run_.catalog.find_table(access.table);
    if (table && access.write != Write::insert && !indexes::is_tiny(*table)) tables.insert(table);
  }
  return tables;
}

double rows_written_by(const Statement& statement, const Run& run) {
  if (!statement.shape) return 0;
  double rows = 0;
  for (const Access& access : statement.shape->accesses) {
    const Table* table = run.catalog.find_table(access.table);
    if (!table || access.write == Write::none ||
        indexes::writers_of(run, table->name, {access.write}).size() != 1) {
      continue;
    }
    const TableActivity& did = table->activity;
    rows += access.write == Write::insert   ? did.inserts
            : access.write == Write::update ? did.updates
                                            : did.deletes;
  }
  return ratio(rows, statement.calls);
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
  constexpr double kUpdatesInALife = 5;
  const Access* write = statement.shape ? first_write(*statement.shape) : nullptr;
  const Table* table = write ? run.catalog.find_table(write->table) : nullptr;
  if (!table || write->columns_written.empty() || rows_per_call(statement) < kManyWritten)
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

const Table* table_replaced(const Statement& caller, const std::vector<const Statement*>& inside,
                            const Run& run) {
  std::map<Relation, std::map<Write, double>> written;
  for (const Statement* nested : inside) {
    if (const Access* write = nested->shape ? first_write(*nested->shape) : nullptr)
      written[write->table][write->write] += ratio(nested->work.rows, caller.calls);
  }
  for (auto& [table, rows] : written) {
    const double fewer = std::min(rows[Write::insert], rows[Write::remove]);
    if (fewer >= kManyWritten && 2 * fewer > std::max(rows[Write::insert], rows[Write::remove]))
      return run.catalog.find_table(table);
  }
  return nullptr;
}

}  // namespace headroom::advisors
