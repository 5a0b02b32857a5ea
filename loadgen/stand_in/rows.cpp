#include "loadgen/stand_in/rows.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "base/units.h"

namespace headroom::capture {
namespace {

constexpr std::uint32_t kNoParent = UINT32_MAX;
constexpr int kNearTries = 24;  // at the parents beside the one that a row would have
constexpr int kMostTries = 80;
constexpr double kLargeTable = 1000;  // rows

enum Purpose : std::uint64_t { kCell, kOrdered, kScore, kParent, kValue };

const std::string& other_cell() {
  static const std::string cell = kOtherValue;
  return cell;
}

bool is_other(const std::string* cell) { return cell != nullptr && *cell == kOtherValue; }

// Its keys are listed one by one, or it is a lookup table.
bool keeps_its_size(const TableShape& table, bool to_grow) {
  const auto is_listed_key = [](const ColumnShape& column) {
    return column.unique && !column.common.empty();
  };
  return std::ranges::any_of(table.columns, is_listed_key) ||
         (table.rows <= kLargeTable && !(table.grows && to_grow));
}

bool has_history(const TableShape& table) {
  return std::ranges::any_of(table.groups, &Group::is_history);
}

// To the nearest of so many even steps through the spread.
double in_steps(double score, const Spread& spread, std::uint64_t steps) {
  if (spread.quantiles.size() < 2 || steps < 2) return score;
  const double low = spread.quantiles.front().second;
  const double step = (spread.quantiles.back().second - low) / static_cast<double>(steps - 1);
  return step > 0 ? low + std::round((score - low) / step) * step : score;
}

}  // namespace

double factor_for(const TableShape& table, const StandInSize& size) {
  return (keeps_its_size(table, size.scale > 1) ? 1 : size.scale) *
         ((table.grows || has_history(table)) && !keeps_its_size(table, true) ? size.history : 1);
}

// A parent's rows, by the values of those of the link's columns that a child has already.
struct TableRows::Parents {
  std::map<std::vector<bool>, std::unordered_map<std::string, std::vector<std::uint32_t>>> by_given;
};

TableRows::TableRows(const TableShape& shape, const StandInSize& size, const ServerClock& clock,
                     std::uint64_t seed)
    : shape_(shape), clock_(clock), seed_(seed), columns_(shape.columns.size()) {
  constexpr double kGrowsWithRows = 0.002;  // distinct values, as a share of the rows
  lay_out(size);
  const double factor = ratio(rows_.size(), shape.rows);
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const ColumnShape& source = shape.columns[at];
    Column& column = columns_[at];
    if (const auto joint = std::ranges::find(shape.joint, source.name); joint != shape.joint.end())
      column.joint = joint - shape.joint.begin();
    for (const Group& group : shape.groups)
      column.spreads.push_back(group.spreads.contains(source.name) ? &group.spreads.at(source.name)
                                                                   : nullptr);
    if (source.distinct > std::max(kLargeTable, kGrowsWithRows * shape.rows))
      column.stretch = factor;
    column.distinct =
        static_cast<std::uint64_t>(std::clamp(source.distinct * column.stretch, 1.0, 1e15));
  }
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const ColumnShape& source = shape.columns[at];
    if (source.spread.order != 0 && (source.null_share > 0 || !source.common.empty()))
      count_values(at);
    if (shape.columns[at].unique && shape.columns[at].has_others()) rank(at);
  }
}

void TableRows::lay_out(const StandInSize& size) {
  constexpr double kFewestKept = 3;  // so that a rare state is still there
  const double scale = factor_for(shape_, {size.scale, 1});
  double history = 0;
  for (const Group& group : shape_.groups)
    history += group.is_history || !has_history(shape_) ? group.rows * scale : 0;
  const double added = shape_.rows * (factor_for(shape_, size) - scale);
  for (std::uint32_t number = 0; number < shape_.groups.size(); ++number) {
    const Group& group = shape_.groups[number];
    double rows = std::max(group.rows * scale, std::min(group.rows, kFewestKept));
    if (group.is_history || !has_history(shape_)) rows *= 1 + ratio(added, history);
    const auto count = static_cast<std::size_t>(std::llround(rows));
    for (std::size_t n = 0; n < count; ++n) {
      const double share = (static_cast<double>(n) + 0.5) / static_cast<double>(count);
      rows_.push_back({value_at(group.places, share), share, number});
    }
  }
  std::ranges::sort(rows_, {},
                    [](const Row& row) { return std::tuple(row.place, row.share, row.group); });
}

