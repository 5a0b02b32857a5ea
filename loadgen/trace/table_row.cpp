#include "loadgen/trace/table_row.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/core.h>

#include "base/text.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {
namespace {

// The values of some columns in the sample, each with its line.
std::vector<Line> sample_of(const Input& input, const Layout& layout,
                            std::initializer_list<Role> roles) {
  std::vector<Line> values;
  Fields fields;
  for (const Line& line : input.sample()) {
    if (line.number < layout.first_line) continue;
    layout.split(line.text, fields);
    if (fields.size() != layout.columns.size()) continue;
    for (const Role role : roles) {
      if (const auto& column = layout.columns[role]) {
        values.push_back({line.number, fields[column->position]});
      }
    }
  }
  return values;
}

DateOrder date_order(const Input& input, const std::vector<Line>& dates) {
  std::optional<Line> ambiguous;
  for (const Line& date : dates) {
    if (parse_date(date.text)) continue;
    const auto day_first = parse_date(date.text, DateOrder::day_first);
    const auto month_first = parse_date(date.text, DateOrder::month_first);
    if (day_first && !month_first) return DateOrder::day_first;
    if (month_first && !day_first) return DateOrder::month_first;
    if (!ambiguous && day_first != month_first) ambiguous = date;
  }
  if (!ambiguous) return DateOrder::unknown;
  input.fail(ambiguous->number,
             fmt::format("the date {} could have the day or the month first; write dates as "
                         "YYYY-MM-DD",
                         shown(ambiguous->text)));
}

// A spreadsheet counts days since 1900. Read as seconds, years would pass in minutes.
void refuse_spreadsheet_days(const Input& input, const std::vector<Line>& times) {
  std::optional<Line> fractional;
  for (const Line& time : times) {
    const auto number = parse_decimal(time.text);
    if (!number) continue;
    if (*number < 30'000 || *number > 60'000) return;
    if (!fractional && *number != std::floor(*number)) fractional = time;
  }
  if (!fractional) return;
  input.fail(fractional->number,
             fmt::format("the time {} looks like a spreadsheet's count of days; write dates as "
                         "YYYY-MM-DD HH:MM:SS, or name the column submit_seconds",
                         shown(fractional->text)));
}

std::int64_t task_index(std::string_view text) {
  const auto number = parse_decimal(text);
  if (number && *number >= 0 && *number < 1e15) return static_cast<std::int64_t>(*number);
  return static_cast<std::int64_t>(std::hash<std::string_view>()(text) >> 2);  // a name
}

}  // namespace

RowReader::RowReader(const Input& input, const Layout& layout)
    : columns_(layout.columns), arrival_(columns_[Role::submit] ? Role::submit : Role::start) {
  order_ = date_order(input, sample_of(input, layout, {Role::submit, Role::start, Role::end}));
  const std::vector<Line> arrivals = sample_of(input, layout, {arrival_});
  if (!columns_[arrival_]->unit) refuse_spreadsheet_days(input, arrivals);
  calendar_times_ = std::ranges::any_of(arrivals, [&](const Line& arrival) {
    const double count = parse_decimal(arrival.text).value_or(0);
    return parse_date(arrival.text, order_) ||
           is_calendar_time(count * columns_[arrival_]->unit.value_or(1));
  });
}

std::optional<Row> RowReader::read(const Fields& fields) {
  const auto id = parse_job_id(text(fields, Role::job));
  if (id && is_step(*id)) return std::nullopt;
  previous_job_ = id && id->step.empty() ? id->job : "";

  Row row{.processors = parse_processors(text(fields, Role::processors)),
          .owner = text(fields, Role::owner)};
  if (!row.processors) row.processors = parse_processors(text(fields, Role::requested_processors));
  read_job(fields, id, row);
  read_outcome(fields, row);
  read_times(fields, row);
  return row;
}

bool RowReader::lines_up(const Fields& fields) const {
  const auto is_time = [&](Role role) {
    return is_missing(text(fields, role)) || time(fields, role);
  };
  const auto fits = [&](Role role, auto parse) {
    return !columns_[role] || parse(text(fields, role));
  };
  return time(fields, arrival_) && is_time(Role::start) && is_time(Role::end) &&
         fits(Role::state, parse_state) && fits(Role::job, parse_job_id) &&
         fits(Role::run_time, [](std::string_view value) { return parse_run_time(value); });
}

