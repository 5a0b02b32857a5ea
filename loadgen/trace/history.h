#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "loadgen/trace/input.h"
#include "loadgen/trace/job_id.h"
#include "loadgen/trace/trace.h"

namespace headroom::loadgen::trace {

// Why a row makes no sense. Rows are counted by `reason`, and a message may show one `value`.
struct Flaw {
  std::string_view reason;
  std::string_view value;
};

// What one row of any format says about a job, or about some of its tasks.
struct Row {
  std::string job;               // rows with the same are one job; empty for a job of its own
  std::vector<TaskRange> tasks;  // empty for the job's only task
  std::optional<double> submit;
  std::optional<double> run_seconds;
  std::optional<int> processors;
  Outcome outcome = Outcome::unknown;
  bool finished = true;
  std::string_view owner;
  std::optional<Flaw> flaw;
};

// Gathers rows into jobs, and accounts for each row. Throws InputError.
class History {
 public:
  explicit History(const Input& input) : input_(input) {}

  void add(std::uint64_t line, const Row& row);
  // A part of a job that has a row of its own.
  void add_step(std::uint64_t line);
  // A row that names no job.
  void add_unreadable(std::uint64_t line, Flaw flaw);
  void note(std::string sentence) { trace_.summary.notes.push_back(std::move(sentence)); }

  // Refuses a file without a job to replay, or in which most rows make no sense.
  Trace finish(std::string_view format) &&;

 private:
  struct Job {
    std::optional<double> submit;
    double run_seconds = 0;  // summed over `timed_tasks`
    std::int64_t timed_tasks = 0;
    std::vector<TaskRange> replayable;
    std::vector<TaskRange> not_replayable;
    std::uint32_t rows = 0;
    std::uint32_t owner = 0;
    int processors = 0;
    Outcome outcome = Outcome::unknown;
  };

  void count_row(std::uint64_t line);
  Job& job_of(std::uint64_t line, const Row& row);
  void refuse_if_useless() const;

  const Input& input_;
  Trace trace_;
  std::deque<Job> jobs_;
  std::unordered_map<std::string, std::size_t> job_numbers_;
  std::unordered_map<std::string, std::uint32_t> owners_;
  std::uint64_t flawed_rows_ = 0;
  std::uint64_t first_line_ = 0;
  std::uint64_t first_flawed_line_ = 0;
  std::string first_flaw_;
};

}  // namespace headroom::loadgen::trace
