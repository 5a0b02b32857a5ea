#include "analyzer/capture/shape/column_shape.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include <fmt/core.h>

#include "analyzer/capture/shape/quantiles.h"
#include "base/statistics.h"

namespace headroom::capture {
namespace {

using ColumnKind = ColumnShape::Kind;

constexpr std::size_t kMostListed = 100;
constexpr int kShareDigits = 5;
constexpr int kTimeDigits = 4;
constexpr int kNumberDigits = 3;

struct Tally {
  double number = 0;
  double weight = 0;
  std::size_t seen = 0;
};

class Student {
 public:
  Student(const TableSample& sample, const TableSample::Column& column, double now)
      : sample_(sample), column_(column), source_(*column.source), now_(now) {
    shape_ = {.name = source_.name,
              .type = source_.type,
              .kind = source_.kind,
              .longest = source_.longest};
    std::unordered_map<double, Tally> tallies;
    double nulls = 0;
    for (std::size_t row = 0; row < column.numbers.size(); ++row) {
      const double number = column.numbers[row];
      const double weight = sample.weights[row];
      rows_ += weight;
      if (std::isnan(number)) {
        nulls += weight;
      } else if (is_wide(number)) {
        wide_ += weight;
      } else {
        Tally& tally = tallies[number];
        tally = {number, tally.weight + weight, tally.seen + 1};
        ++seen_;
      }
    }
    shape_.null_share = rounded(ratio(nulls, rows_), kShareDigits);
    for (const auto& [number, tally] : tallies) values_.push_back(tally);
    std::ranges::sort(values_, [&](const Tally& one, const Tally& other) {
      return column.has_words() ? text_of(one) < text_of(other) : one.number < other.number;
    });
  }

  StudiedColumn study(const ColumnRole& role, const Vocabulary& vocabulary) && {
    constexpr std::size_t kEnoughToTell = 1000;
    const bool can_be_key = shape_.kind == ColumnKind::integer || shape_.kind == ColumnKind::text ||
                            shape_.kind == ColumnKind::uuid;
    shape_.unique =
        can_be_key &&
        (role.is_key || (values_.size() == seen_ && seen_ >= kEnoughToTell && source_.is_indexed));
    if (role.may_list) list_common(vocabulary);
    StudiedColumn studied;
    studied.cells.reserve(column_.numbers.size());
    for (const double number : column_.numbers) {
      const auto listed = std::isnan(number) ? listed_.end() : listed_.find(number);
      studied.cells.push_back(std::isnan(number)        ? StudiedColumn::kNull
                              : listed != listed_.end() ? listed->second
                                                        : StudiedColumn::kOther);
    }
    std::erase_if(values_, [&](const Tally& one) { return listed_.contains(one.number); });
    if (!values_.empty() || wide_ > 0) describe_others(studied, vocabulary);
    studied.shape = std::move(shape_);
    return studied;
  }

 private:
  bool is_wide(double number) const {
    const ColumnKind kind = shape_.kind;
    const bool is_number = kind == ColumnKind::integer || kind == ColumnKind::real ||
                           kind == ColumnKind::time || kind == ColumnKind::interval;
    return !is_number && number == TableSample::kWide;
  }

  const std::string& text_of(const Tally& value) const {
    return column_.words[static_cast<std::size_t>(value.number)];
  }

  // All of them where they are few, and else those that stand out.
  void list_common(const Vocabulary& vocabulary) {
    constexpr double kLeastShare = 0.002;
    constexpr std::size_t kLeastSeen = 10;
    constexpr double kTimesTheMean = 3;
    if (!column_.has_words() && shape_.kind != ColumnKind::integer) return;
    const auto written = [&](const Tally& one) {
      return column_.has_words() ? text_of(one) : fmt::format("{:.0f}", one.number);
    };
    // A number has no token: it is listed only where it may be shown.
    const auto may_show = [&](const Tally& one) {
      return column_.has_words() ? text_of(one) != kOtherValue
                                 : source_.partitions || vocabulary.is_public(written(one));
    };
    const bool are_few = (values_.size() <= kMostListed || shape_.kind == ColumnKind::label) &&
                         (sample_.is_whole || values_.size() < seen_ / 2);
    if (shape_.unique && (!are_few || !std::ranges::all_of(values_, may_show))) return;
    const double least =
        std::max(kLeastShare * rows_, kTimesTheMean * ratio(rows_ - wide_, values_.size()));
    std::vector<Tally> common;
    std::ranges::copy_if(values_, std::back_inserter(common), [&](const Tally& one) {
      return (are_few || (one.weight >= least && one.seen >= kLeastSeen)) && may_show(one);
    });
    if (!are_few && common.size() > kMostListed) {
      std::ranges::stable_sort(common, std::greater(), &Tally::weight);
      common.resize(kMostListed);
    }
    for (const Tally& one : common) {
      listed_[one.number] =
          static_cast<std::uint16_t>(StudiedColumn::kOther + 1 + shape_.common.size());
      shape_.common.emplace_back(written(one), rounded(one.weight / rows_, kShareDigits));
    }
  }

