#include "analyzer/logs/sqlserver/scheduler_log.h"

#include <algorithm>
#include <array>
#include <map>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "base/dates.h"
#include "base/error.h"
#include "base/scanning.h"
#include "base/table_text.h"
#include "base/text.h"

// The two layouts:
//
//   e,03/11/2021 19:28:08.977, SrcFile="HpcScheduler" ... Pid="2492" Tid="3972" ... String1="..."
//   03/11/2021 19:28:08.977 <tab> e <tab> HpcScheduler <tab> 2492 <tab> 3972 <tab> ...
namespace headroom::analyzer::logs {
namespace {

struct EntryStart {
  std::string_view time;
  std::string_view rest;
};

// Empty where the line does not start an entry.
std::optional<EntryStart> entry_start_in(std::string_view line) {
  constexpr std::size_t kShortestTime = 14;
  constexpr std::size_t kSourceWithin = 40;
  take(line, "\"");
  if (line.size() > 2 && is_letter(line[0]) && !is_alphanumeric(line[1])) {
    line.remove_prefix(1);
    take_while(line, [](char c) { return contains("\",;\t |", {&c, 1}); });
  }
  if (line.empty() || !is_digit(line[0])) return std::nullopt;
  std::string_view rest = line;
  take_while(rest, [](char c) { return is_digit(c) || contains("/-.: T", {&c, 1}); });
  if (!take(rest, "AM")) take(rest, "PM");
  const std::string_view time = trimmed({line.data(), rest.data()});
  if (time.size() < kShortestTime || !contains(time, ":") ||
      !contains(rest.substr(0, kSourceWithin), "Hpc")) {
    return std::nullopt;
  }
  return EntryStart{time, rest};
}

std::uint64_t thread_in(std::string_view entry) {
  std::string_view rest = after(entry, contains(entry, " Tid=") ? " Tid=" : "Hpc");
  const auto next_number = [&] {
    take_while(rest, [](char c) { return !is_digit(c); });
    return static_cast<std::uint64_t>(take_number(rest).value_or(0));
  };
  if (!contains(entry, " Tid=")) next_number();  // the process
  return next_number();
}

// "job 1234", "JobId=1234"; empty without one.
std::string_view job_in(std::string_view lowered_entry) {
  for (std::string_view rest = lowered_entry; contains(rest, "job");) {
    rest = after(rest, "job");
    take(rest, " ");
    take(rest, "id");
    take_while(rest, [](char c) { return contains(" :=#", {&c, 1}); });
    if (const std::string_view id = take_while(rest, is_digit); !id.empty()) return id;
  }
  return "";
}

// The innermost of the scheduler's own methods in the stack, other than those of its store, which
// every statement goes through. Without its namespace.
std::string method_in(std::string_view entry) {
  std::string_view chosen;
  for (std::string_view rest = entry; contains(rest, " Microsoft.Hpc.");) {
    rest = after(rest, " Microsoft.Hpc.");
    const std::string_view method = take_while(rest, [](char c) {
      return is_alphanumeric(c) || contains("._`", {&c, 1});
    });
    if (!rest.starts_with('(')) continue;
    chosen = method;
    if (!contains(method, ".Store.")) break;
  }
  while (std::ranges::count(chosen, '.') > 1) take_until(chosen, ".");
  return chosen.empty() ? "HpcScheduler" : std::string(chosen);
}

constexpr int kCommandTimeout = -2;  // as SqlClient numbers it

// The number of the failure that an entry tells of, if any. The first that matches decides.
std::optional<int> failure_in(std::string_view lowered_entry) {
  constexpr auto kSigns = std::to_array<std::pair<std::string_view, int>>(
      {{"obtaining a connection from the pool", kNoFreeConnection},
       {"connection timeout expired", kCannotConnect},
       {"sqlconnection.open", kCannotConnect},
       {"network-related or instance-specific", kCannotConnect},
       {"was deadlocked on", kDeadlockVictim},
       {"lock request time out", kLockTimeout},
       {"execution timeout expired", kCommandTimeout},
       {"timeout period elapsed prior to completion", kCommandTimeout},
       {"error number:-2", kCommandTimeout},
       {"scheduler server is busy", kSchedulerBusy}});
  for (const auto& [sign, number] : kSigns) {
    if (contains(lowered_entry, sign)) return number;
  }
  if (!contains(lowered_entry, "sqlexception")) return std::nullopt;
  if (contains(lowered_entry, "timeout expired")) return kCommandTimeout;
  return static_cast<int>(std::min(number_after(lowered_entry, "error number:").value_or(0), 2e9));
}

class SchedulerLogReader {
 public:
  SchedulerLogReader(LogFile& file, Traces& traces, DateOrder order)
      : file_(file), traces_(traces), order_(order) {}

