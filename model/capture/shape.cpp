#include "model/capture/shape.h"

#include <algorithm>

#include "base/scanning.h"
#include "base/units.h"

namespace headroom::capture {

double value_at(const Knots& knots, double share) {
  if (knots.empty()) return 0;
  const auto next = std::ranges::lower_bound(knots, share, {}, &Knots::value_type::first);
  if (next == knots.begin()) return next->second;
  if (next == knots.end()) return knots.back().second;
  const auto& [from, low] = *(next - 1);
  return low + (next->second - low) * ratio(share - from, next->first - from);
}

const ColumnShape* TableShape::find(const std::string& column) const {
  const auto found = std::ranges::find(columns, column, &ColumnShape::name);
  return found == columns.end() ? nullptr : &*found;
}

const TableShape* StoreShape::find(const std::string& table) const {
  const auto found = std::ranges::find(tables, table, &TableShape::name);
  return found == tables.end() ? nullptr : &*found;
}

double StoreShape::bytes() const {
  double sum = 0;
  for (const TableShape& table : tables) sum += table.bytes;
  return sum;
}

std::optional<PlanOutline> outline_of(const std::vector<std::string>& plan) {
  const std::optional<double> cost =
      plan.empty() ? std::nullopt : number_after(after(plan.front(), "(cost="), "..");
  if (!cost) return std::nullopt;
  PlanOutline outline{.cost = *cost};
  for (std::string_view line : plan) {
    // Only a node's line has a cost. The others hold its conditions, with their values.
    if (!contains(line, "  (cost=")) continue;
    take_while(line, [](char letter) { return letter == ' ' || letter == '-' || letter == '>'; });
    take(line, "Parallel ");
    const bool is_whole = line.starts_with("Seq Scan on ");
    if (!is_whole && !line.starts_with("Index ") && !line.starts_with("Bitmap Heap Scan")) continue;
    outline.scans.push_back(std::string(is_whole ? "all of " : "an index of ") +
                            std::string(between(line, " on ", " ")));
  }
  std::ranges::sort(outline.scans);
  return outline;
}

}  // namespace headroom::capture
