// The accounting log of PBS Professional, OpenPBS and Torque: "TIME;TYPE;ID;KEY=VALUE ...". An E
// record tells all of a job that ran. One that was deleted in the queue has only Q and D.

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/scanning.h"
#include "base/text.h"
#include "base/units.h"
#include "loadgen/trace/formats/formats.h"
#include "loadgen/trace/history.h"
#include "loadgen/trace/layout.h"
#include "loadgen/trace/limits.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {
namespace {

struct PbsRecord {
  double written_at = 0;  // on the server's clock, where the times in `values` are in UTC
  char type = 0;
  std::string_view id;
  std::string_view values;
};

std::optional<PbsRecord> pbs_record(std::string_view line) {
  const auto time = parse_date(trimmed(take_until(line, ";")), DateOrder::month_first);
  const std::string_view type = trimmed(take_until(line, ";"));
  const std::string_view id = trimmed(take_until(line, ";"));
  // A table's next field would come before any key.
  if (!time || type.size() != 1 || !is_letter(type[0]) || id.empty() ||
      line.find(';') < line.find('='))
    return std::nullopt;
  return PbsRecord{*time, type[0], id, trimmed(line)};
}

// Of "n1/0+n1/1", of Torque's "n1/0-19,22", or of PBS Professional's "n1/0*4".
std::int64_t slots_in(std::string_view hosts) {
  constexpr std::int64_t kMost = 1'000'000;
  const auto number = [&](std::string_view digits) {
    return std::min(parse_digits(digits).value_or(1), kMost);
  };
  std::int64_t slots = 0;
  while (!hosts.empty()) {
    std::string_view list = after(take_until(hosts, "+"), "/");
    do {
      const std::string_view part = take_until(list, ",");
      if (contains(part, "*")) {
        slots += number(after(part, "*"));
      } else if (contains(part, "-")) {
        slots += number(after(part, "-")) - number(part.substr(0, part.find('-'))) + 1;
      } else {
        ++slots;
      }
    } while (!list.empty());
  }
  return slots;
}

std::optional<int> pbs_processors(std::string_view values) {
  // On a Cray, ncpus is of the node that only starts the job.
  for (const char* key : {"Resource_List.mppwidth", "total_execution_slots", "Resource_List.ncpus",
                          "Resource_List.procs"}) {
    if (const auto count = parse_processors(value_named(values, key))) return count;
  }
  return parse_processors(std::to_string(slots_in(value_named(values, "exec_host"))));
}

class PbsReader {
 public:
  explicit PbsReader(Input& input) : input_(input), history_(input) {}

  Trace read(std::uint64_t first_line) && {
    while (const auto line = input_.next()) {
      if (line->number < first_line || is_comment(line->text)) continue;
      const std::optional<PbsRecord> record = pbs_record(line->text);
      if (!record) {
        history_.add_unreadable(line->number, {"not an accounting record", line->text});
      } else if (contains("QSDAE", {&record->type, 1})) {  // the others leave a job as it was
        follow(line->number, *record);
      }
    }
    for (const auto& [id, open] : open_) {
      Row row{.submit = open.submit, .outcome = open.outcome, .owner = open.owner};
      if (!row.submit && open.queued_at) row.submit = *open.queued_at - zone_;
      row.finished = open.outcome != Outcome::unknown;
      row.name_after(*parse_job_id(id));
      row.is_fallback = row.is_fallback || !row.submit;  // Torque may log a D after the E
      history_.add(open.line, row);
    }
    return std::move(history_).finish("pbs");
  }

 private:
  // A job that has had no E record.
  struct Open {
    std::uint64_t line = 0;
    std::optional<double> queued_at;
    std::optional<double> submit;
    std::string owner;
    Outcome outcome = Outcome::unknown;
    std::string indices;  // of an array
  };

  void follow(std::uint64_t line, const PbsRecord& record) {
    const std::optional<JobId> id = parse_job_id(record.id);
    if (!id) return history_.add_unreadable(line, {"no job number", record.id});
    const auto place = open_.try_emplace(std::string(record.id), Open{line}).first;
    if (open_.size() > kMaxJobs) {
      input_.fail(line, fmt::format("more than the limit of {}; give a shorter period",
                                    format_count(kMaxJobs, "job")));
    }
    Open& open = place->second;
    for (const char* key : {"ctime", "qtime"}) {
      if (!open.submit) open.submit = parse_timestamp(value_named(record.values, key));
    }
    if (open.owner.empty()) open.owner = value_named(record.values, "user");
    if (record.type == 'Q' && !open.queued_at) open.queued_at = record.written_at;
    if (open.indices.empty()) open.indices = value_named(record.values, "array_indices");
    if (record.type == 'D') cancel(*id, open);
    if (record.type == 'A') open.outcome = Outcome::failed;
    if (record.type != 'E') return;
    Row row = ended(record, open);
    row.name_after(*id);
    history_.add(line, row);
    open_.erase(place);
  }

  // An array's tasks that had not begun leave no record of their own.
  void cancel(const JobId& id, Open& open) {
    open.outcome = Outcome::cancelled;
    const std::string all = fmt::format("0_[{}]", std::exchange(open.indices, ""));
    const std::optional<JobId> tasks = parse_job_id(all);
    if (!id.is_whole_array || !tasks || tasks->tasks.empty() || !open.submit) return;
    Row row{.submit = open.submit, .outcome = Outcome::cancelled, .owner = open.owner};
    row.name_after(id);
    row.tasks = tasks->tasks;
    row.is_fallback = false;
    history_.add(open.line, row);
  }

  Row ended(const PbsRecord& record, const Open& open) {
    constexpr std::string_view kKilledAtItsLimit = "-29";
    constexpr double kStepOfZones = 900;
    const auto value = [&](std::string_view key) { return value_named(record.values, key); };
    Row row{.submit = open.submit,
            .run_seconds = parse_run_time(value("resources_used.walltime")),
            .processors = pbs_processors(record.values),
            .outcome = outcome_of_exit_code(value("Exit_status")),
            .owner = open.owner};
    const auto start = parse_timestamp(value("start"));
    const auto end = parse_timestamp(value("end"));
    if (end) zone_ = std::round((record.written_at - *end) / kStepOfZones) * kStepOfZones;
    if (start && end && !row.run_seconds) row.run_seconds = *end - *start;
    if (start && end && !agrees(*row.run_seconds, *end - *start)) {
      row.doubts.emplace_back(
          "resources_used.walltime is not the time from start to end. The former is used");
    }
    if (row.outcome == Outcome::completed) return row;
    // Torque's scheduler deletes a job at its limit, so that comes before the D record.
    const auto limit = parse_run_time(value("Resource_List.walltime"));
    if (value("Exit_status") == kKilledAtItsLimit || (limit > 0 && row.run_seconds >= limit)) {
      row.outcome = Outcome::timed_out;
    } else if (open.outcome != Outcome::unknown) {
      row.outcome = open.outcome;
    }
    return row;
  }

  Input& input_;
  History history_;
  std::map<std::string, Open> open_;
  double zone_ = 0;  // seconds by which the server's clock is ahead of UTC
};

}  // namespace

std::optional<Trace> read_pbs(Input& input) {
  const auto lines = first_lines(input);
  const auto first = std::ranges::find_if(lines, [](const Line& line) {
    const std::optional<PbsRecord> record = pbs_record(line.text);
    return record && contains(record->values, "=") && parse_job_id(record->id);
  });
  if (first == lines.end()) return std::nullopt;
  return PbsReader(input).read(first->number);
}

}  // namespace headroom::loadgen::trace