std::string_view RowReader::text(const Fields& fields, Role role) const {
  return columns_[role] ? fields[columns_[role]->position] : std::string_view();
}

std::optional<double> RowReader::time(const Fields& fields, Role role) const {
  const std::string_view value = text(fields, role);
  auto seconds = parse_date(value, order_);
  if (const auto count = seconds ? std::nullopt : parse_decimal(value)) {
    seconds = columns_[role]->unit ? *count * *columns_[role]->unit : seconds_of_timestamp(*count);
  }
  // Among dates, the start of 1970 stands for "never".
  if (seconds && *seconds < (calendar_times_ ? 86'400 : 0)) return std::nullopt;
  return seconds;
}

// Outside sacct, "12.0" may be a number that went through a spreadsheet, and "12.pbs" a whole id.
bool RowReader::is_step(const JobId& id) const {
  if (id.step.empty()) return false;
  const std::string step = lower_case(id.step);
  return columns_.named_by_sacct() || step == "batch" || step == "extern" ||
         (id.job == previous_job_ && parse_digits(step));
}

void RowReader::read_job(const Fields& fields, const std::optional<JobId>& id, Row& row) const {
  std::string_view job = text(fields, Role::job);
  const std::string_view task = text(fields, Role::task);
  if (id && id->cut_off) row.flaw = {"job id cut off by sacct", job};
  if (id && (!id->tasks.empty() || columns_.named_by_sacct())) {
    job = id->job;
    row.tasks = id->tasks;
  } else if (!is_missing(task)) {
    const std::string_view array = text(fields, Role::array_job);
    if (parse_decimal(array).value_or(0) > 0) job = array;
    row.tasks = {{task_index(task), task_index(task)}};
  } else {
    job = {};  // a job of its own, even if its id repeats
    const double count = parse_decimal(text(fields, Role::task_count)).value_or(1);
    row.tasks = {{1, static_cast<std::int64_t>(std::clamp(count, 1.0, 1e15))}};
  }
  if (!job.empty()) row.job = fmt::format("{} {}", job, lower_case(text(fields, Role::cluster)));
}

void RowReader::read_outcome(const Fields& fields, Row& row) {
  const std::string_view word = text(fields, Role::state);
  const auto state = parse_state(word);
  if (!state && unknown_state_.empty() && !is_missing(word)) unknown_state_ = word;
  row.outcome = state ? state->outcome : outcome_of_exit_code(text(fields, Role::exit_code));
  row.finished = !state || state->finished;
}

void RowReader::read_times(const Fields& fields, Row& row) const {
  const auto flag_if_unreadable = [&](Role role, std::string_view reason) {
    const std::string_view value = text(fields, role);
    if (is_missing(value) || parse_decimal(value) || parse_date(value, order_)) return;
    if (!row.flaw) row.flaw = {reason, value};
  };
  row.submit = time(fields, arrival_);
  if (!row.submit) flag_if_unreadable(arrival_, "unreadable submit time");

  if (const auto& column = columns_[Role::run_time]) {
    const std::string_view value = fields[column->position];
    const auto seconds = parse_run_time(value, column->unit.value_or(1));
    if (seconds && *seconds >= 0) row.run_seconds = seconds;
    const bool may_mark_thousands = value.size() > 4 && value[value.size() - 4] == '.';
    if (row.run_seconds && !may_mark_thousands) return;
  }
  const auto start = time(fields, Role::start);
  const auto end = time(fields, Role::end);
  if (start && end) {
    // "7.164" is 7,164 seconds where the clock says so.
    const double span = *end - *start;
    if (!row.run_seconds || std::abs(*row.run_seconds * 1000 - span) < span / 100)
      row.run_seconds = span;
  }
  if (row.run_seconds) return;
  flag_if_unreadable(Role::run_time, "unreadable run time");
  flag_if_unreadable(Role::start, "unreadable start time");
  flag_if_unreadable(Role::end, "unreadable end time");
}

}  // namespace headroom::loadgen::trace
