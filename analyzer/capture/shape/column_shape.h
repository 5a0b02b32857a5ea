#pragma once

#include <cstdint>
#include <vector>

#include "analyzer/capture/shape/page_sample.h"
#include "analyzer/capture/shape/vocabulary.h"

namespace headroom::capture {

// A column's shape, with what the table's groups are made from.
struct StudiedColumn {
  static constexpr std::uint16_t kNull = 0;
  static constexpr std::uint16_t kOther = 1;  // the common values follow

  ColumnShape shape;
  std::vector<std::uint16_t> cells;  // by row
  std::vector<double> scores;        // of the other values, as a Spread has them; else empty
  int digits = 0;                    // that a score may show

  Cell cell_for(std::uint16_t code) const;
};

struct ColumnRole {
  bool is_key = false;   // by itself
  bool may_list = true;  // not so where it refers to values that are not listed
};

StudiedColumn study(const TableSample& sample, const TableSample::Column& column,
                    const ColumnRole& role, const Vocabulary& vocabulary, double now);

// Sets the column's own spread from its scores.
void spread_scores(const TableSample& sample, StudiedColumn& column);

}  // namespace headroom::capture