void TableRows::count_values(std::size_t column) {
  std::vector<std::uint32_t>& before = columns_[column].values_before = {0};
  before.reserve(rows_.size() + 1);
  for (std::size_t row = 0; row < rows_.size(); ++row)
    before.push_back(before.back() + (is_other(cell(row, column)) ? 1 : 0));
}

void TableRows::rank(std::size_t column) {
  std::vector<std::pair<double, std::uint32_t>> order;
  for (std::uint32_t row = 0; row < rows_.size(); ++row) {
    if (is_other(cell(row, column))) order.emplace_back(score(row, column), row);
  }
  std::ranges::sort(order);
  std::vector<std::uint32_t>& ranks = columns_[column].ranks;
  // A row that has no value now may get one at another try.
  ranks.resize(rows_.size());
  std::iota(ranks.begin(), ranks.end(), static_cast<std::uint32_t>(order.size()));
  for (std::uint32_t at = 0; at < order.size(); ++at) ranks[order[at].second] = at;
  columns_[column].distinct =
      order.size() == rows_.size() ? std::max<std::size_t>(1, order.size()) : 2 * rows_.size();
}

std::size_t TableRows::column_named(const std::string& name) const {
  return static_cast<std::size_t>(shape_.find(name) - shape_.columns.data());
}

std::uint64_t TableRows::hash(std::size_t row, std::size_t column, std::uint64_t purpose) const {
  return mixed(mixed(seed_, column * 8 + purpose), row);
}

const std::string* TableRows::cell(std::size_t row, std::size_t column) const {
  if (const auto joint = columns_[column].joint) {
    const Cell& cell = shape_.groups[rows_[row].group].cells[*joint];
    return cell ? &*cell : nullptr;
  }
  const ColumnShape& source = shape_.columns[column];
  double draw = share_of(mixed(hash(row, column, kCell), rows_[row].tries)) - source.null_share;
  if (draw < 0) return nullptr;
  for (const auto& [value, share] : source.common) {
    draw -= share;
    if (draw < 0) return &value;
  }
  return source.has_others()     ? &other_cell()
         : source.common.empty() ? nullptr
                                 : &source.common.back().first;
}

double TableRows::score(std::size_t row, std::size_t column) const {
  const ColumnShape& source = shape_.columns[column];
  const Row& it = rows_[row];
  const Spread* own = columns_[column].spreads[it.group];
  const Spread& spread = own ? *own : source.spread;
  const auto run = static_cast<std::size_t>(static_cast<double>(row) / std::max(1.0, source.run));
  const bool is_lead = std::ranges::any_of(
      links_, [&](const Linked& link) { return link.columns.front() == column; });
  const bool is_again = it.tries > 0 && !is_lead;
  if (is_again || share_of(hash(run, column, kOrdered)) >= std::abs(spread.order))
    return value_at(spread.quantiles, share_of(is_again ? mixed(hash(row, column, kScore), it.tries)
                                                        : hash(run, column, kScore)));
  // Any other value may be part of a key, which was kept unique before the rows were moved.
  if (!places_.empty() && (source.unique || source.kind == ColumnShape::Kind::time))
    row = places_[row];
  const std::vector<std::uint32_t>& before = columns_[column].values_before;
  const double share = own ? it.share
                       : before.empty()
                           ? (static_cast<double>(row) + 0.5) / static_cast<double>(rows_.size())
                           : (before[row] + 0.5) / std::max(1U, before.back());
  return value_at(spread.quantiles, spread.order > 0 ? share : 1 - share);
}

