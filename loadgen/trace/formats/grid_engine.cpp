// Grid Engine's accounting file: fields between colons or, from version 9, JSON lines.

#include <algorithm>
#include <array>

#include "base/dates.h"
#include "base/text.h"
#include "loadgen/trace/formats/formats.h"
#include "loadgen/trace/formats/json_walk.h"
#include "loadgen/trace/history.h"
#include "loadgen/trace/layout.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {
namespace {

struct Record {
  std::string owner, job, submit, start, end, failed, exit_status, slots, task, parallel_task;
};

struct Field {
  std::string Record::*member;
  std::size_t position;  // from 1, as in accounting(5)
  std::string_view path;
};

constexpr std::size_t kLeastFields = 43;  // version 6.0; later ones add to the end
constexpr std::array<Field, 10> kFields{{
    {&Record::owner, 4, "/owner"},
    {&Record::job, 6, "/job_number"},
    {&Record::submit, 9, "/submission_time"},
    {&Record::start, 10, "/start_time"},
    {&Record::end, 11, "/end_time"},
    {&Record::failed, 12, "/failed"},
    {&Record::exit_status, 13, "/exit_status"},
    {&Record::slots, 35, "/slots"},
    {&Record::task, 36, "/task_number"},
    {&Record::parallel_task, 42, "/pe_taskid"},
}};

Record record_of(const Fields& fields) {
  Record record;
  for (const Field& field : kFields) record.*field.member = fields[field.position - 1];
  return record;
}

bool is_record(const Fields& fields) {
  if (fields.size() < kLeastFields) return false;
  const Record record = record_of(fields);
  // It starts with the name of a queue, which a long list of numbers does not.
  return !parse_decimal(fields.front()) && fields.front().find(' ') == std::string_view::npos &&
         parse_digits(record.job) && parse_digits(record.submit) && parse_digits(record.end);
}

std::optional<std::int64_t> index_of(std::string_view text) {
  const auto number = parse_decimal(text);
  if (!number || *number < 0 || *number > 1e15) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

Outcome outcome_of(const Record& record) {
  constexpr std::int64_t kLimitEnforced = 37;
  const std::int64_t failed = index_of(record.failed).value_or(0);
  if (failed == kLimitEnforced) return Outcome::timed_out;
  return failed != 0 ? Outcome::failed : outcome_of_exit_code(record.exit_status);
}

void add(const Line& line, const Record& record, History& history) {
  const auto job = index_of(record.job);
  if (!job) return history.add_unreadable(line.number, {"no job number", line.text});
  if (!is_missing(record.parallel_task)) return history.add_step(line.number);
  const std::int64_t task = index_of(record.task).value_or(0);
  Row row{.job = std::to_string(*job),
          .tasks = {{task, task}},
          .submit = parse_timestamp(record.submit),
          .processors = parse_processors(record.slots),
          .outcome = outcome_of(record),
          .owner = record.owner};
  const auto start = parse_timestamp(record.start);
  const auto end = parse_timestamp(record.end);
  if (start && end) row.run_seconds = *end - *start;
  history.add(line.number, row);
}

bool is_json_record(const Line& line) {
  const std::string_view text = trimmed(line.text);
  return text.starts_with('{') && text.ends_with('}') &&
         lower_case(text).find("\"job_number\"") != std::string::npos;
}

std::optional<Record> read_json_record(const Input& input, const Line& line) {
  Record record;
  const auto keep = [&](std::string_view path, std::string_view text) {
    const auto* field = std::ranges::find(kFields, path, &Field::path);
    if (field != kFields.end()) record.*field->member = trimmed(text);
  };
  const auto error = walk_json(line.text, {.value = keep});
  if (error && error->past_limit) input.fail(line.number, error->message);
  return error ? std::nullopt : std::optional(record);
}

// A file that was written across an upgrade has lines of both forms.
Trace read_records(Input& input, RowsStart start) {
  History history(input);
  Fields fields;
  while (const auto line = input.next()) {
    if (is_comment(line->text)) continue;
    if (trimmed(line->text).starts_with('{')) {
      if (const auto record = read_json_record(input, *line)) {
        add(*line, *record, history);
      } else {
        history.add_unreadable(line->number, {"not valid JSON", line->text});
      }
    } else if (split(line->text, start.separator, fields); fields.size() >= kLeastFields) {
      add(*line, record_of(fields), history);
    } else if (line->number > start.line || !is_title(fields)) {
      history.add_unreadable(line->number, {"too few fields", line->text});
    }
  }
  return std::move(history).finish("gridengine");
}

}  // namespace

std::optional<Trace> read_grid_engine(Input& input) {
  const auto start = find_rows(input, ":\t;|,", is_record);
  if (!start) return std::nullopt;
  return read_records(input, *start);
}

std::optional<Trace> read_grid_engine_json(Input& input) {
  const auto lines = first_lines(input);
  const auto first = std::ranges::find_if(lines, is_json_record);
  if (first == lines.end()) return std::nullopt;
  return read_records(input, {first->number, ':'});
}

}  // namespace headroom::loadgen::trace
