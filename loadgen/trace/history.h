#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "loadgen/trace/input.h"
#include "loadgen/trace/job_id.h"
#include "loadgen/trace/trace.h"

namespace headroom::loadgen::trace {

inline constexpr std::string_view kStartsStandIn =
    "The file has no submit times, so start times stand in for them.";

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
  // What a note is to say of such rows, as in "the start is before the submit time".
  std::vector<std::string_view> doubts;
  bool is_fallback = false;  // it counts only if no other row tells of its job, as an array's own

  // From an id that may name tasks of an array.
  void name_after(const JobId& id);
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
  // Millions are kept, so neither this nor a Piece owns any memory.
  struct Job {
    std::uint64_t key = 0;  // a hash of Row::job; two of ten million meet once in 300,000 files
    double submit = std::numeric_limits<double>::infinity();
    double run_seconds = 0;  // summed over `timed_tasks`
    std::int64_t timed_tasks = 0;
    std::uint32_t rows = 0;
    std::uint32_t owner = 0;
    std::uint32_t last_piece = 0;
    int processors = 0;
    Outcome outcome = Outcome::unknown;
  };

  // Some tasks of a job.
  struct Piece {
    std::int64_t first = 0;
    std::uint32_t job = 0;
    std::uint32_t size = 0;
    std::uint32_t step = 1;
    bool is_replayable = false;
  };

  struct Fallback {
    std::uint64_t line = 0;
    Row row;
    std::string owner;
  };

  struct Doubted {
    std::uint64_t rows = 0;
    std::uint64_t first_line = 0;
  };

  void count_row(std::uint64_t line);
  std::uint32_t& slot_of(std::uint64_t key);
  std::uint32_t job_of(std::uint64_t line, const Row& row);
  void add_tasks(std::uint32_t job, const TaskRange& range, bool is_replayable);
  void add_fallbacks();
  void refuse_if_useless() const;
  std::vector<std::int64_t> count_tasks();
  void describe_jobs();

  const Input& input_;
  Trace trace_;
  std::deque<Job> jobs_;
  std::deque<Piece> pieces_;
  // The jobs' numbers from 1, by key, with open addressing. A map's nodes would take five times
  // this.
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(1024);
  std::vector<Fallback> fallbacks_;
  std::map<std::string, Doubted, std::less<>> doubts_;
  std::unordered_map<std::string, std::uint32_t> owners_;
  std::uint64_t flawed_rows_ = 0;
  std::uint64_t first_line_ = 0;
  std::uint64_t first_flawed_line_ = 0;
  std::string first_flaw_;
};

}  // namespace headroom::loadgen::trace