  void add_line(std::string_view line) {
    ++file_.lines;
    if (const std::optional<EntryStart> start = entry_start_in(line)) {
      end_entry();
      at_ = parse_date(start->time, order_);
      if (!at_) {
        throw InputError(fmt::format("{}:{}: '{}' is not a time such as 03/25/2024 14:05:09",
                                     file_.name, file_.lines, shortened(start->time, 40)));
      }
      entry_ = start->rest;
    } else if (at_) {
      entry_ = {entry_.data(), line.data() + line.size()};
    } else if (!is_blank(line)) {
      ++file_.skipped_lines;
    }
  }

  void end_entry() {
    if (!at_) return;
    const std::string lowered = lower_case(entry_);
    const std::optional<int> failure = failure_in(lowered);
    const std::uint64_t thread = failure ? thread_in(entry_) : 0;
    if (!failure || is_told_again(thread, *failure)) return traces_.note_entry(*at_, file_);
    const std::string method = method_in(entry_);
    const std::string_view job = job_in(lowered);
    const bool timed_out = *failure == kCommandTimeout;
    traces_.add({.kind = timed_out ? TraceEvent::Kind::client_timeout : TraceEvent::Kind::error,
                 .at = *at_,
                 .session = thread,
                 .error = timed_out ? 0 : *failure},
                {.sql = method,
                 .sent = job.empty() ? fmt::format("{} on {}", method, thread)
                                     : fmt::format("{} for {}", method, job)},
                file_);
  }

 private:
  // Each layer that an exception passes may log it.
  bool is_told_again(std::uint64_t thread, int failure) {
    const double same_seconds = failure == kCommandTimeout ? 5 : 0.5;  // no limit is that short
    const auto [last, is_new] = last_failures_.try_emplace({thread, failure}, *at_);
    if (!is_new && std::abs(*at_ - last->second) < same_seconds) return true;
    last->second = *at_;
    return false;
  }

  LogFile& file_;
  Traces& traces_;
  DateOrder order_;
  std::optional<double> at_;
  std::string_view entry_;
  std::map<std::pair<std::uint64_t, int>, double> last_failures_;
};

// HPC Pack writes the month first. A spreadsheet may have turned that around.
DateOrder date_order_of(std::string_view text) {
  while (!text.empty()) {
    const std::optional<EntryStart> start = entry_start_in(take_table_line(text));
    if (start && !parse_date(start->time, DateOrder::month_first)) return DateOrder::day_first;
  }
  return DateOrder::month_first;
}

}  // namespace

bool is_scheduler_log(std::string_view opening) {
  constexpr int kMostLines = 200;  // it may start inside a stack trace
  for (int lines = 0; lines < kMostLines && !opening.empty(); ++lines) {
    const std::string_view line = take_table_line(opening);
    if (contains(line, "LOG:")) return false;
    const std::optional<EntryStart> start = entry_start_in(line);
    if (start && contains(start->rest, "HpcScheduler")) return true;
  }
  return false;
}

void read_scheduler_log(std::string whole, LogFile& file, Traces& traces) {
  boost::algorithm::replace_all(whole, "\u00A0", " ");  // of a log that went through a web page
  std::string_view text = whole;
  file.format = "HPC scheduler";
  traces.note_traced(TraceEvent::Kind::client_timeout);
  SchedulerLogReader reader(file, traces, date_order_of(text));
  while (!text.empty()) reader.add_line(take_table_line(text));
  reader.end_entry();
}

}  // namespace headroom::analyzer::logs
