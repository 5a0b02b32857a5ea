#include "analyzer/capture/shape/table_shape.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include <fmt/core.h>

#include "analyzer/capture/shape/column_shape.h"
#include "analyzer/capture/shape/quantiles.h"

namespace headroom::capture {
namespace {

constexpr std::size_t kMostGroups = 400;
constexpr std::size_t kMostGroupsForExtras = 100;  // once only columns that no one filters are left
constexpr std::size_t kMostOwnSpreads = 6;
constexpr int kPlaceDigits = 6;

const TableSample::Column* column_named(const TableSample& sample, const std::string& name) {
  const auto found = std::ranges::find_if(
      sample.columns, [&](const TableSample::Column& one) { return one.source->name == name; });
  return found == sample.columns.end() ? nullptr : &*found;
}

// Texts that sort as the values do. Empty for a row with a NULL among them.
std::vector<std::string> keys_of(const TableSample& sample, const std::vector<std::string>& names) {
  std::vector<std::string> keys(sample.weights.size());
  for (const std::string& name : names) {
    const TableSample::Column* column = column_named(sample, name);
    for (std::size_t row = 0; row < keys.size(); ++row) {
      const double number = column ? column->numbers[row] : NAN;
      if (std::isnan(number) || (name != names.front() && keys[row].empty())) {
        keys[row].clear();
      } else if (!column->has_words()) {
        keys[row] += fmt::format("{:015.0f}", number);
      } else {
        keys[row] += (number < 0 ? "" : column->words[static_cast<std::size_t>(number)]) + '\0';
      }
    }
  }
  return keys;
}

// Each row's share of the way through the table.
std::vector<double> places_of(const TableSample& sample) {
  double total = 0;
  for (const double weight : sample.weights) total += weight;
  std::vector<double> places;
  places.reserve(sample.weights.size());
  double passed = 0;
  for (const double weight : sample.weights) {
    places.push_back((passed + weight / 2) / total);
    passed += weight;
  }
  return places;
}

class Shaper {
 public:
  Shaper(const db::SourceTable& table, const TableSample& sample,
         const std::vector<Parent>& parents, const std::set<std::string>& wanted)
      : table_(table),
        sample_(sample),
        parents_(parents),
        wanted_(wanted),
        places_(places_of(sample)) {}

  TableShape shape(const Vocabulary& vocabulary, double now) && {
    for (const TableSample::Column& column : sample_.columns)
      columns_.push_back(study(sample_, column, role_of(column.source->name), vocabulary, now));
    for (const Parent& parent : parents_) add_link(parent);
    for (StudiedColumn& column : columns_) spread_scores(sample_, column);
    choose_joint();
    add_groups();
    add_lateness();
    for (StudiedColumn& column : columns_) shape_.columns.push_back(std::move(column.shape));
    for (const std::vector<std::string>& key : table_.unique_keys) {
      if (std::ranges::all_of(key, [&](const std::string& name) { return shape_.find(name); }))
        shape_.unique_keys.push_back(key);
    }
    std::vector<Weighted> pages;
    for (std::size_t row = 0; row < places_.size(); ++row)
      pages.push_back({sample_.pages[row], sample_.weights[row]});
    shape_.pages_by_rows = quantiles_of(std::move(pages), kPlaceDigits);
    return std::move(shape_);
  }

 private:
  StudiedColumn* find(const std::string& name) {
    const auto found = std::ranges::find_if(
        columns_, [&](const StudiedColumn& one) { return one.shape.name == name; });
    return found == columns_.end() ? nullptr : &*found;
  }

  bool is_linked(const std::string& name) const {
    return std::ranges::any_of(parents_, [&](const Parent& parent) {
      return std::ranges::count(parent.link.columns, name) > 0;
    });
  }

  ColumnRole role_of(const std::string& name) const {
    ColumnRole role{.is_key = std::ranges::count(table_.unique_keys, std::vector{name}) > 0};
    for (const Parent& parent : parents_) {
      for (std::size_t at = 0; at < parent.link.columns.size(); ++at) {
        if (parent.link.columns[at] != name) continue;
        const ColumnShape* theirs =
            parent.shape ? parent.shape->find(parent.link.parent_columns[at]) : nullptr;
        role.may_list &= theirs != nullptr && !theirs->has_others();
      }
    }
    role.may_list |= table_.find(name)->partitions;
    return role;
  }

