#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "analyzer/logs/classes.h"
#include "analyzer/logs/digest.h"
#include "analyzer/logs/sqlserver/trace_event.h"

namespace headroom::analyzer::logs {

// An event with hashes in place of its text.
struct KeptEvent : TraceEvent {
  std::uint64_t fingerprint = 0;  // 0 without a statement
  std::uint64_t sent = 0;
  std::uint64_t other = 0;  // a blocker's fingerprint, or a deadlock's key
  const std::string* database = nullptr;
  std::size_t file = 0;
  // Set once events are paired. A call that its client cut off has `is_cut_off`, and so does an
  // attention whose call is not in the trace.
  bool is_cut_off = false;
  std::optional<double> cut_after_ms;
  std::optional<LogEvent> failure;  // of a call, from its error
};

// The events of SQL Server's files. They are in no order there, and a call's end, its attention and
// its error are separate ones, so all are kept until the last file has been read.
class Traces {
 public:
  explicit Traces(DigestOptions options) : options_(std::move(options)) {}

  bool empty() const { return read_.empty(); }

  // Throws InputError where there are too many.
  void add(const TraceEvent& event, const TraceText& text, LogFile& file);
  // One that tells us nothing.
  void note_entry(double at, LogFile& file);
  // Such events were asked for, whether or not any came.
  void note_traced(TraceEvent::Kind kind) { traced_.insert(kind); }
  // An event of a type that we do not read, and that may tell of trouble.
  void note_unread(std::string_view name);
  void note_lost(std::uint64_t events) { lost_ += events; }

  // Throws InputError where other kinds of log are among the files.
  Digest finish(std::vector<LogFile> files) &&;

 private:
  std::uint64_t class_of(std::string_view sql);
  std::uint64_t add_deadlock(const TraceText& text);
  bool is_in_period(double at) const;
  std::vector<std::string> doubts() const;

  DigestOptions options_;
  std::vector<KeptEvent> events_;
  Classes classes_;
  std::map<std::uint64_t, LoggedDeadlock> deadlocks_;
  std::map<std::uint64_t, double> slowest_ms_;  // of each class's example
  std::set<std::string> databases_;
  std::set<TraceEvent::Kind> traced_;
  std::multiset<std::string> read_;  // the files' names
  std::map<std::string, std::uint64_t> unread_;
  std::uint64_t lost_ = 0;
  std::optional<double> first_at_;
  std::optional<double> last_at_;
};

}  // namespace headroom::analyzer::logs