std::optional<std::string> TableRows::value(std::size_t row, std::size_t column) const {
  const std::string* listed = cell(row, column);
  if (!is_other(listed)) return listed ? std::optional(*listed) : std::nullopt;
  for (const Linked& link : links_) {
    const auto at = std::ranges::find(link.columns, column);
    if (at == link.columns.end() || link.parents[row] == kNoParent) continue;
    if (link.table != this || link.theirs[at - link.columns.begin()] != column)
      return link.table->value(link.parents[row], link.theirs[at - link.columns.begin()]);
  }
  const ColumnShape& source = shape_.columns[column];
  if (!can_make_up(source)) return std::nullopt;
  const Column& it = columns_[column];
  Uncommon value{.number = row, .count = rows_.size(), .seed = hash(0, column, kValue)};
  if (!it.ranks.empty()) {
    value = {source.first + source.step * it.ranks[row], it.ranks[row], it.distinct, value.seed};
  } else if (source.spread.quantiles.empty()) {
    return made_up(source, value, clock_);  // each row has its own
  } else if (source.kind == ColumnShape::Kind::text || source.kind == ColumnShape::Kind::uuid) {
    value.count = it.distinct;
    value.number =
        std::min(it.distinct - 1, static_cast<std::uint64_t>(std::max(0.0, score(row, column)) *
                                                             static_cast<double>(it.distinct)));
  } else if (source.kind == ColumnShape::Kind::integer && source.per_second == 0) {
    const double low = source.spread.quantiles.front().second;
    value.score = in_steps(low + (score(row, column) - low) * it.stretch, source.spread,
                           static_cast<std::uint64_t>(source.distinct));
  } else {
    // Rounding may have brought times together that were all different.
    const bool are_distinct = 2 * it.distinct > rows_.size();
    value.score = are_distinct ? score(row, column) + static_cast<double>(row) * 1e-6
                               : in_steps(score(row, column), source.spread, it.distinct);
  }
  return made_up(source, value, clock_);
}

bool TableRows::find_parent(std::size_t row, std::size_t number, Parents& parents) {
  Linked& link = links_[number];
  link.parents[row] = kNoParent;
  std::vector<bool> given;
  std::string key;
  for (const std::size_t column : link.columns) {
    if (!cell(row, column)) return true;
    const auto gives_it = [&](const Linked& earlier) {
      return earlier.parents[row] != kNoParent && std::ranges::count(earlier.columns, column) > 0;
    };
    given.push_back(!is_other(cell(row, column)) ||
                    std::any_of(links_.begin(),
                                links_.begin() + static_cast<std::ptrdiff_t>(number), gives_it));
    if (given.back()) key += value(row, column).value_or("") + '\0';
  }
  const TableRows& table = *link.table;
  const auto [buckets, is_new] = parents.by_given.try_emplace(given);
  for (std::uint32_t parent = 0; is_new && parent < table.size(); ++parent) {
    std::string theirs;
    for (std::size_t at = 0; at < given.size(); ++at)
      theirs += given[at] ? table.value(parent, link.theirs[at]).value_or("") + '\0' : "";
    if (!table.is_left_out(parent)) buckets->second[theirs].push_back(parent);
  }
  const auto bucket = buckets->second.find(key);
  if (bucket == buckets->second.end()) return false;
  const std::vector<std::uint32_t>& fitting = bucket->second;
  const std::size_t lead = link.columns.front();
  double place = score(row, lead);
  if (2 * columns_[lead].distinct < table.size())
    place = in_steps(place, shape_.columns[lead].spread, columns_[lead].distinct);
  const int tries = rows_[row].tries;
  const auto size = static_cast<std::int64_t>(fitting.size());
  std::int64_t at =
      std::ranges::lower_bound(fitting, std::floor(place * static_cast<double>(table.size()))) -
      fitting.begin();
  at = tries <= kNearTries
           ? std::min(at, size - 1) + (tries % 2 == 0 ? -tries / 2 : (tries + 1) / 2)
           : static_cast<std::int64_t>(mixed(hash(row, lead, kParent), tries) % fitting.size());
  link.parents[row] = fitting[std::clamp<std::int64_t>(at, 0, size - 1)];
  return true;
}

