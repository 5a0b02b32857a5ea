#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/error.h"
#include "model/capture/shape.h"
#include "model/json/reader.h"
#include "model/json/writer.h"

namespace headroom {
namespace json {

inline auto names(Tag<capture::ColumnShape::Kind>) {
  using enum capture::ColumnShape::Kind;
  return std::to_array<Named<capture::ColumnShape::Kind>>({{label, "label"},
                                                           {integer, "integer"},
                                                           {real, "real"},
                                                           {time, "time"},
                                                           {interval, "interval"},
                                                           {text, "text"},
                                                           {uuid, "uuid"},
                                                           {json, "json"},
                                                           {bytes, "bytes"},
                                                           {array, "array"},
                                                           {other, "other"}});
}

void fields(auto& io, Is<capture::Spread> auto& it) { HEADROOM_FIELDS(quantiles, order); }

void fields(auto& io, Is<capture::ColumnShape> auto& it) {
  HEADROOM_FIELDS(name, type, kind, null_share, common, distinct, spread, run, unique, first, step,
                  per_second, widths, example, longest);
}

void fields(auto& io, Is<capture::Group> auto& it) {
  HEADROOM_FIELDS(cells, rows, places, spreads, late_share, is_history);
}

void fields(auto& io, Is<capture::Link> auto& it) {
  HEADROOM_FIELDS(columns, parent, parent_columns);
}

void fields(auto& io, Is<capture::TableShape> auto& it) {
  HEADROOM_FIELDS(name, rows, pages, bytes, dead_rows, pages_by_rows, analyzed, vacuumed,
                  has_unseen_large_values, grows, unreadable, columns, joint, groups, links,
                  unique_keys, index_pages);
}

void fields(auto& io, Is<capture::PlanOutline> auto& it) { HEADROOM_FIELDS(scans, cost); }

void fields(auto& io, Is<capture::CapturedStatement> auto& it) {
  HEADROOM_FIELDS(sql, calls, total_ms, longest_ms, rows, buffers, plan, left_out);
}

void fields(auto& io, Is<capture::StoreShape> auto& it) {
  HEADROOM_FIELDS(captured_at, version, locale, search_path, settings, cache_bytes, doubts, tables,
                  sequences, masked_indexes, used_indexes, statements);
}

}  // namespace json

namespace capture {
namespace {

constexpr double kMostRows = 1e13;

// The generator trusts these.
void require_whole(const TableShape& table, const StoreShape& shape) {
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds) throw InputError(fmt::format("the table {} is damaged: {}", table.name, what));
  };
  const auto has_all = [](const TableShape& owner, const std::vector<std::string>& names) {
    return std::ranges::all_of(names, [&](const std::string& name) { return owner.find(name); });
  };
  const auto is_count = [](double count) { return count >= 0 && count <= kMostRows; };
  require(is_count(table.rows) && is_count(table.pages) && is_count(table.dead_rows),
          "a size is out of range");
  require(has_all(table, table.joint), "a joint column is not among its columns");
  double rows = 0;
  for (const Group& group : table.groups) {
    require(group.cells.size() == table.joint.size(), "a group's cells are not its joint columns");
    require(is_count(group.rows), "a group's size is out of range");
    rows += group.rows;
  }
  require(
      std::abs(rows - table.rows) <= 0.02 * table.rows + static_cast<double>(table.groups.size()) ||
          !table.unreadable.empty(),
      "its groups do not add up to its rows");
  for (const auto& key : table.unique_keys) require(has_all(table, key), "a key names no column");
  for (const Link& link : table.links) {
    const TableShape* parent = shape.find(link.parent);
    require(parent != nullptr && !link.columns.empty() &&
                link.columns.size() == link.parent_columns.size() && has_all(table, link.columns) &&
                has_all(*parent, link.parent_columns),
            "a link names no table or column");
  }
}

}  // namespace

std::string to_json(const StoreShape& shape) {
  return json::document(kFormat, shape, /*open_levels=*/4);
}

StoreShape shape_from_json(std::string_view text) {
  // A field that is missing would pass for zero.
  json::Reader reader(text, json::Reader::Missing::refused);
  reader.require_format(kFormat, "of a capture");
  StoreShape shape;
  reader.value(shape);
  for (const TableShape& table : shape.tables) require_whole(table, shape);
  return shape;
}

}  // namespace capture
}  // namespace headroom
