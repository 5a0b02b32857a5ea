#include "advisors/indexes/needs.h"

#include <functional>

#include "advisors/account/effort.h"
#include "advisors/indexes/facts.h"
#include "base/units.h"
#include "model/traits.h"
#include "sql/kinds.h"

namespace headroom::advisors::indexes {
namespace {

// Buffers for each call, beyond a descent.
constexpr double kLeastWaste = 8;
constexpr double kLeastWasteToCover = 24;
// Below this, a scan that drops no row and gets many from each buffer is as good as it need be.
constexpr double kCheapScan = 64;
constexpr double kDenseRowsPerBuffer = 10;
// A plan is one call. One that did much less than the average call says little about the others.
constexpr double kTypicalShare = 0.25;
// No index beats a whole scan that keeps this share of the rows.
constexpr double kUnselectiveShare = 0.3;

double per_call(const Statement& statement, double total) { return ratio(total, statement.calls); }

void add_up(const PlanNode& node, const Table& table, Reading& reading) {
  const bool scans_it = node.table && node.operation.ends_with("Scan") &&
                        (*node.table == table.name || contains(table.partitions, *node.table));
  if (scans_it) {
    reading.buffers += node.buffers;
    reading.rows_kept += node.rows * node.loops;
    reading.rows_removed += node.rows_removed * node.loops;
    reading.whole = reading.whole || (node.operation == "Seq Scan" && node.buffers > 1);
    if (!node.index.empty()) add_once(reading.indexes, node.index);
  }
  for (const PlanNode& child : node.children) {
    // Under a scan lie its bitmaps, which are its own work, and subqueries, which are not.
    const bool is_bitmap = child.operation.starts_with("Bitmap") && !child.table;
    if (scans_it && !is_bitmap) reading.buffers -= child.buffers;
    if (scans_it && is_bitmap && !child.index.empty()) add_once(reading.indexes, child.index);
    add_up(child, table, reading);
  }
}

std::optional<Reading> reading_of(const Statement& statement, const Table& table) {
  const std::optional<PlanNode>& plan = statement.plan;
  if (!plan || plan->buffers <= 0) return std::nullopt;
  if (plan->buffers < kTypicalShare * per_call(statement, statement.work.buffers)) {
    return std::nullopt;
  }
  Reading reading;
  add_up(*plan, table, reading);
  return reading;
}

// Roughly the buffers that the whole load spent on finding rows in the table.
double search_work(const Relation& name, const Catalog& catalog) {
  const Table* table = catalog.find_table(name);
  if (!table) return 0;
  double buffers = 1 + table->activity.whole_scans * pages_of(*table);
  for (const Index* index : catalog.indexes_on(name)) buffers += index->entries_read;
  return buffers;
}

// Without a plan: what writing its rows cannot explain, shared out by the tables' counters.
double estimated_buffers(const Statement& statement, const Table& table, const Catalog& catalog) {
  double buffers = per_call(statement, statement.work.buffers);
  double all_tables = 0;
  std::vector<Relation> counted;
  for (const Access& access : statement.shape->accesses) {
    if (access.write != Write::none) {
      const auto indexes = static_cast<double>(catalog.indexes_on(access.table).size());
      const double entries = access.write == Write::remove ? 0 : indexes;
      buffers -= per_call(statement, statement.work.rows) * (1 + entries) * kDescentBuffers;
    }
    if (!contains(counted, access.table)) all_tables += search_work(access.table, catalog);
    counted.push_back(access.table);
  }
  return buffers * ratio(search_work(table.name, catalog), all_tables);
}

double waste_of(const Need& need, const Catalog& catalog) {
  const Statement& statement = *need.statement;
  if (never_finished(statement)) return pages_of(*need.table);
  const double buffers = need.reading ? per_call(statement, statement.work.buffers) *
                                            ratio(need.reading->buffers, statement.plan->buffers)
                                      : estimated_buffers(statement, *need.table, catalog);
  return buffers - kDescentBuffers;
}

bool discards_sorted_rows(const Need& need) {
  const double returned = per_call(*need.statement, need.statement->work.rows);
  return need.access->limited && need.reading->rows_kept > 10 * (returned + 1);
}

bool is_cheap_enough(const Need& need) {
  if (need.waste < kLeastWaste) return true;
  if (!need.reading || need.waste >= kCheapScan) return false;
  const Reading& reading = *need.reading;
  return !reading.whole && reading.rows_removed == 0 && !discards_sorted_rows(need) &&
         reading.rows_kept >= kDenseRowsPerBuffer * reading.buffers;
}

// The planner had the index and still did much needless work, so it is not the fix it seems.
bool was_passed_over(const Index& index, const Need& need) {
  if (!was_scanned(index) && !never_finished(*need.statement)) return true;
  if (!need.reading || contains(need.reading->indexes, index.name.name)) return false;
  return need.reading->rows_removed > 10 * (need.reading->rows_kept + 10) ||
         discards_sorted_rows(need);
}

// An index on a prefix pattern's column may or may not have a collation that LIKE can use.
bool may_serve_prefix(const Index& index, const Access& access) {
  return !index.plain_keys && std::ranges::any_of(access.filters, [&](const Filter& filter) {
    return filter.comparison == Comparison::prefix && has_key(index.keys, key_of(filter));
  });
}

// A statement's shape lacks the constants that are no states, and on a live store those that we did
// not see. We take them for those of a partial index on the same columns if the plan uses that
// index or, where no plan can be had, if it is being scanned.
bool may_serve_unseen(const Index& index, Lookup lookup, const Need& need) {
  const bool is_used = need.statement->plan
                           ? need.reading && contains(need.reading->indexes, index.name.name)
                           : index.scans > 0 && (index.all_time_scans || need.statement->nested);
  if (!is_used) return false;
  const Access& access = *need.access;
  CreateIndex layout = layout_of(index);
  for (const Filter& test : access.filters) {
    const auto is_its = [&](const auto& part) { return part.column == test.column; };
    const auto names_values = [&](const Filter& other) {
      return is_its(other) && !other.constants.empty();
    };
    if (std::ranges::any_of(access.filters, names_values) ||
        std::ranges::none_of(layout.predicate, names_values)) {
      continue;
    }
    std::erase_if(layout.predicate, is_its);
    std::erase_if(lookup.equal, is_its);
    if (!lookup.sorted) std::erase_if(lookup.tail, is_its);
  }
  if (layout.predicate.size() == index.filters.size()) return false;
  const bool is_all_done = lookup.equal.empty() && lookup.tail.empty() && lookup.states.empty();
  return is_all_done ? indexes::implies(access, layout.predicate) : serves(layout, lookup, access);
}

bool is_served(Lookup lookup, const Need& need, const Catalog& catalog) {
  // Under a LIMIT, a condition that drops hardly a row need not be in the index.
  const bool drops_few = need.reading && need.reading->rows_removed <= need.reading->rows_kept &&
                         need.access->limited && !discards_sorted_rows(need);
  if (drops_few) std::erase_if(lookup.states, std::not_fn(is_single_state));
  // By default, MariaDB does not count the use of indexes.
  const TableActivity& activity = need.table->activity;
  const bool is_unseen = !traits_of(catalog.dialect).counts_index_use && !need.reading &&
                         activity.index_scans + activity.whole_scans <= 0;
  return std::ranges::any_of(catalog.indexes_on(need.table->name), [&](const Index* index) {
    return index->valid && (index->method == "btree" || !lookup.sorted) &&
           (is_unseen || !was_passed_over(*index, need)) &&
           (serves(layout_of(*index), lookup, *need.access) ||
            may_serve_prefix(*index, *need.access) || may_serve_unseen(*index, lookup, need) ||
            (drops_few && contains(need.reading->indexes, index->name.name)));
  });
}

// The table's own filters keep most rows, so an index pays only through a join or under a LIMIT.
bool is_unselective(const Lookup& lookup, const Need& need) {
  // Without a plan, nothing shows that a sum wants only some of the rows that it joins.
  if (!need.reading && lookup.from_join && need.may_want_all) return true;
  if (!need.reading || need.access->limited || lookup.from_join) return false;
  // The scan sees every state, but other tests may be in an index condition or a hash join.
  const bool states_only = lookup.equal.empty() && lookup.tail.empty();
  const bool scan_saw_all = need.reading->whole && need.statement->shape->accesses.size() == 1;
  if (!states_only && !scan_saw_all) return false;
  const Reading& reading = *need.reading;
  return reading.rows_kept > kUnselectiveShare * (reading.rows_kept + reading.rows_removed);
}

// It adds up a few rows, at the price of one lookup for each.
bool is_small_sum(const Need& need) {
  constexpr double kFewSummed = 1000;
  const std::optional<PlanEffort> plan = effort_of(*need.statement).plan;
  return plan && plan->rows_summed <= kFewSummed &&
         need.waste <= (kDescentBuffers + 1) * plan->rows_summed;
}

std::optional<Lookup> lookup_to_cover(const Need& need, const std::vector<Lookup>& all,
                                      const Catalog& catalog) {
  const Access& access = *need.access;
  if (access.write != Write::none || access.locks_rows || access.limited) return std::nullopt;
  if (need.waste < kLeastWasteToCover || never_finished(*need.statement) || need.may_want_all)
    return std::nullopt;
  // One buffer for each row that the client asked for is a fair price.
  const double returned = per_call(*need.statement, need.statement->work.rows);
  if (need.lookups.empty() && need.waste < kCheapScan + returned && need.waste < 4 * returned) {
    return std::nullopt;
  }
  if (need.lookups.empty() && is_small_sum(need)) return std::nullopt;
  const auto narrows = [](const Filter& filter) { return filter.comparison != Comparison::other; };
  if (all.empty() && std::ranges::any_of(access.filters, narrows)) return std::nullopt;

  const std::vector<Lookup>& choice = need.lookups.empty() ? all : need.lookups;
  const Lookup lookup = choice.empty() ? Lookup{} : choice.front();
  const auto covers = [&](const Index* index) {
    const CreateIndex layout = layout_of(*index);
    return index->valid && columns_missing(layout, access).empty() &&
           (all.empty() ? index->filters.empty()
                        : serves(layout, lookup, access) || may_serve_unseen(*index, lookup, need));
  };
  if (std::ranges::any_of(catalog.indexes_on(access.table), covers)) return std::nullopt;
  return lookup;
}

std::optional<Need> need_of(const Statement& statement, const Access& access, const Run& run) {
  const Table* table = run.catalog.find_table(access.table);
  if (!table || is_tiny(*table) || access.write == Write::insert) return std::nullopt;
  Need need{&statement, &access, table};
  need.reading = reading_of(statement, *table);
  need.waste = waste_of(need, run.catalog);
  need.may_want_all = !need.reading && !never_finished(statement) && is_rare(statement, run) &&
                      adds_up(scan(statement.sql, run.server.dialect));
  if (is_cheap_enough(need)) return std::nullopt;

  const std::vector<Lookup> all = lookups_of(access, *table, run.catalog);
  for (const Lookup& lookup : all) {
    if (!is_unselective(lookup, need) && !is_served(lookup, need, run.catalog)) {
      need.lookups.push_back(lookup);
    }
  }
  // Where the wanted order is served and the plan reads few rows, other ways in cannot do better.
  const bool order_is_served =
      !all.empty() && all.front().sorted && is_served(all.front(), need, run.catalog);
  const bool reads_many =
      need.reading && (need.reading->rows_removed > kCheapScan || discards_sorted_rows(need));
  if (order_is_served && (need.reading ? !reads_many : need.waste < kCheapScan)) {
    return std::nullopt;
  }
  need.to_cover = lookup_to_cover(need, all, run.catalog);
  if (need.lookups.empty() && !need.to_cover) return std::nullopt;
  return need;
}

}  // namespace

bool never_finished(const Statement& statement) {
  const auto timeouts = statement.errors.find(FailureKind::timeout);
  return statement.calls == 0 && timeouts != statement.errors.end() && timeouts->second > 0;
}

std::vector<Need> needs_of(const Statement& statement, const Run& run) {
  std::vector<Need> needs;
  if (!statement.shape || (statement.calls == 0 && !never_finished(statement))) return needs;
  if (is_rare_roll_up(statement, run)) return needs;
  for (const Access& access : statement.shape->accesses) {
    if (std::optional<Need> need = need_of(statement, access, run)) needs.push_back(*need);
  }
  std::ranges::stable_sort(needs, std::greater{}, &Need::waste);
  return needs;
}

bool would_meet(const CreateIndex& index, const Need& need) {
  if (index.table != need.table->name) return false;
  if (need.lookups.empty()) {
    return serves(index, *need.to_cover, *need.access) &&
           columns_missing(index, *need.access).empty();
  }
  return std::ranges::any_of(
      need.lookups, [&](const Lookup& lookup) { return serves(index, lookup, *need.access); });
}

bool enforces(const Statement& statement, const ForeignKey& key, const Catalog& catalog) {
  if (!statement.nested || !statement.shape || statement.shape->accesses.size() != 1) return false;
  const Access& access = statement.shape->accesses.front();
  const Table* parent = catalog.find_table(key.parent);
  const auto is_key_column = [&](const Filter& filter) {
    return filter.comparison == Comparison::equal && contains(key.columns, filter.column);
  };
  return access.table == key.table && (access.write != Write::none || access.locks_rows) &&
         parent && parent->activity.deletes + parent->activity.updates > 0 &&
         statement.sql.find(" OPERATOR(") != std::string::npos &&
         access.filters.size() == key.columns.size() &&
         std::ranges::all_of(access.filters, is_key_column);
}

}  // namespace headroom::advisors::indexes
