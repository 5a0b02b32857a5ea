#pragma once

#include <deque>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "loadgen/stand_in/cell_text.h"

namespace headroom::capture {

struct StandInSize {
  double scale = 1;    // of the rows of each large table
  double history = 1;  // and so many times that again, all of it added to the history
};

// How many times its rows the table gets.
double factor_for(const TableShape& table, const StandInSize& size);

// The made-up rows of one table. A value is worked out when it is asked
// for, so a row takes only a few bytes.
class TableRows {
 public:
  TableRows(const TableShape& shape, const StandInSize& size, const ServerClock& clock,
            std::uint64_t seed);

  // Finds each row its parents, and keeps the unique keys. A row for which that fails is left out.
  void link(const std::deque<TableRows>& tables);

  const TableShape& shape() const { return shape_; }
  std::size_t size() const { return rows_.size(); }
  // The row that has that place in the heap.
  std::size_t at(std::size_t place) const { return in_heap_.empty() ? place : in_heap_[place]; }
  bool is_left_out(std::size_t row) const { return rows_[row].tries == kLeftOut; }
  bool is_late(std::size_t row) const {
    return rows_[row].share > 1 - shape_.groups[rows_[row].group].late_share;
  }
  std::optional<std::string> value(std::size_t row, std::size_t column) const;

 private:
  static constexpr std::uint8_t kLeftOut = 255;

  struct Row {
    double place = 0;
    double share = 0;  // of the way through its group
    std::uint32_t group = 0;
    std::uint8_t tries = 0;
  };
  struct Column {
    std::optional<std::size_t> joint;
    std::vector<const Spread*> spreads;        // by group; null for the column's own
    std::vector<std::uint32_t> ranks;          // by row, of a unique one
    std::vector<std::uint32_t> values_before;  // by row, where only some rows have a spread value
    std::uint64_t distinct = 1;
    double stretch = 1;  // of its range, in a store of another size
  };
  struct Parents;
  struct Linked {
    const TableRows* table = nullptr;
    std::vector<std::size_t> columns;
    std::vector<std::size_t> theirs;
    std::vector<std::uint32_t> parents;  // by row
  };

  void lay_out(const StandInSize& size);
  void bring_siblings_together();
  void count_values(std::size_t column);
  void rank(std::size_t column);
  std::size_t column_named(const std::string& name) const;
  std::uint64_t hash(std::size_t row, std::size_t column, std::uint64_t purpose) const;
  // Null for NULL.
  const std::string* cell(std::size_t row, std::size_t column) const;
  double score(std::size_t row, std::size_t column) const;
  bool find_parent(std::size_t row, std::size_t number, Parents& parents);
  void add_link(const Link& source, const std::deque<TableRows>& tables);
  // False, and nothing is taken, where another row has one of its keys.
  bool take_keys(std::size_t row, const std::vector<std::vector<std::size_t>>& keys,
                 std::unordered_set<std::uint64_t>& taken) const;
  std::vector<std::vector<std::size_t>> keys_to_watch() const;

  const TableShape& shape_;
  ServerClock clock_;
  std::uint64_t seed_;
  std::vector<Row> rows_;
  // Rows by place, and places by row. Empty where the two are the same.
  std::vector<std::uint32_t> in_heap_;
  std::vector<std::uint32_t> places_;
  std::vector<Column> columns_;
  std::vector<Linked> links_;
};

}  // namespace headroom::capture
