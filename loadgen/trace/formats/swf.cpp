// The Standard Workload Format of the Parallel Workloads Archive.

#include <algorithm>

#include "base/dates.h"
#include "loadgen/trace/formats/formats.h"
#include "loadgen/trace/history.h"
#include "loadgen/trace/layout.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {
namespace {

constexpr std::size_t kSwfFields = 18;
constexpr std::size_t kJob = 0;
constexpr std::size_t kSubmit = 1;
constexpr std::size_t kRunTime = 3;
constexpr std::size_t kProcessors = 4;
constexpr std::size_t kRequestedProcessors = 7;
constexpr std::size_t kStatus = 10;
constexpr std::size_t kUser = 11;

bool is_swf_row(const Fields& fields) {
  const auto is_number = [](std::string_view field) { return parse_decimal(field).has_value(); };
  return fields.size() >= kSwfFields &&
         std::all_of(fields.begin(), fields.begin() + kUser, is_number);
}

Outcome outcome_of(double status) {
  if (status == 0 || status == 4) return Outcome::failed;
  if (status == 1 || status == 3) return Outcome::completed;
  return status == 5 ? Outcome::cancelled : Outcome::unknown;
}

// The format writes -1 for what is unknown.
std::optional<double> known(std::string_view field) {
  const auto value = parse_decimal(field);
  return value && *value >= 0 ? value : std::nullopt;
}

}  // namespace

std::optional<Trace> read_swf(Input& input) {
  const auto start = find_rows(input, " ,;|", is_swf_row);
  if (!start) return std::nullopt;

  History history(input);
  Fields fields;
  std::string previous_job;
  while (const auto line = input.next()) {
    if (is_comment(line->text)) continue;
    split(line->text, start->separator, fields);
    if (!is_swf_row(fields)) {
      if (line->number < start->line && is_title(fields)) continue;
      history.add_unreadable(
          line->number,
          {fields.size() < kSwfFields ? "too few fields" : "a field is not a number", line->text});
      continue;
    }
    const double status = known(fields[kStatus]).value_or(-1);
    Row row{.submit = known(fields[kSubmit]),
            .run_seconds = known(fields[kRunTime]),
            .processors = parse_processors(fields[kProcessors]),
            .outcome = outcome_of(status),
            .owner = fields[kUser]};
    if (row.submit) row.submit = seconds_of_timestamp(*row.submit);
    if (!row.processors) row.processors = parse_processors(fields[kRequestedProcessors]);
    // A job that was checkpointed has a row for each partial run, after its first.
    if (status >= 2 && status <= 4 && (fields[kJob] == previous_job || !row.submit)) {
      history.add_step(line->number);
    } else {
      history.add(line->number, row);
    }
    previous_job = fields[kJob];
  }
  return std::move(history).finish("swf");
}

}  // namespace headroom::loadgen::trace