  // A parent that the sample lacks lies near the one with the next key, if keys follow the heap.
  void add_link(const Parent& parent) {
    const auto is_there = [&](const std::string& name) { return find(name) != nullptr; };
    if (!std::ranges::all_of(parent.link.columns, is_there)) return;
    shape_.links.push_back(parent.link);
    StudiedColumn& lead = *find(parent.link.columns.front());
    if (!lead.shape.has_others() || !leads_.insert(&lead).second) return;
    lead.digits = kPlaceDigits;
    lead.scores = places_;
    lead.shape.per_second = 0;
    if (!parent.places || parent.places->empty()) return;
    const std::vector<std::string> keys = keys_of(sample_, parent.link.columns);
    for (std::size_t row = 0; row < keys.size(); ++row) {
      const auto near =
          std::ranges::lower_bound(*parent.places, keys[row], {}, &KeyPlaces::value_type::first);
      lead.scores[row] = (near == parent.places->end() ? near - 1 : near)->second;
    }
  }

  int urgency_of(const StudiedColumn& column) const {
    const std::string& name = column.shape.name;
    const db::SourceColumn& source = *table_.find(name);
    const auto has_it = [&](const auto& key) { return std::ranges::count(key, name) > 0; };
    if (source.partitions) return 4;
    if (wanted_.contains(name) || source.is_checked) return 3;
    if (is_linked(name) || std::ranges::any_of(table_.unique_keys, has_it)) return 3;
    return source.is_indexed ? 2 : 1;
  }

  void choose_joint() {
    std::vector<const StudiedColumn*> order;
    order.reserve(columns_.size());
    for (const StudiedColumn& column : columns_) order.push_back(&column);
    std::ranges::stable_sort(order, {}, [&](const StudiedColumn* one) {
      return std::pair(-urgency_of(*one), one->shape.common.size());
    });
    group_of_.assign(places_.size(), 0);
    std::size_t groups = 1;
    for (const StudiedColumn* column : order) {
      if (std::ranges::adjacent_find(column->cells, std::not_equal_to()) == column->cells.end())
        continue;
      const int urgency = urgency_of(*column);
      const std::size_t most = urgency == 4   ? SIZE_MAX
                               : urgency == 3 ? kMostGroups
                                              : std::max(groups, kMostGroupsForExtras);
      std::unordered_map<std::uint64_t, std::uint32_t> numbers;
      std::vector<std::uint32_t> finer(places_.size());
      for (std::size_t row = 0; row < finer.size() && numbers.size() <= most; ++row) {
        const std::uint64_t pair = std::uint64_t{group_of_[row]} << 16 | column->cells[row];
        finer[row] = numbers.try_emplace(pair, numbers.size()).first->second;
      }
      if (numbers.size() > most) continue;
      group_of_ = std::move(finer);
      groups = numbers.size();
      joint_.push_back(column);
      shape_.joint.push_back(column->shape.name);
    }
    rows_of_.resize(places_.empty() ? 0 : groups);
    for (std::size_t row = 0; row < places_.size(); ++row) rows_of_[group_of_[row]].push_back(row);
  }

  std::vector<const StudiedColumn*> with_own_spreads() const {
    std::vector<const StudiedColumn*> chosen;
    for (const StudiedColumn& column : columns_) {
      if (!column.scores.empty() && urgency_of(column) > 1 && rows_of_.size() > 1)
        chosen.push_back(&column);
    }
    std::ranges::stable_sort(chosen, std::greater(), [&](const StudiedColumn* one) {
      return std::tuple(leads_.contains(one), wanted_.contains(one->shape.name), urgency_of(*one));
    });
    chosen.resize(std::min(chosen.size(), kMostOwnSpreads));
    return chosen;
  }

  // By row: how far its rank is from its place, as a share of the rows. Empty unless the column as
  // a whole follows the heap.
  static std::vector<double> strays_of(const StudiedColumn& column) {
    if (column.shape.spread.order != 1) return {};
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < column.scores.size(); ++row) {
      if (column.cells[row] == StudiedColumn::kOther && !std::isnan(column.scores[row]))
        rows.push_back(row);
    }
    std::vector<std::size_t> ranked = rows;
    std::ranges::stable_sort(ranked, {}, [&](std::size_t row) { return column.scores[row]; });
    std::vector<double> strays(column.scores.size());
    for (std::size_t at = 0; at < rows.size(); ++at)
      strays[ranked[at]] =
          ratio(std::max(ranked[at], rows[at]) - std::min(ranked[at], rows[at]), strays.size());
    return strays;
  }

  // Groups that lie among each other then share one spread. With their own, each a little off, a
  // scan in that order would jump between pages.
  bool keeps_to_the_heap(const std::vector<std::size_t>& rows,
                         const std::vector<double>& strays) const {
    constexpr double kOfItsLength = 0.02;
    if (strays.empty()) return false;
    double sum = 0;
    for (const std::size_t row : rows) sum += strays[row];
    return ratio(sum, rows.size()) <=
           kOfItsLength *
               ratio(rows[rows.size() * 9 / 10] - rows[rows.size() / 10], places_.size());
  }

