#include "loadgen/stand_in/bloat.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/units.h"

namespace headroom::capture {
namespace {

constexpr double kNoticeable = 1.08;  // times the pages, with two more
constexpr double kUsualFill = 90;
constexpr double kLeastFill = 10;

bool is_short(double pages, double wanted) { return pages > 0 && wanted > kNoticeable * pages + 2; }

// `fill` is a percentage. It holds for this build only.
void rebuild(Builder& builder, const std::vector<db::Row>& parts, double fill,
             bool keeps_copies_apart) {
  for (const db::Row& part : parts) {
    builder.attempt(fmt::format("ALTER INDEX {} SET (fillfactor = {:.0f}{})", *part[0],
                                std::clamp(fill, kLeastFill, 100.0),
                                keeps_copies_apart ? ", deduplicate_items = off" : ""));
    builder.attempt("REINDEX INDEX " + *part[0]);
    builder.attempt(
        fmt::format("ALTER INDEX {0} RESET (fillfactor, deduplicate_items); ALTER INDEX {0} {1}",
                    *part[0], *part[3]));
  }
}

// Builds it over copies of its rows, which then go. Their pages are at the end of the heap, where a
// vacuum cuts them off.
void thin_with_copies(Builder& builder, const TableShape& table, const std::string& index,
                      const std::vector<db::Row>& parts, double wanted) {
  constexpr double kMostCopies = 200;
  rebuild(builder, parts, kLeastFill, true);
  const double copies =
      std::min(kMostCopies, std::ceil(wanted / std::max(1.0, builder.pages_of(index) - 1)) - 1);
  if (copies < 1) return;
  const std::string columns = Builder::columns_of(table);
  builder.attempt(fmt::format("ALTER TABLE {} ADD headroom_copy boolean", table.name));
  builder.attempt(fmt::format(
      "INSERT INTO {0} ({1}, headroom_copy) OVERRIDING SYSTEM VALUE SELECT {1}, true FROM {0}, "
      "generate_series(1, {3:.0f}) headroom_copies WHERE {2}",
      table.name, columns, *parts.front()[1], copies));
  rebuild(builder, parts, kLeastFill, true);
  rebuild(builder, parts, kLeastFill * builder.pages_of(index) / wanted, true);
  builder.attempt(fmt::format(
      "DELETE FROM {0} WHERE headroom_copy; ALTER TABLE {0} DROP headroom_copy", table.name));
}

}  // namespace

LoadedHeap load_heap(Builder& builder, const TableRows& rows, double factor) {
  const TableShape& table = rows.shape();
  LoadedHeap heap{.refusal = builder.load(rows, {})};
  double late = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) late += rows.is_late(row) ? 1 : 0;
  const double pages = builder.pages_of(table.name);
  const double rows_in_a_page =
      ratio(static_cast<double>(rows.size()) - late, std::max(1.0, pages - 0.5));
  const double wanted = table.pages * factor - ratio(late, rows_in_a_page);
  if (!heap.refusal.empty() || !is_short(pages, wanted)) return heap;
  heap.has_fillers = builder
                         .attempt(fmt::format("ALTER TABLE {0} ADD {1} smallint; TRUNCATE {0}",
                                              table.name, Builder::kFiller))
                         .empty();
  if (!heap.has_fillers) return heap;
  // A table of less than a page does not show how many rows fit in one.
  double fit = rows_in_a_page;
  for (int tries = 0; tries < 2; ++tries) {
    heap.refusal = builder.load(
        rows, {.rows_in_a_page = fit, .pages = wanted, .dead_rows = table.dead_rows * factor});
    const double reached = builder.pages_of(table.name);
    if (!heap.refusal.empty() || !is_short(reached, wanted) || tries > 0) break;
    fit *= wanted / reached;
    builder.attempt("TRUNCATE " + table.name);
  }
  builder.attempt(fmt::format("DELETE FROM {} WHERE {} = 1", table.name, Builder::kFiller));
  return heap;
}

void thin_indexes(Builder& builder, const TableShape& table, double factor, bool unique) {
  std::vector<std::pair<double, std::string>> order;  // the sparsest first
  for (const auto& [index, pages] : table.index_pages) {
    const std::vector<db::Row> parts = builder.ask("index", {index});
    if (!parts.empty() && (parts.front()[2] == "t") == unique)
      order.emplace_back(ratio(builder.pages_of(index), pages), index);
  }
  std::ranges::sort(order);
  bool made_copies = false;
  for (const auto& [share, index] : order) {
    const std::vector<db::Row> parts = builder.ask("index", {index});
    // They have swollen the others too.
    if (made_copies) builder.attempt("REINDEX INDEX " + index);
    const double pages = builder.pages_of(index);
    const double wanted = table.index_pages.at(index) * factor;
    // One that grew at its end is denser than a new one, and a close plan can turn on that.
    constexpr double kDenser = 1.02;
    if (!is_short(pages, wanted) && pages <= kDenser * wanted + 2) continue;
    const double fill = kUsualFill * std::max(1.0, pages - 1) / std::max(1.0, wanted - 1);
    if (fill >= kLeastFill || unique || made_copies) {
      rebuild(builder, parts, fill, false);
    } else {
      thin_with_copies(builder, table, index, parts, wanted);
      made_copies = true;
    }
  }
}

}  // namespace headroom::capture