// A key that has a ranked column of its own holds anyway.
std::vector<std::vector<std::size_t>> TableRows::keys_to_watch() const {
  const auto is_ranked = [&](std::size_t column) {
    return !columns_[column].ranks.empty() && std::ranges::none_of(links_, [&](const Linked& link) {
      return std::ranges::count(link.columns, column) > 0;
    });
  };
  std::vector<std::vector<std::size_t>> keys;
  for (const std::vector<std::string>& names : shape_.unique_keys) {
    std::vector<std::size_t> key;
    key.reserve(names.size());
    for (const std::string& name : names) key.push_back(column_named(name));
    if (std::ranges::none_of(key, is_ranked)) keys.push_back(std::move(key));
  }
  return keys;
}

void TableRows::add_link(const Link& source, const std::deque<TableRows>& tables) {
  Linked link{&*std::ranges::find(tables, source.parent,
                                  [](const TableRows& one) { return one.shape_.name; })};
  for (std::size_t at = 0; at < source.columns.size(); ++at) {
    link.columns.push_back(column_named(source.columns[at]));
    link.theirs.push_back(link.table->column_named(source.parent_columns[at]));
  }
  // Two columns that gave each other their values would never end.
  const auto leads_back = [&](const Linked& theirs) {
    return theirs.table == this &&
           std::ranges::find_first_of(theirs.columns, link.theirs) != theirs.columns.end();
  };
  link.parents.assign(rows_.size(), kNoParent);
  if (std::ranges::none_of(link.table->links_, leads_back)) links_.push_back(std::move(link));
}

bool TableRows::take_keys(std::size_t row, const std::vector<std::vector<std::size_t>>& keys,
                          std::unordered_set<std::uint64_t>& taken) const {
  std::vector<std::uint64_t> hashes;
  for (const std::vector<std::size_t>& key : keys) {
    std::optional<std::uint64_t> all = &key - keys.data();
    for (const std::size_t column : key) {
      const std::optional<std::string> text = all ? value(row, column) : std::nullopt;
      all = text ? std::optional(mixed(*all, std::hash<std::string>()(*text))) : std::nullopt;
    }
    if (all && taken.contains(*all)) return false;
    if (all) hashes.push_back(*all);
  }
  taken.insert(hashes.begin(), hashes.end());
  return true;
}

void TableRows::link(const std::deque<TableRows>& tables) {
  for (const Link& source : shape_.links) add_link(source, tables);
  const std::vector<std::vector<std::size_t>> keys = keys_to_watch();
  std::vector<Parents> parents(links_.size());
  std::unordered_set<std::uint64_t> taken;
  const auto fits = [&](std::size_t row) {
    for (std::size_t link = 0; link < links_.size(); ++link) {
      if (!find_parent(row, link, parents[link])) return false;
    }
    return take_keys(row, keys, taken);
  };
  for (std::size_t row = 0; row < rows_.size() && !(links_.empty() && keys.empty()); ++row) {
    std::uint8_t& tries = rows_[row].tries;
    while (tries != kLeftOut && !fits(row)) tries = tries == kMostTries ? kLeftOut : tries + 1;
  }
  bring_siblings_together();
}

// Groups lie evenly among each other, which would scatter the rows that were written with one
// parent.
void TableRows::bring_siblings_together() {
  const auto lay_together = [&](const Linked& link) {
    const ColumnShape& lead = shape_.columns[link.columns.front()];
    return lead.run >= std::max(2.0, ratio(shape_.rows, lead.distinct) / 2);
  };
  const auto link = std::ranges::find_if(links_, lay_together);
  if (link == links_.end()) return;
  std::vector<std::pair<double, double>> sums(
      link->table->size());  // of rows' numbers, and of rows
  for (std::uint32_t row = 0; row < rows_.size(); ++row) {
    if (link->parents[row] == kNoParent) continue;
    sums[link->parents[row]].first += row;
    ++sums[link->parents[row]].second;
  }
  in_heap_.resize(rows_.size());
  std::iota(in_heap_.begin(), in_heap_.end(), 0);
  std::ranges::stable_sort(in_heap_, {}, [&](std::uint32_t row) {
    const std::uint32_t parent = link->parents[row];
    return std::pair(parent == kNoParent ? row : sums[parent].first / sums[parent].second, parent);
  });
  places_.resize(rows_.size());
  for (std::uint32_t place = 0; place < rows_.size(); ++place) places_[in_heap_[place]] = place;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    if (!columns_[column].ranks.empty()) rank(column);
  }
}

}  // namespace headroom::capture
