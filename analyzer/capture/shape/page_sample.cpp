#include "analyzer/capture/shape/page_sample.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/error.h"
#include "db/require.h"

namespace headroom::capture {
namespace {

using ValueKind = ColumnShape::Kind;

constexpr std::uint32_t kStretchPages = 4;
constexpr std::uint32_t kPagesInAQuery = 256;
constexpr std::size_t kMostDocuments = 50;

class RowTaker {
 public:
  RowTaker(const db::SourceTable& table, TableSample& sample) : sample_(sample) {
    for (const db::SourceColumn& column : table.columns) {
      if (!column.generated) sample.columns.push_back({&column});
    }
    known_.resize(sample.columns.size());
  }

  void take(db::Row& row, double weight, double page_share) {
    sample_.weights.push_back(weight);
    sample_.pages.push_back(page_share);
    for (std::size_t at = 0; at < sample_.columns.size(); ++at) {
      TableSample::Column& column = sample_.columns[at];
      const db::Value& size = row[2 * at + 2];
      column.sizes.push_back(static_cast<std::uint32_t>(db::integer(size)));
      column.numbers.push_back(size ? number_of(std::move(row[2 * at + 1]), at) : NAN);
    }
  }

 private:
  double number_of(db::Value value, std::size_t at) {
    constexpr double kLargest = 1e18;  // in place of an infinite time
    TableSample::Column& column = sample_.columns[at];
    if (!value) return TableSample::kWide;
    if (column.source->kind == ValueKind::json) {
      if (column.words.size() < kMostDocuments) column.words.push_back(std::move(*value));
      return TableSample::kWide;
    }
    if (!column.has_words()) {
      const double number = std::strtod(value->c_str(), nullptr);
      return std::isnan(number) ? 0 : std::clamp(number, -kLargest, kLargest);
    }
    const auto [word, is_new] = known_[at].try_emplace(*value, column.words.size());
    if (is_new) column.words.push_back(std::move(*value));
    return static_cast<double>(word->second);
  }

  TableSample& sample_;
  std::vector<std::unordered_map<std::string, std::size_t>> known_;  // by column
};

double pages_in(const db::PageRange& range) { return range.to - range.from; }

}  // namespace

bool TableSample::Column::has_words() const {
  const ValueKind kind = source->kind;
  return kind == ValueKind::label || kind == ValueKind::text || kind == ValueKind::uuid;
}

std::vector<Stretch> stretches_in(std::uint32_t pages, std::uint32_t most) {
  std::vector<Stretch> all;
  const auto read_whole = [&](std::uint32_t from, std::uint32_t to) {
    for (; from < to; from += kPagesInAQuery) {
      const db::PageRange range{from, std::min(to, from + kPagesInAQuery)};
      all.push_back({range, range});
    }
  };
  if (most == 0) return all;
  if (pages <= most) {
    read_whole(0, pages);
    return all;
  }
  const std::uint32_t head = most / 20;
  const std::uint32_t tail = most / 4;
  const std::uint32_t length = std::min(kStretchPages, most - head - tail);
  const std::uint64_t count = (most - head - tail) / length;
  const std::uint64_t middle = pages - head - tail;
  read_whole(0, head);
  for (std::uint64_t n = 0; n < count; ++n) {
    const auto from = static_cast<std::uint32_t>(head + middle * n / count);
    const auto to = static_cast<std::uint32_t>(head + middle * (n + 1) / count);
    // Not at the same place in each, where the rows may repeat a pattern.
    const auto start =
        static_cast<std::uint32_t>(from + n * 2654435761U % (to - from - length + 1));
    all.push_back({{start, start + length}, {from, to}});
  }
  read_whole(pages - tail, pages);
  return all;
}

TableSample sample_table(db::Source& source, const db::SourceTable& table, double most_pages,
                         const std::stop_token& stop) {
  TableSample sample{.unreadable = table.unreadable};
  RowTaker taker(table, sample);
  if (!sample.unreadable.empty()) return sample;
  double all_pages = 0;
  for (const db::SourceTable::Leaf& leaf : table.leaves) all_pages += leaf.pages;
  double passed = 0;
  for (const db::SourceTable::Leaf& leaf : table.leaves) {
    const double most = std::min(most_pages - sample.pages_read,
                                 std::ceil(most_pages * ratio(leaf.pages, all_pages)));
    sample.is_whole &= leaf.pages <= most;
    const std::vector<Stretch> stretches =
        stretches_in(static_cast<std::uint32_t>(leaf.pages), static_cast<std::uint32_t>(most));
    for (auto next = stretches.begin(); next != stretches.end();) {
      if (stop.stop_requested()) throw Interrupted();
      auto stretch = next;
      std::vector<db::PageRange> ranges;
      for (double pages = 0; next != stretches.end() && pages < kPagesInAQuery; ++next) {
        ranges.push_back(next->read);
        pages += pages_in(next->read);
        sample.pages_read += pages_in(next->read);
      }
      std::string why_not;
      auto rows = source.read_rows(table, leaf.name, ranges, why_not);
      if (!rows)
        return {.pages_read = sample.pages_read, .unreadable = "it could not be read: " + why_not};
      for (db::Row& row : *rows) {
        const double page = db::number(row[0]);
        while (page >= stretch->read.to && stretch + 1 != next) ++stretch;
        const double weight = pages_in(stretch->stands_for) / pages_in(stretch->read);
        const double place = stretch->stands_for.from + (page + 1 - stretch->read.from) * weight;
        taker.take(row, weight, (passed + place) / all_pages);
      }
    }
    passed += leaf.pages;
  }
  if (sample.pages_read == 0 && all_pages > 0) sample.unreadable = "--max-pages left none for it";
  return sample;
}

}  // namespace headroom::capture
