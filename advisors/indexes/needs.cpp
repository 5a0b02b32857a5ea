#include "advisors/indexes/needs.h"

#include <functional>
#include <iterator>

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
constexpr double kCheapScan = 64;
constexpr double kManyRowsMet = 1000;

double per_call(const Statement& statement, double total) { return ratio(total, statement.calls); }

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

bool leads_to(const Index& index, const Lookup& lookup, const Need& need) {
  return index.valid && (index.method == "btree" || (index.method == "hash" && !lookup.sorted)) &&
         (serves(layout_of(index), lookup, *need.access) || may_serve_prefix(index, *need.access) ||
          may_serve_unseen(index, lookup, need));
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

void add_other_ways(Need& need, const Catalog& catalog) {
  if (is_pinned(*need.access, *need.table, catalog)) return;
  need.choices = need.access->choices;
  if (!traits_of(catalog.dialect).index_methods) return;
  std::ranges::copy_if(need.access->filters, std::back_inserter(need.searches), is_search);
}

// A plan shows no row as removed where the scan passed over it inside the index.
bool skips_entries(const Index& index, const Access& access) {
  const auto is_tested = [&](const Key& key, bool for_one_value) {
    return std::ranges::any_of(access.filters, [&](const Filter& filter) {
      const Comparison how = filter.comparison;
      return has_key({key_of(filter)}, key) && how != Comparison::other &&
             (!for_one_value || how == Comparison::equal || how == Comparison::any_of ||
              how == Comparison::join || how == Comparison::is_null);
    });
  };
  const auto open =
      std::ranges::find_if(index.keys, [&](const Key& key) { return !is_tested(key, true); });
  return open != index.keys.end() && std::any_of(open + 1, index.keys.end(), [&](const Key& key) {
           return is_tested(key, false);
         });
}

// The plan says where rows are thrown away, and so which kinds of lookup could spare them.
std::optional<Need> planned_need(const Statement& statement, const Reading& reading,
                                 const Catalog& catalog) {
  const Access& access = *reading.access;
  const PlanNode& plan = *statement.plan;
  const bool is_sorted_in_vain = reading.is_dropped_later() && !access.order.empty();
  const double own_work = reading.buffers + reading.rows_met() / kRowsInABuffer;
  const double buffers = per_call(statement, statement.work.buffers);
  // Rows that a sort drops have also been joined and computed.
  Need need{&statement, &access, reading.table,
            buffers * ratio(is_sorted_in_vain ? reading.query_work : own_work, plan.work()),
            reading};
  const double scale = std::min(1.0, buffers / plan.buffers);
  const double beyond_descents =
      is_sorted_in_vain ? need.waste : scale * (reading.buffers - kDescentBuffers * reading.loops);
  if (beyond_descents < kLeastWaste && scale * reading.rows_met() < kManyRowsMet)
    return std::nullopt;

  std::vector<const Index*> used = catalog.indexes_on(access.table);
  std::erase_if(used,
                [&](const Index* index) { return !contains(reading.indexes, index->name.name); });
  const bool passes_rows_by =
      reading.filters_out() || (reading.buffers > kCheapScan + reading.rows_met() &&
                                std::ranges::any_of(used, [&](const Index* index) {
                                  return skips_entries(*index, access);
                                }));
  const std::vector<Lookup> all = lookups_of(access, *reading.table, catalog);
  for (const Lookup& lookup : all) {
    const bool could_help =
        passes_rows_by || ((lookup.sorted || lookup.from_join) && reading.is_dropped_later());
    const auto is_its = [&](const Index* index) { return leads_to(*index, lookup, need); };
    if (could_help && std::ranges::none_of(used, is_its)) need.lookups.push_back(lookup);
  }
  if (passes_rows_by || reading.is_dropped_later()) add_other_ways(need, catalog);
  need.to_cover = lookup_to_cover(need, all, catalog);
  return need;
}

// Without a plan, an index counts as serving a lookup if it fits and something scans it.
bool seems_served(const Lookup& lookup, const Need& need, const Catalog& catalog) {
  // By default, MariaDB does not count the use of indexes.
  const TableActivity& activity = need.table->activity;
  const bool is_unseen =
      never_finished(*need.statement) || (!traits_of(catalog.dialect).counts_index_use &&
                                          activity.index_scans + activity.whole_scans <= 0);
  return std::ranges::any_of(catalog.indexes_on(need.table->name), [&](const Index* index) {
    return (is_unseen || was_scanned(*index)) &&
           (leads_to(*index, lookup, need) ||
            (need.waste < kCheapScan && leads_to(*index, without_tests(lookup), need)));
  });
}

std::optional<Need> guessed_need(const Statement& statement, const Access& access,
                                 const Table& table, const Run& run) {
  Need need{&statement, &access, &table,
            never_finished(statement)
                ? pages_of(table)
                : estimated_buffers(statement, table, run.catalog) - kDescentBuffers};
  need.may_want_all = !never_finished(statement) && is_rare(statement, run) &&
                      adds_up(scan(statement.sql, run.server.dialect));
  if (need.waste < kLeastWaste) return std::nullopt;

  std::vector<Lookup> all = lookups_of(access, table, run.catalog);
  bool is_any_served = false;
  for (Lookup& lookup : all) {
    // Nothing would show that the function is not immutable.
    std::erase_if(lookup.states,
                  [](const Filter& state) { return is_test(state) && has_call(state.expression); });
    const bool is_served = seems_served(lookup, need, run.catalog);
    if (is_served && lookup.sorted && need.waste < kCheapScan) return std::nullopt;
    is_any_served |= is_served;
    // Nothing shows that a sum wants only some of the rows that it joins.
    if (!is_served && !(lookup.from_join && need.may_want_all)) need.lookups.push_back(lookup);
  }
  if (!is_any_served || need.waste >= kCheapScan) add_other_ways(need, run.catalog);
  need.to_cover = lookup_to_cover(need, all, run.catalog);
  return need;
}

}  // namespace

bool never_finished(const Statement& statement) {
  const auto timeouts = statement.errors.find(FailureKind::timeout);
  return statement.calls == 0 && timeouts != statement.errors.end() && timeouts->second > 0;
}

std::vector<Need> needs_of(const Statement& statement, const Run& run) {
  std::vector<Need> needs;
  if ((statement.calls == 0 && !never_finished(statement)) || is_rare_roll_up(statement, run))
    return needs;
  const auto add = [&](const std::optional<Need>& need) {
    if (!need || (!need->reads_too_many_rows() && !need->to_cover)) return;
    // A table of a few pages can have large values elsewhere.
    const bool reads_more = need->reading && need->reading->is_dropped_later() &&
                            need->waste > kCheapScan * need->reading->loops;
    if (reads_more || !is_tiny(*need->table)) needs.push_back(*need);
  };
  const auto readings =
      never_finished(statement) ? std::nullopt : readings_of(statement, run.catalog);
  if (readings) {
    for (const Reading& reading : *readings) add(planned_need(statement, reading, run.catalog));
  } else if (statement.shape) {
    for (const Access& access : statement.shape->accesses) {
      const Table* table = run.catalog.find_table(access.table);
      if (table && access.write != Write::insert) add(guessed_need(statement, access, *table, run));
    }
  }
  std::ranges::stable_sort(needs, std::greater{}, &Need::waste);
  return needs;
}

bool would_meet(const CreateIndex& index, const Need& need) {
  if (index.table != need.table->name || !index.method.empty()) return false;
  if (need.lookups.empty()) {
    return need.to_cover && serves(index, *need.to_cover, *need.access) &&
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
