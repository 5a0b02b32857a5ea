#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "db/source.h"

namespace headroom::capture {

// Some of a table's rows, in the order of its heap. It holds private values.
struct TableSample {
  struct Column {
    const db::SourceColumn* source = nullptr;
    // NaN is NULL. For a column with words, the number of the word, or kWide.
    std::vector<double> numbers;
    std::vector<std::uint32_t> sizes;
    std::vector<std::string> words;  // of JSON, only a few documents that no number refers to

    bool has_words() const;
  };
  static constexpr double kWide = -1;

  std::vector<Column> columns;  // but for generated ones
  std::vector<double> weights;  // the rows that each stands for
  std::vector<double> pages;    // of each, as a share of the way through the table
  double pages_read = 0;
  bool is_whole = true;
  std::string unreadable;
};

// A scheduler's live rows are few and lie at the heap's ends, so those are read whole. Between them
// it takes short stretches at even distances. The ranges cover at most `most` pages.
struct Stretch {
  db::PageRange read;
  db::PageRange stands_for;
};
std::vector<Stretch> stretches_in(std::uint32_t pages, std::uint32_t most);

// Reads at most `most_pages`. Throws Interrupted.
TableSample sample_table(db::Source& source, const db::SourceTable& table, double most_pages,
                         const std::stop_token& stop);

}  // namespace headroom::capture
