#include "loadgen/trace/table_row.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "base/scanning.h"
#include "base/text.h"

namespace headroom::loadgen::trace {
namespace {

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

// Whether `mark` parts thousands, if a value that leaves no doubt shows it.
std::optional<bool> shown_to_group(char mark, const std::vector<Line>& values) {
  for (const Line& value : values) {
    const std::size_t last = value.text.find_last_of(".,");
    if (last == kNowhere || doubtful_mark(value.text) != 0 || !parse_decimal(value.text)) continue;
    const bool last_groups = std::ranges::count(value.text, value.text[last]) > 1;
    return (value.text[last] == mark) == last_groups;
  }
  return std::nullopt;
}

// The seconds between two times that are written like this one.
double tick_of(std::string_view time, std::optional<double> unit) {
  if (parse_decimal(time)) return parse_digits(time) ? std::max(1.0, unit.value_or(1)) : 1;
  const auto colons = std::ranges::count(time, ':');
  return colons == 0 ? 86'400 : colons == 1 ? 60 : 1;
}

}  // namespace

RowReader::RowReader(const Input& input, const Layout& layout)
    : columns_(layout.columns),
      scheme_(columns_.scheme()),
      arrival_(columns_[Role::submit] ? Role::submit : Role::start) {
  std::vector<SampleRow> sample;
  for (const Line& line : input.sample()) {
    if (line.number < layout.first_line) continue;
    layout.split(line.text, sample.emplace_back(SampleRow{line.number}).fields);
    if (sample.back().fields.size() != columns_.size()) sample.pop_back();
  }
  // PBS puts its server's name where sacct has a step's, but does so in every id.
  const auto names_server = [](const Line& id) {
    return !parse_job_id(id.text).value_or(JobId()).server.empty();
  };
  if (const std::vector<Line> ids = values_of(sample, {Role::job});
      scheme_ == Scheme::sacct &&
      10 * std::ranges::count_if(ids, names_server) > 9 * std::ssize(ids)) {
    scheme_ = Scheme::plain;
  }
  learn_marks(sample, layout.separator);
  learn_times(input, sample);
  if (arrival_ != Role::submit) notes_.emplace_back(kStartsStandIn);
}

std::vector<Line> RowReader::values_of(const std::vector<SampleRow>& sample,
                                       std::initializer_list<Role> roles) const {
  std::vector<Line> values;
  for (const SampleRow& row : sample) {
    for (const Role role : roles) {
      if (columns_[role]) values.push_back({row.line, text(row.fields, role)});
    }
  }
  return values;
}

void RowReader::learn_marks(const std::vector<SampleRow>& sample, char separator) {
  for (const Role role :
       {Role::task, Role::task_count, Role::processors, Role::requested_processors, Role::submit,
        Role::start, Role::end, Role::run_time}) {
    const std::vector<Line> values = values_of(sample, {role});
    const auto doubtful = std::ranges::find_if(values, doubtful_mark, &Line::text);
    if (doubtful == values.end()) continue;
    const char mark = doubtful_mark(doubtful->text);
    std::optional<bool> groups = shown_to_group(mark, values);
    if (!groups) {
      // Where fields are parted by semicolons, the decimal mark is the comma.
      const bool is_local_way = (mark == ',') == (separator != ';');
      const bool has_bare = std::ranges::any_of(
          values, [](const Line& value) { return parse_digits(value.text).has_value(); });
      const bool is_count = role < Role::submit || role > Role::run_time;
      const bool has_only_zeros = std::ranges::all_of(values, [](const Line& value) {
        return doubtful_mark(value.text) == 0 || value.text.ends_with("000");
      });
      if (is_count) groups = (has_bare || !has_only_zeros) && (is_local_way || separator != ',');
      if (!is_count && has_bare && is_local_way) groups = true;
    }
    if (!groups) continue;
    marks_[static_cast<std::size_t>(role)] = *groups ? "" : ".";
    if (*groups) {
      notes_.push_back(fmt::format("In {}, the mark in {} is taken to part thousands.",
                                   shown(columns_[role]->name), shown(doubtful->text)));
    }
  }
}

void RowReader::learn_times(const Input& input, const std::vector<SampleRow>& sample) {
  order_ = date_order(input, values_of(sample, {Role::submit, Role::start, Role::end}));
  const std::vector<Line> arrivals = values_of(sample, {arrival_});
  if (!columns_[arrival_]->unit) refuse_spreadsheet_days(input, arrivals);
  calendar_times_ = std::ranges::any_of(arrivals, [&](const Line& arrival) {
    const double count = parse_decimal(arrival.text).value_or(0);
    return parse_date(arrival.text, order_) ||
           is_calendar_time(count * columns_[arrival_]->unit.value_or(1));
  });
  std::vector<Timing> timings;
  std::optional<double> tick;
  for (const SampleRow& row : sample) {
    Timing& one = timings.emplace_back(timing(row.fields));
    one.line = row.line;
    if (!one.end) continue;
    const double its_tick = tick_of(text(row.fields, Role::end), columns_[Role::end]->unit);
    tick = std::min(its_tick, tick.value_or(its_tick));
  }
  run_times_.emplace(input, columns_, timings, tick.value_or(1));
  if (!run_times_->note().empty()) notes_.push_back(run_times_->note());
}

std::optional<Row> RowReader::read(const Fields& fields) {
  const auto id = parse_job_id(text(fields, Role::job));
  if (id && is_step(*id)) return std::nullopt;
  previous_job_ = id && id->step.empty() ? id->job : "";

  Row row{.owner = text(fields, Role::owner)};
  read_job(fields, id, row);
  read_processors(fields, row);
  read_outcome(fields, row);
  read_times(fields, row);
  return row;
}

bool RowReader::lines_up(const Fields& fields) const {
  const auto is_time = [&](Role role) {
    return is_missing(text(fields, role)) || text(fields, role) == "0" || time(fields, role);
  };
  const auto fits = [&](Role role, auto parse) {
    return !columns_[role] || parse(text(fields, role));
  };
  return time(fields, arrival_) && is_time(Role::start) && is_time(Role::end) &&
         (!columns_[Role::state] || state(fields)) && fits(Role::job, parse_job_id) &&
         fits(Role::run_time, [](std::string_view value) { return parse_run_time(value); });
}

std::string_view RowReader::format() const {
  switch (scheme_) {
    case Scheme::sacct:
      return "sacct";
    case Scheme::slurm_table:
      return "slurmdb";
    case Scheme::htcondor:
      return "htcondor";
    case Scheme::plain:
      break;
  }
  return "csv";
}

std::string_view RowReader::text(const Fields& fields, Role role) const {
  return columns_[role] ? fields[columns_[role]->position] : std::string_view();
}

// The text, with no mark left in doubt that its column explains.
std::string RowReader::number(const Fields& fields, Role role) const {
  std::string value(text(fields, role));
  const auto& mark = marks_[static_cast<std::size_t>(role)];
  if (mark && doubtful_mark(value) != 0) value.replace(value.size() - 4, 1, *mark);
  return value;
}

std::optional<double> RowReader::time(const Fields& fields, Role role) const {
  std::string_view value = text(fields, role);
  if (value.ends_with(" L")) value.remove_suffix(2);  // LSF's mark of a time that is no estimate
  auto seconds = parse_date(value, order_);
  if (const auto count = seconds ? std::nullopt : parse_decimal(number(fields, role))) {
    seconds = columns_[role]->unit ? *count * *columns_[role]->unit : seconds_of_timestamp(*count);
  }
  // Among dates, the start of 1970 stands for "never".
  if (seconds && *seconds < (calendar_times_ ? 86'400 : 0)) return std::nullopt;
  return seconds;
}

Timing RowReader::timing(const Fields& fields) const {
  return {.submit = time(fields, arrival_),
          .start = time(fields, Role::start),
          .end = time(fields, Role::end),
          .suspended = parse_run_time(text(fields, Role::suspended)).value_or(0),
          .run_time = number(fields, Role::run_time)};
}

std::optional<State> RowReader::state(const Fields& fields) const {
  const std::string_view word = text(fields, Role::state);
  if (const auto named = parse_state(word)) return named;
  if (scheme_ == Scheme::slurm_table) return slurm_state(word);
  return scheme_ == Scheme::htcondor ? htcondor_state(word) : std::nullopt;
}

// Outside sacct, "12.0" may be a number that went through a spreadsheet, or HTCondor's first task.
bool RowReader::is_step(const JobId& id) const {
  if (scheme_ == Scheme::sacct) return !id.step.empty() || !id.server.empty();
  if (id.step.empty() || scheme_ == Scheme::htcondor) return false;
  return !parse_digits(id.step) || id.job == previous_job_;
}

void RowReader::read_job(const Fields& fields, const std::optional<JobId>& id, Row& row) const {
  constexpr double kSlurmsNoValue = 0xFFFF'FFFE;
  std::string task = number(fields, Role::task);
  if (id && scheme_ == Scheme::htcondor && task.empty()) task = id->step;
  const double index = parse_decimal(task).value_or(0);
  const bool has_task = !is_missing(task) && index >= 0 && index != kSlurmsNoValue;
  const std::string_view array = text(fields, Role::array_job);
  const bool is_in_array = has_task && parse_decimal(array).value_or(0) > 0;
  if (id && id->cut_off) row.flaw = {"job id cut off by sacct", text(fields, Role::job)};
  if (id && (!id->tasks.empty() || id->is_whole_array || (scheme_ != Scheme::plain && !has_task))) {
    row.name_after(*id);
  } else if (has_task) {
    row.job = is_in_array                         ? array
              : id && scheme_ == Scheme::htcondor ? id->job
                                                  : text(fields, Role::job);
    row.tasks = {{task_index(task), task_index(task)}};
  } else {  // a job of its own, even if its id repeats
    const double count = parse_decimal(number(fields, Role::task_count)).value_or(1);
    row.tasks = {{1, static_cast<std::int64_t>(std::clamp(count, 1.0, 1e15))}};
  }
  if (!row.job.empty()) row.job += ' ' + lower_case(text(fields, Role::cluster));
}

void RowReader::read_processors(const Fields& fields, Row& row) const {
  bool is_unreadable = false;
  for (const Role role : {Role::processors, Role::requested_processors}) {
    const std::string count = number(fields, role);
    row.processors = parse_processors(count);
    if (row.processors) return;
    is_unreadable |= !is_missing(count) && !parse_decimal(count);
  }
  if (is_unreadable) row.doubts.emplace_back("the number of processors cannot be read");
}

void RowReader::read_outcome(const Fields& fields, Row& row) {
  const std::string_view word = text(fields, Role::state);
  const std::optional<State> known = state(fields);
  if (!known && !is_missing(word) && !std::exchange(has_unknown_state_, true)) {
    notes_.push_back("States such as " + shown(word) +
                     " are not known. The exit code gives those outcomes, where there is one.");
  }
  const auto by_exit_code = [&] { return outcome_of_exit_code(text(fields, Role::exit_code)); };
  row.outcome = known ? known->outcome : by_exit_code();
  row.finished = !known || known->finished;
  if (row.outcome != Outcome::completed || !columns_[Role::exit_code]) return;
  // HTCondor calls each job that ended "completed". One that a signal ended has no exit code.
  if (scheme_ == Scheme::htcondor && by_exit_code() != Outcome::completed) {
    row.outcome = Outcome::failed;
  } else if (by_exit_code() == Outcome::failed) {
    row.doubts.emplace_back(
        "the job counts as completed by its state, though its exit code is not 0");
  }
}

void RowReader::read_times(const Fields& fields, Row& row) const {
  const auto flag_if_unreadable = [&](Role role, std::string_view reason) {
    const std::string_view value = text(fields, role);
    if (is_missing(value) || parse_decimal(value) || parse_date(value, order_)) return;
    if (!row.flaw) row.flaw = {reason, value};
  };
  const Timing times = timing(fields);
  row.submit = times.submit;
  if (!row.submit) flag_if_unreadable(arrival_, "unreadable submit time");
  run_times_->settle(times, row);
  if (row.run_seconds || !row.finished) return;
  if (!parse_run_time(times.run_time)) flag_if_unreadable(Role::run_time, "unreadable run time");
  if (!times.start) flag_if_unreadable(Role::start, "unreadable start time");
  if (!times.end) flag_if_unreadable(Role::end, "unreadable end time");
}

}  // namespace headroom::loadgen::trace
