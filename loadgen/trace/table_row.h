#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/dates.h"
#include "loadgen/trace/history.h"
#include "loadgen/trace/layout.h"

namespace headroom::loadgen::trace {

// Turns the fields of a table's row into values.
class RowReader {
 public:
  // Learns from the sample how times are written. Throws InputError where that is ambiguous.
  RowReader(const Input& input, const Layout& layout);

  // Nothing for a step of a job. The row refers to the fields' text.
  std::optional<Row> read(const Fields& fields);
  // Whether the times and the state are where the columns say.
  bool lines_up(const Fields& fields) const;
  // The first state that had no meaning, or empty.
  const std::string& unknown_state() const { return unknown_state_; }

 private:
  std::string_view text(const Fields& fields, Role role) const;
  std::optional<double> time(const Fields& fields, Role role) const;
  bool is_step(const JobId& id) const;
  void read_job(const Fields& fields, const std::optional<JobId>& id, Row& row) const;
  void read_times(const Fields& fields, Row& row) const;
  void read_outcome(const Fields& fields, Row& row);

  const Columns& columns_;
  Role arrival_;
  DateOrder order_ = DateOrder::unknown;
  bool calendar_times_ = false;
  std::string previous_job_;
  std::string unknown_state_;
};

}  // namespace headroom::loadgen::trace
