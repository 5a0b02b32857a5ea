#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "loadgen/trace/columns.h"
#include "loadgen/trace/history.h"

namespace headroom::loadgen::trace {

// What one row of a table says about time.
struct Timing {
  std::uint64_t line = 0;
  std::optional<double> submit;
  std::optional<double> start;
  std::optional<double> end;
  double suspended = 0;
  std::string run_time;  // as written

  std::optional<double> span() const {
    return start && end ? std::optional(*end - *start - suspended) : std::nullopt;
  }
};

// Holds a table's run times against its other times. A column that passes for the run time may be
// a limit, or count in another unit.
class RunTimes {
 public:
  // `tick` is the seconds between two times that the table can tell apart. Throws InputError where
  // the column cannot be the run time, and no other gives it.
  RunTimes(const Input& input, const Columns& columns, const std::vector<Timing>& sample,
           double tick);

  // Gives the row its run time, and a doubt where its times disagree. That refers to this object.
  void settle(const Timing& timing, Row& row) const;
  // What was assumed of the whole column, or empty.
  const std::string& note() const { return note_; }

 private:
  std::optional<double> stated(const Timing& timing, double unit) const;
  bool outlasts_job(const Timing& timing) const;
  void judge_by_spans(const std::vector<Timing>& sample, const std::string& name);

  double tick_;
  double unit_ = 1;
  bool is_measured_ = false;  // by its name, the scheduler's own count of the time that a job ran
  bool is_trusted_ = true;
  std::string note_;
  std::string column_is_used_;
  std::string span_is_used_;
  std::string outlasts_;
};

}  // namespace headroom::loadgen::trace
