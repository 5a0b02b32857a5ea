#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/dates.h"
#include "loadgen/trace/history.h"
#include "loadgen/trace/layout.h"
#include "loadgen/trace/run_times.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {

// Turns the fields of a table's row into values.
class RowReader {
 public:
  // Learns from the sample how values are written. Throws InputError where that is ambiguous.
  RowReader(const Input& input, const Layout& layout);

  // Nothing for a step of a job. The row refers to the fields' text, and to this object.
  std::optional<Row> read(const Fields& fields);
  // Whether the times and the state are where the columns say.
  bool lines_up(const Fields& fields) const;

  // For TraceSummary.
  std::string_view format() const;
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct SampleRow {
    std::uint64_t line = 0;
    Fields fields;
  };

  std::vector<Line> values_of(const std::vector<SampleRow>& sample,
                              std::initializer_list<Role> roles) const;
  void learn_marks(const std::vector<SampleRow>& sample, char separator);
  void learn_times(const Input& input, const std::vector<SampleRow>& sample);

  std::string_view text(const Fields& fields, Role role) const;
  std::string number(const Fields& fields, Role role) const;
  std::optional<double> time(const Fields& fields, Role role) const;
  Timing timing(const Fields& fields) const;
  std::optional<State> state(const Fields& fields) const;
  bool is_step(const JobId& id) const;
  void read_job(const Fields& fields, const std::optional<JobId>& id, Row& row) const;
  void read_processors(const Fields& fields, Row& row) const;
  void read_times(const Fields& fields, Row& row) const;
  void read_outcome(const Fields& fields, Row& row);

  const Columns& columns_;
  Scheme scheme_;
  Role arrival_;
  DateOrder order_ = DateOrder::unknown;
  bool calendar_times_ = false;
  // By role: what to put for the mark in a value such as 2,048, where its column shows that.
  std::array<std::optional<std::string_view>, kRoles> marks_;
  std::optional<RunTimes> run_times_;
  std::string previous_job_;
  bool has_unknown_state_ = false;
  std::vector<std::string> notes_;
};

}  // namespace headroom::loadgen::trace
