#include "analyzer/capture/shape/store_shape.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "analyzer/capture/shape/table_shape.h"

namespace headroom::capture {
namespace {

using Interests = std::map<std::string, TableInterest>;

constexpr double kMostCells = 2.5e6;  // of one table, which bounds the memory
constexpr double kMostRowsSampled = 300'000;
constexpr double kFewPages = 16;

double pages_of(const db::SourceTable& table) {
  double pages = 0;
  for (const db::SourceTable::Leaf& leaf : table.leaves) pages += leaf.pages;
  return pages;
}

// Small tables are read whole, and the rest share what is left.
std::map<std::string, double> share_pages(const std::vector<db::SourceTable>& tables,
                                          const Interests& interests, double pages) {
  constexpr double kUsedWeight = 20;
  constexpr double kRowsInAPage = 100;  // where nothing has counted them
  struct Claim {
    std::string table;
    double wanted = 0;
    double weight = 0;
  };
  std::vector<Claim> claims;
  double weights = 0;
  for (const db::SourceTable& table : tables) {
    const double all = table.unreadable.empty() ? pages_of(table) : 0;
    const double rows = table.rows > 0 ? table.rows : all * kRowsInAPage;
    const double most_rows = std::min(kMostRowsSampled, ratio(kMostCells, table.columns.size()));
    claims.push_back({table.name, std::ceil(all * std::min(1.0, ratio(most_rows, rows))),
                      interests.contains(table.name) ? kUsedWeight : 1});
    weights += claims.back().weight;
  }
  std::ranges::sort(claims, {}, [](const Claim& one) { return one.wanted / one.weight; });
  std::map<std::string, double> shares;
  for (const Claim& claim : claims) {
    pages -= shares[claim.table] =
        std::min(claim.wanted, std::floor(pages * claim.weight / weights));
    weights -= claim.weight;
  }
  return shares;
}

void put_lead_first(Link& link, const db::SourceTable& parent) {
  std::size_t lead = link.columns.size() - 1;
  const auto distinct = [&](std::size_t at) {
    const db::SourceColumn* column = parent.find(link.parent_columns[at]);
    return column ? column->distinct.value_or(0) : 0;
  };
  for (std::size_t at = 0; at < link.columns.size(); ++at)
    lead = distinct(at) > distinct(lead) ? at : lead;
  std::swap(link.columns[0], link.columns[lead]);
  std::swap(link.parent_columns[0], link.parent_columns[lead]);
}

bool are_recent(const TableSample& sample, const std::string& name,
                const std::set<std::string>& values) {
  constexpr double kNewest = 0.9;
  const auto column = std::ranges::find_if(
      sample.columns, [&](const TableSample::Column& one) { return one.source->name == name; });
  if (column == sample.columns.end()) return false;
  std::map<std::string, double> last_places;
  for (std::size_t row = 0; row < column->numbers.size(); ++row) {
    const double number = column->numbers[row];
    if (std::isnan(number) || number < 0) continue;
    const std::string text = column->has_words() ? column->words[static_cast<std::size_t>(number)]
                                                 : std::to_string(std::llround(number));
    if (values.contains(text)) last_places[text] = sample.pages[row];
  }
  auto recent = static_cast<std::size_t>(
      std::ranges::count_if(last_places, [](const auto& one) { return one.second >= kNewest; }));
  // A value that the table lacks came, or went, while the load ran.
  if (sample.is_whole || last_places.empty()) recent += values.size() - last_places.size();
  return 2 * recent > values.size();
}

class StoreSampler {
 public:
  StoreSampler(db::Source& source, const std::vector<db::SourceTable>& tables,
               const Interests& interests, const Vocabulary& vocabulary, const SampleLimits& limits,
               double now)
      : source_(source),
        tables_(tables),
        interests_(interests),
        vocabulary_(vocabulary),
        limits_(limits),
        now_(now),
        pages_(share_pages(tables, interests, limits.pages)) {
    for (const db::SourceTable& table : tables) find_links(table);
    store_.tables.reserve(tables.size());  // so that none moves
  }

  SampledStore all() && {
    for (const db::SourceTable& table : tables_) visit(table);
    return std::move(store_);
  }

 private:
  const db::SourceTable* table_named(const std::string& name) const {
    const auto found = std::ranges::find(tables_, name, &db::SourceTable::name);
    return found == tables_.end() ? nullptr : &*found;
  }

  const TableInterest& interest_in(const db::SourceTable& table) const {
    static const TableInterest none;
    return interests_.contains(table.name) ? interests_.at(table.name) : none;
  }

