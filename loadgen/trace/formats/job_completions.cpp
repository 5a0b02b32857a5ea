// Slurm's job completion log, as jobcomp/filetxt writes it: one line of KEY=VALUE for each job.

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/scanning.h"
#include "base/text.h"
#include "loadgen/trace/formats/formats.h"
#include "loadgen/trace/history.h"
#include "loadgen/trace/layout.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {
namespace {

bool starts_completion(std::string_view line) { return trimmed(line).starts_with("JobId="); }

bool is_completion(const Line& line) {
  return starts_completion(line.text) && !value_named(line.text, "EndTime").empty() &&
         !value_named(line.text, "JobState").empty();
}

void name_completed_job(std::string_view record, Row& row) {
  std::string_view job = between(record, "JobId=", "=");
  job = take_while(job, is_digit);
  for (const auto& [whole, part] :
       {std::pair("ArrayJobId", "ArrayTaskId"), std::pair("HetJobId", "HetJobOffset")}) {
    const auto task = parse_digits(value_named(record, part));
    if (!task || *task > 0xFFFF'FFFF) continue;
    job = value_named(record, whole);
    row.tasks = {{*task, *task}};
  }
  row.job = fmt::format("{} {}", job, value_named(record, "Cluster"));
}

Row completion_row(std::string_view record, const char* arrival) {
  const auto value = [&](std::string_view key) { return value_named(record, key); };
  Row row{.processors = parse_processors(value("ProcCnt")),
          .owner = between(record, "UserId=", "(")};
  for (const char* other : {"NumCPUs", "Procs"}) {
    if (!row.processors) row.processors = parse_processors(value(other));
  }
  const auto time = [&](std::string_view key) {
    const std::optional<double> seconds = parse_date(value(key));
    if (!seconds && !is_missing(value(key))) row.flaw = {"unreadable time", value(key)};
    return seconds && is_calendar_time(*seconds) ? seconds : std::nullopt;
  };
  name_completed_job(record, row);
  const State state =
      parse_state(value("JobState")).value_or(State{outcome_of_exit_code(value("ExitCode"))});
  row.outcome = state.outcome;
  row.finished = state.finished;
  row.submit = time(arrival);
  const auto start = time("StartTime");
  const auto end = time("EndTime");
  if (start && end) row.run_seconds = *end - *start;
  return row;
}

}  // namespace

std::optional<Trace> read_job_completions(Input& input) {
  const auto lines = first_lines(input);
  const auto first = std::ranges::find_if(lines, is_completion);
  if (first == lines.end()) return std::nullopt;
  History history(input);
  bool has_submit_times = false;  // older versions wrote none
  bool starts_stood_in = false;
  const auto add = [&](std::uint64_t number, const std::string& record) {
    if (record.empty()) return;
    if (!is_completion({number, record}))
      return history.add_unreadable(number, {"too few fields", record});
    has_submit_times = has_submit_times || !value_named(record, "SubmitTime").empty();
    starts_stood_in = starts_stood_in || !has_submit_times;
    history.add(number, completion_row(record, has_submit_times ? "SubmitTime" : "StartTime"));
  };
  // A job's name may hold line ends.
  constexpr std::size_t kLongestStart = 2000;
  std::string record;
  std::uint64_t record_line = 0;
  while (const auto line = input.next()) {
    if (starts_completion(line->text)) {
      add(std::exchange(record_line, line->number), std::exchange(record, std::string(line->text)));
    } else if (!record.empty() && record.size() < kLongestStart &&
               !is_completion({record_line, record})) {
      record.append(" ").append(line->text);
    } else if (line->number > first->number && !is_comment(line->text)) {
      history.add_unreadable(line->number, {"no job number", line->text});
    }
  }
  add(record_line, record);
  if (starts_stood_in) history.note(std::string(kStartsStandIn));
  return std::move(history).finish("jobcomp");
}

}  // namespace headroom::loadgen::trace