  void add_groups() {
    const std::vector<const StudiedColumn*> spread = with_own_spreads();
    std::map<const StudiedColumn*, std::vector<double>> strays;
    for (const StudiedColumn* column : spread) strays[column] = strays_of(*column);
    for (const std::vector<std::size_t>& rows : rows_of_) {
      Group& group = shape_.groups.emplace_back();
      for (const StudiedColumn* column : joint_)
        group.cells.push_back(column->cell_for(column->cells[rows.front()]));
      std::vector<Weighted> places;
      for (const std::size_t row : rows) {
        places.push_back({places_[row], sample_.weights[row]});
        group.rows += sample_.weights[row];
      }
      group.rows = std::round(group.rows);
      shape_.rows += group.rows;
      group.places = quantiles_of(std::move(places), kPlaceDigits);
      for (const StudiedColumn* column : spread) {
        std::vector<Weighted> values;
        for (const std::size_t row : rows) {
          if (column->cells[row] == StudiedColumn::kOther && !std::isnan(column->scores[row]))
            values.push_back({column->scores[row], sample_.weights[row]});
        }
        if (!values.empty() && !keeps_to_the_heap(rows, strays[column]))
          group.spreads[column->shape.name] = spread_of(values, column->digits);
      }
    }
  }

  // The share of a value's rows that the planner does not know of, where that is most of them.
  double unknown_share(const StudiedColumn& column, const Cell& cell) const {
    constexpr double kFewestRows = 20;
    const db::SourceColumn& source = *table_.find(column.shape.name);
    if (!source.distinct || cell == kOtherValue) return 0;
    double actual = column.shape.null_share;
    double believed = source.null_share;
    if (cell) {
      actual = std::ranges::find(column.shape.common, *cell, [](const auto& one) {
                 return one.first;
               })->second;
      double rest = 1 - source.null_share;
      for (const auto& [value, share] : source.common) rest -= share;
      const auto known = source.common.find(*cell);
      believed =
          known != source.common.end()
              ? known->second
              : std::max(0.0, rest) /
                    std::max(1.0, *source.distinct - static_cast<double>(source.common.size()));
    }
    return believed < actual / 2 && actual * shape_.rows >= kFewestRows ? 1 - believed / actual : 0;
  }

  void add_lateness() {
    double late = 0;
    for (Group& group : shape_.groups) {
      for (std::size_t at = 0; at < joint_.size(); ++at)
        group.late_share = std::max(group.late_share, unknown_share(*joint_[at], group.cells[at]));
      late += group.late_share * group.rows;
    }
    const double possible = std::min(1.0, ratio(table_.changed_since_analyze, late));
    for (Group& group : shape_.groups) group.late_share = rounded(group.late_share * possible);
  }

  const db::SourceTable& table_;
  const TableSample& sample_;
  const std::vector<Parent>& parents_;
  const std::set<std::string>& wanted_;
  std::vector<double> places_;
  TableShape shape_;
  std::vector<StudiedColumn> columns_;
  std::set<const StudiedColumn*> leads_;
  std::vector<const StudiedColumn*> joint_;
  std::vector<std::uint32_t> group_of_;  // by row
  std::vector<std::vector<std::size_t>> rows_of_;
};

}  // namespace

KeyPlaces key_places(const TableSample& sample, const std::vector<std::string>& columns) {
  std::vector<std::string> keys = keys_of(sample, columns);
  const std::vector<double> places = places_of(sample);
  KeyPlaces all;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    if (!keys[row].empty()) all.emplace_back(std::move(keys[row]), places[row]);
  }
  std::ranges::sort(all);
  return all;
}

TableShape shape_of(const db::SourceTable& table, const TableSample& sample,
                    const std::vector<Parent>& parents, const std::set<std::string>& wanted,
                    const Vocabulary& vocabulary, double now) {
  TableShape shape = Shaper(table, sample, parents, wanted).shape(vocabulary, now);
  shape.name = table.name;
  for (const db::SourceTable::Leaf& leaf : table.leaves) shape.pages += leaf.pages;
  shape.bytes = table.bytes;
  shape.dead_rows = table.dead_rows;
  shape.analyzed = table.analyzed;
  shape.has_unseen_large_values = table.has_large_values && !sample.is_whole;
  shape.vacuumed = table.vacuumed;
  shape.unreadable = sample.unreadable;
  shape.index_pages = table.index_pages;
  return shape;
}

}  // namespace headroom::capture