  void find_links(const db::SourceTable& table) {
    std::vector<Link> links = table.foreign_keys;
    std::ranges::stable_sort(links, std::greater(),
                             [](const Link& one) { return one.columns.size(); });
    for (const Link& join : interest_in(table).joins) {
      const auto has_it = [&](const Link& one) {
        return std::ranges::count(one.columns, join.columns[0]) > 0;
      };
      if (std::ranges::none_of(links, has_it)) links.push_back(join);
    }
    for (Link& link : links) {
      const db::SourceTable* parent = table_named(link.parent);
      const auto is_stored = [&](const std::string& name) {
        return parent->find(name) && !parent->find(name)->generated;
      };
      if (!parent || !parent->unreadable.empty() ||
          !std::ranges::all_of(link.parent_columns, is_stored))
        continue;
      put_lead_first(link, *parent);
      places_[{link.parent, link.parent_columns}];
      links_[table.name].push_back(std::move(link));
    }
  }

  void visit(const db::SourceTable& table) {
    if (!visited_.insert(table.name).second) return;
    for (const Link& link : links_[table.name]) visit(*table_named(link.parent));
    const double pages = pages_.at(table.name);
    const TableSample sample = sample_table(
        source_, table, Clock::now() < limits_.deadline ? pages : std::min(pages, kFewPages),
        limits_.stop);
    store_.pages_read += sample.pages_read;
    for (auto& [key, places] : places_) {
      if (key.first == table.name) places = key_places(sample, key.second);
    }
    std::vector<Parent> parents;
    for (const Link& link : links_[table.name]) {
      const auto shape = std::ranges::find(store_.tables, link.parent, &TableShape::name);
      if (shape != store_.tables.end() && !shape->unreadable.empty()) continue;
      parents.push_back({link, shape == store_.tables.end() ? nullptr : &*shape,
                         &places_.at({link.parent, link.parent_columns})});
    }
    const TableInterest& interest = interest_in(table);
    for (const auto& [column, values] : interest.values) {
      if (are_recent(sample, column, values)) store_.recent.emplace(table.name, column);
    }
    store_.tables.push_back(shape_of(table, sample, parents, interest.columns, vocabulary_, now_));
  }

  db::Source& source_;
  const std::vector<db::SourceTable>& tables_;
  const Interests& interests_;
  const Vocabulary& vocabulary_;
  const SampleLimits& limits_;
  double now_;
  std::map<std::string, double> pages_;
  std::map<std::string, std::vector<Link>> links_;
  std::map<std::pair<std::string, std::vector<std::string>>, KeyPlaces> places_;
  std::set<std::string> visited_;
  SampledStore store_;
};

// A label is in the schema, and a number is listed only where it may be shown.
bool has_tokens(const ColumnShape& column) {
  return column.kind == ColumnShape::Kind::text || column.kind == ColumnShape::Kind::uuid;
}

}  // namespace

SampledStore sample_store(db::Source& source, const std::vector<db::SourceTable>& tables,
                          const Interests& interests, const Vocabulary& vocabulary,
                          const SampleLimits& limits, double now) {
  SampledStore store = StoreSampler(source, tables, interests, vocabulary, limits, now).all();
  // A parent in a circle of links may have turned out unreadable.
  for (TableShape& table : store.tables) {
    std::erase_if(table.links, [&](const Link& link) {
      return !std::ranges::find(store.tables, link.parent, &TableShape::name)->unreadable.empty();
    });
  }
  return store;
}

void note_values(const std::vector<TableShape>& tables, Vocabulary& vocabulary) {
  for (const TableShape& table : tables) {
    for (const ColumnShape& column : table.columns) {
      // Its public values too, among which the tokens keep their places.
      const auto is_public = [&](const auto& one) { return vocabulary.is_public(one.first); };
      if (!has_tokens(column) || std::ranges::all_of(column.common, is_public)) continue;
      for (const auto& [value, share] : column.common) vocabulary.note(value);
    }
  }
}

void mask_values(std::vector<TableShape>& tables, Vocabulary& vocabulary) {
  for (TableShape& table : tables) {
    for (std::size_t at = 0; at < table.joint.size(); ++at) {
      for (Group& group : table.groups) {
        Cell& cell = group.cells[at];
        if (cell && cell != kOtherValue && has_tokens(*table.find(table.joint[at])))
          cell = vocabulary.token_of(*cell);
      }
    }
    for (ColumnShape& column : table.columns) {
      for (auto& [value, share] : column.common) {
        if (has_tokens(column)) value = vocabulary.token_of(value);
      }
    }
  }
}

}  // namespace headroom::capture
