#include "engines/postgres/live/pages.h"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "db/require.h"

namespace headroom::postgres {
namespace {

constexpr Duration kMostTime = std::chrono::seconds(6);  // on a disk that is already struggling
constexpr double kLeastTablePages = 128;
constexpr double kLooksThin = 0.4;

// One of the first two is set.
struct Target {
  Index* index = nullptr;
  Table* table = nullptr;
  std::string leaves;
  double pages = 0;
  std::optional<double> estimate;
  bool in_use = false;

  auto urgency() const {
    return std::tuple(!in_use, estimate.value_or(1) >= kLooksThin, table != nullptr, pages);
  }
};

template <class Item>
Item* find_named(std::vector<Item>& items, const Relation& name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  return found == items.end() ? nullptr : &*found;
}

// A table's free space matters only to whole scans.
std::vector<Target> targets_in(const Rows& rows, Catalog& catalog) {
  std::vector<Target> targets;
  for (const db::Row& row : rows) {
    const Relation name{*row[1], *row[2]};
    Target target{.leaves = *row[3], .pages = db::number(row[4]), .estimate = maybe_number(row[5])};
    if (is_true(row[0])) {
      target.index = find_named(catalog.indexes, name);
      target.in_use = target.index && target.index->scans > 0;
    } else if (target.pages >= kLeastTablePages) {
      target.table = find_named(catalog.tables, name);
      target.in_use = target.table && target.table->activity.whole_scans > 0;
    }
    if (target.index || target.in_use) targets.push_back(std::move(target));
  }
  std::ranges::stable_sort(targets, {}, &Target::urgency);
  return targets;
}

// Returns whether it was measured.
bool measure(ReadOnlyConnection& reader, const Target& target, const std::string& schema,
             double& pages_left) {
  const std::optional<Rows> rows = reader.ask(
      target.index ? "live/index_pages" : "live/table_pages",
      {{"schema", schema}, {"leaves", target.leaves}, {"most", fmt::format("{:.0f}", pages_left)}});
  if (!rows) {
    pages_left -= target.pages;  // it may have read nearly all before it failed
    return false;
  }
  const db::Row& row = rows->at(0);
  if (!row[0] || db::number(row[0]) > pages_left) return false;
  pages_left -= db::number(row[0]);
  if (target.index) {
    target.index->after.density = maybe_number(row[1]);
    target.index->after.empty_pages_share = db::number(row[2]);
  } else {
    target.table->after.free_share = maybe_number(row[1]);
    target.table->after.dead_rows = db::number(row[2]);
  }
  return true;
}

std::string sentence_about(std::string_view what, std::vector<std::string> names,
                           const std::string& way_out) {
  constexpr std::size_t kMostNames = 3;
  if (names.empty()) return "";
  const std::size_t more = names.size() - std::min(names.size(), kMostNames);
  names.resize(names.size() - more);
  return fmt::format("{} was not measured for {}{}. {}", what, joined(names),
                     more > 0 ? fmt::format(" and {} more", more) : "", way_out);
}

std::string way_out(const std::optional<ReadOnlyConnection::Extension>& extension,
                    const std::string& login, double most_pages) {
  if (!extension) return "That needs: CREATE EXTENSION pgstattuple; and the role pg_monitor.";
  if (!extension->usable) {
    return fmt::format("That needs: GRANT pg_monitor TO {0}; GRANT USAGE ON SCHEMA {1} TO {0};",
                       login, extension->schema);
  }
  return fmt::format("It did not fit in the cap of {} pages and {}: --max-pages raises the first.",
                     format_number(most_pages), format_ms(to_ms(kMostTime)));
}

}  // namespace

PagesRead read_pages(ReadOnlyConnection& reader, Catalog& catalog, double most_pages,
                     const std::string& login, std::map<Evidence, std::string>& blind) {
  const std::optional<ReadOnlyConnection::Extension> extension =
      reader.find_extension("pgstattuple");
  const std::optional<Rows> rows = reader.ask("live/readable");
  if (!rows) {
    blind[Evidence::index_pages] = "The indexes could not be listed: " + reader.refusal();
    return {};
  }
  PagesRead read;
  std::vector<std::string> indexes_left;
  std::vector<std::string> tables_left;
  double pages_left = most_pages;
  const auto deadline = Clock::now() + kMostTime;
  for (const Target& target : targets_in(*rows, catalog)) {
    const bool may_read =
        extension && extension->usable && target.pages <= pages_left && Clock::now() < deadline;
    if (may_read && measure(reader, target, extension->schema, pages_left)) continue;
    if (target.table) {
      tables_left.push_back(target.table->name.label());
      continue;
    }
    indexes_left.push_back(target.index->name.label());
    if (target.estimate) read.density_estimates[target.index->name] = *target.estimate;
  }
  const std::string fix = way_out(extension, login, most_pages);
  blind[Evidence::index_pages] = sentence_about("The density", indexes_left, fix);
  blind[Evidence::table_pages] = sentence_about("The free space", tables_left, fix);
  read.pages = most_pages - pages_left;
  return read;
}

}  // namespace headroom::postgres
