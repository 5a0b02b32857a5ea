#include "advisors/indexes/waste.h"

#include <cmath>

#include "advisors/indexes/facts.h"
#include "advisors/usage.h"

namespace headroom::advisors::indexes {
namespace {

constexpr double kFewRowsWasted = 8;

bool needs_all_its_rows(const PlanNode& step) {
  return step.adds_up || step.operation == "Insert" || step.operation == "Update" ||
         step.operation == "Delete" || step.operation == "Merge";
}

bool is_same_access(const Access* one, const Access* other) {
  if (!one || !other) return one == other;
  return one->filters == other->filters && one->order == other->order;
}

class PlanWalker {
 public:
  explicit PlanWalker(const Catalog& catalog) : catalog_(catalog) {}

  // At most `wanted` of the step's rows are of use to those above it.
  void visit(const PlanNode& step, double wanted, double query_work) {
    if (step.is_subquery) {
      wanted = HUGE_VAL;
      query_work = step.work();
    }
    const Table* table = step.table ? catalog_.find_table(*step.table) : nullptr;
    if (table && step.operation.ends_with("Scan") && step.loops > 0)
      add(step, *table, wanted, query_work);
    wanted = needs_all_its_rows(step) ? HUGE_VAL : std::min(wanted, step.rows_out());
    for (const PlanNode& child : step.children) visit(child, wanted, query_work);
  }

  std::vector<Reading> readings() && { return std::move(readings_); }

 private:
  void add(const PlanNode& scan, const Table& table, double wanted, double query_work) {
    const Access* access = scan.access ? &*scan.access : nullptr;
    auto reading = std::ranges::find_if(readings_, [&](const Reading& one) {
      return one.table == &table && is_same_access(one.access, access);
    });
    if (reading == readings_.end()) reading = readings_.insert(reading, {&table, access});
    reading->loops += scan.loops;
    reading->rows_kept += scan.rows_out();
    reading->rows_removed += scan.rows_removed * scan.loops;
    reading->rows_used =
        std::max(reading->rows_used, std::min(wanted, reading->rows_used + scan.rows_out()));
    reading->query_work = std::max(reading->query_work, query_work);
    reading->whole |= scan.operation == "Seq Scan" && scan.buffers > 1;
    reading->buffers += scan.buffers;
    if (!scan.index.empty()) add_once(reading->indexes, scan.index);
    // Under a scan lie its bitmaps, which are its own work, and subqueries, which are not.
    for (const PlanNode& child : scan.children) {
      if (child.table || !child.operation.starts_with("Bitmap")) {
        reading->buffers -= child.buffers;
        continue;
      }
      for (const PlanNode* bitmap : steps_of(child)) {
        if (!bitmap->index.empty()) add_once(reading->indexes, bitmap->index);
      }
    }
  }

  const Catalog& catalog_;
  std::vector<Reading> readings_;
};

}  // namespace

bool Reading::filters_out() const {
  // No index beats a whole scan that keeps more.
  const double most_kept = whole ? 0.3 : 0.6;
  return rows_removed >= kFewRowsWasted && rows_kept < most_kept * rows_met();
}

bool Reading::is_dropped_later() const {
  return rows_met() > 10 * (rows_used + 1) && rows_kept > 2 * rows_used;
}

std::optional<std::vector<Reading>> readings_of(const Statement& statement,
                                                const Catalog& catalog) {
  // A plan is one call. One that did much less than the average call says little about the others.
  constexpr double kTypicalShare = 0.25;
  const std::optional<PlanNode>& plan = statement.plan;
  if (!plan || plan->buffers <= 0 || plan->buffers < kTypicalShare * buffers_per_call(statement))
    return std::nullopt;
  PlanWalker walker(catalog);
  walker.visit(*plan, HUGE_VAL, plan->work());
  std::vector<Reading> readings;
  for (Reading& reading : std::move(walker).readings()) {
    if (reading.access) readings.push_back(reading);
    if (reading.access || !statement.shape) continue;
    // Some engines' plans show neither a scan's conditions nor a limit, but the text does.
    for (const Access& access : statement.shape->accesses) {
      if (access.table != reading.table->name || access.write == Write::insert) continue;
      Reading& one = readings.emplace_back(reading);
      one.access = &access;
      if (access.limited) one.rows_used = std::min(one.rows_used, rows_per_call(statement));
    }
  }
  return readings;
}

}  // namespace headroom::advisors::indexes
