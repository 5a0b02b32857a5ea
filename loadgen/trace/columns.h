#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/table_text.h"

namespace headroom::loadgen::trace {

enum class Role {
  job,
  array_job,
  task,
  task_count,
  cluster,
  owner,
  submit,
  start,
  end,
  run_time,
  suspended,
  processors,
  requested_processors,
  state,
  exit_code,
};

// Who named the columns. That tells what ids and the numbers of states mean.
enum class Scheme { plain, sacct, slurm_table, htcondor };

constexpr std::size_t kRoles = static_cast<std::size_t>(Role::exit_code) + 1;

struct Column {
  std::size_t position = 0;
  std::string name;
  std::string key;             // the name in lower case and without punctuation
  std::optional<double> unit;  // in seconds, where the name states it
};

// What a table's columns mean, by their names.
class Columns {
 public:
  Columns() = default;
  explicit Columns(const Fields& names);

  std::size_t size() const { return size_; }
  // How many of the roles have a column.
  std::size_t roles() const;
  std::size_t last_position_read() const;
  const std::optional<Column>& operator[](Role role) const { return columns_[index(role)]; }
  std::optional<Column>& operator[](Role role) { return columns_[index(role)]; }

  // Positions of the columns in which sacct prints users' text as it is, separators included.
  const std::vector<std::size_t>& free_text() const { return free_text_; }
  Scheme scheme() const { return scheme_; }
  // What a replay needs and no column gives, such as "the submit time". Empty if nothing.
  std::string_view lacking() const;
  // Takes the units that a row below the header states.
  void read_units(const Fields& units);

 private:
  static constexpr std::size_t index(Role role) { return static_cast<std::size_t>(role); }

  std::array<std::optional<Column>, kRoles> columns_;
  std::vector<std::size_t> free_text_;
  std::size_t size_ = 0;
  Scheme scheme_ = Scheme::plain;
};

}  // namespace headroom::loadgen::trace