  double distinct_others() const {
    double rows = 0;
    double seen = 0;
    double once = 0;
    for (const Tally& one : values_) {
      rows += one.weight;
      seen += static_cast<double>(one.seen);
      once += one.seen == 1 ? 1 : 0;
    }
    const auto found = static_cast<double>(values_.size());
    if (sample_.is_whole || once == 0) return found + wide_;
    if (shape_.unique) return rows + wide_;
    // Neighbouring rows are alike, so the planner's sample of single rows knows better.
    const double guess = source_.distinct.value_or(found + once * (ratio(rows, seen) - 1));
    return std::clamp(guess, found, rows) + wide_;
  }

  void describe_others(StudiedColumn& studied, const Vocabulary& vocabulary) {
    shape_.distinct = std::max(1.0, std::round(distinct_others()));
    std::vector<Weighted> sizes;
    double changes = 0;
    for (std::size_t row = 0; row < studied.cells.size(); ++row) {
      if (studied.cells[row] != StudiedColumn::kOther) continue;
      const double number = column_.numbers[row];
      changes += row == 0 || is_wide(number) || number != column_.numbers[row - 1] ? 1 : 0;
      sizes.push_back({static_cast<double>(column_.sizes[row]), sample_.weights[row]});
    }
    shape_.run = rounded(ratio(sizes.size(), changes), 2);
    if (shape_.kind == ColumnKind::text || is_wide(TableSample::kWide))
      shape_.widths = quantiles_of(std::move(sizes), kNumberDigits);
    if (shape_.kind == ColumnKind::json) add_example(vocabulary);
    if (values_.empty()) return;
    if (shape_.kind == ColumnKind::integer) shape_.unique ? describe_key() : find_clock();
    add_scores(studied);
  }

  void add_example(const Vocabulary& vocabulary) {
    std::vector<std::string> documents = column_.words;
    if (documents.empty()) return;
    std::ranges::sort(documents, {}, &std::string::size);
    shape_.example =
        vocabulary.blanked(documents[documents.size() / 2],
                           [](const std::string& text) { return std::string(text.size(), 'x'); });
  }

  void describe_key() {
    std::vector<double> gaps{1};
    for (std::size_t at = 1; at < values_.size(); ++at)
      gaps.push_back(values_[at].number - values_[at - 1].number);
    const double span = values_.back().number - values_.front().number;
    // The least of a part of the rows may be far from the least of all.
    const double first =
        sample_.is_whole || values_.front().number > span ? values_.front().number : 1;
    shape_.first = rounded(first, 2);
    shape_.step =
        std::max(1.0, rounded(std::floor(std::min(median(gaps), span / shape_.distinct)), 2));
  }

  void find_clock() {
    constexpr double kYears = 5 * 365 * kSecondsPerDay;
    const double latest = values_.back().number;
    for (const double per_second : {1.0, 1e3, 1e6}) {
      if (std::abs(latest / per_second - now_) < kYears) shape_.per_second = per_second;
    }
  }

  void add_scores(StudiedColumn& studied) const {
    const bool by_rank = column_.has_words() || shape_.unique;
    const bool is_time = shape_.kind == ColumnKind::time || shape_.per_second > 0;
    studied.digits = by_rank ? kShareDigits : is_time ? kTimeDigits : kNumberDigits;
    // A share of the way through all the values, of which the sample has the ends most fully.
    std::unordered_map<double, double> ranks;
    double all = 0;
    for (const Tally& one : by_rank ? values_ : std::vector<Tally>()) {
      const double weight = shape_.unique ? one.weight : 1;
      ranks[one.number] = all + weight / 2;
      all += weight;
    }
    studied.scores.reserve(column_.numbers.size());
    for (const double number : column_.numbers) {
      const auto rank = ranks.find(number);
      studied.scores.push_back(by_rank ? (rank == ranks.end() ? NAN : rank->second / all)
                               : shape_.per_second > 0 ? number / shape_.per_second - now_
                                                       : number);
    }
  }

  const TableSample& sample_;
  const TableSample::Column& column_;
  const db::SourceColumn& source_;
  double now_;
  ColumnShape shape_;
  std::vector<Tally> values_;  // ascending
  std::map<double, std::uint16_t> listed_;
  double rows_ = 0;
  double wide_ = 0;  // rows whose value was not read
  std::size_t seen_ = 0;
};

}  // namespace

Cell StudiedColumn::cell_for(std::uint16_t code) const {
  if (code == kNull) return std::nullopt;
  return code == kOther ? kOtherValue : shape.common[code - kOther - 1].first;
}

StudiedColumn study(const TableSample& sample, const TableSample::Column& column,
                    const ColumnRole& role, const Vocabulary& vocabulary, double now) {
  return Student(sample, column, now).study(role, vocabulary);
}

void spread_scores(const TableSample& sample, StudiedColumn& column) {
  std::vector<Weighted> values;
  for (std::size_t row = 0; row < column.scores.size(); ++row) {
    if (column.cells[row] == StudiedColumn::kOther && !std::isnan(column.scores[row]))
      values.push_back({column.scores[row], sample.weights[row]});
  }
  column.shape.spread = spread_of(values, column.digits);
}

}  // namespace headroom::capture
