#include "analyzer/logs/sqlserver/trace_tally.h"

#include <algorithm>
#include <unordered_map>

#include "analyzer/logs/limits.h"
#include "analyzer/logs/sqlserver/pairing.h"
#include "analyzer/logs/timeline.h"
#include "base/units.h"

namespace headroom::analyzer::logs {
namespace {

class TraceTally {
 public:
  TraceTally(const std::vector<KeptEvent>& events, Classes classes,
             std::map<std::uint64_t, LoggedDeadlock> deadlocks)
      : classes_(std::move(classes)),
        deadlocks_(std::move(deadlocks)),
        has_graphs_(std::ranges::count(events, Kind::deadlock, &KeptEvent::kind) > 0) {
    for (const KeptEvent& event : events) {
      if (!event.is_cut_off) continue;
      Cuts& cuts = cuts_[event.fingerprint];
      if (event.cut_after_ms) cuts.after_ms.push_back(*event.cut_after_ms);
    }
    for (auto& [fingerprint, cuts] : cuts_) cuts.cut.limit_ms = limit_among(cuts.after_ms);
    for (const KeptEvent& event : events) add(event);
  }

  Digest finish() && {
    Traced& traced = digest_.traced.emplace();
    if (!ms_by_database_.empty()) {
      traced.database = std::ranges::max_element(ms_by_database_, {}, [](const auto& one) {
                          return one.second;
                        })->first;
    }
    for (auto& [fingerprint, cuts] : cuts_) traced.cut_offs.push_back(described(fingerprint, cuts));
    std::ranges::sort(traced.cut_offs, {}, [](const CutOff& cut) {
      return std::tuple(cut.source, -cut.tries * cut.mean_ms, -cut.tries, cut.sql);
    });
    traced.cut_offs.resize(std::min(traced.cut_offs.size(), kMaxListed));
    if (!traced.cut_offs.empty() && !traced.cut_offs.front().database.empty())
      traced.database = traced.cut_offs.front().database;
    for (auto& [number, error] : errors_) digest_.errors.push_back(std::move(error));
    for (auto& [key, deadlock] : deadlocks_) {
      if (deadlock.count > 0) digest_.deadlocks.push_back(std::move(deadlock));
    }
    std::ranges::stable_sort(digest_.errors, std::greater(), &LoggedError::count);
    std::ranges::stable_sort(digest_.deadlocks, std::greater(), &LoggedDeadlock::count);
    timeline_.describe(digest_);
    digest_.statements = std::move(classes_).finish();
    for (const LoggedStatement& one : digest_.statements) {
      digest_.calls += one.calls;
      if (one.total_ms) add_to(digest_.total_ms, *one.total_ms);
    }
    return std::move(digest_);
  }

 private:
  using Kind = TraceEvent::Kind;

  struct Cuts {
    CutOff cut{.source = CutOff::Source::trace};
    std::vector<double> after_ms;
    double all_ms = 0;  // of those that have a processor time, with their rollbacks
    std::optional<double> processor_ms;
    std::optional<double> shortest_gap_ms;  // between two failures of one thread
  };

  // Of the very same call.
  struct Failures {
    double at = 0;
    std::uint64_t session = 0;
    std::uint64_t count = 0;
  };

  void add(const KeptEvent& event) {
    if (event.database)
      ms_by_database_[*event.database] += event.kind == Kind::finished ? event.ms.value_or(0) : 0;
    if (event.kind == Kind::finished) add_call(event);
    if (event.is_cut_off) add_cut(event);
    if (event.kind == Kind::error) add_error(event);
    if (event.kind == Kind::blocked) add_wait(event);
    if (event.kind == Kind::deadlock) {
      count(LogEvent::deadlocks, event);
      if (deadlocks_.contains(event.other)) ++deadlocks_[event.other].count;
    }
  }

  LoggedStatement& figures_of(const KeptEvent& event) {
    return classes_.find(event.fingerprint).figures;
  }

  void count(LogEvent what, const KeptEvent& event) {
    ++digest_.events[what];
    ++timeline_.slice_at(event.at).events[what];
    if (event.fingerprint != 0) ++figures_of(event).events[what];
  }

  void add_call(const KeptEvent& call) {
    LoggedStatement& figures = figures_of(call);
    LogSlice& slice = timeline_.slice_at(call.at);
    ++slice.statements;
    if (call.ms) {
      classes_.add_call(classes_.find(call.fingerprint), *call.ms);
      add_to(slice.total_ms, *call.ms);
      slice.max_ms = std::max(slice.max_ms, call.ms);
      digest_.fastest_ms = std::min(digest_.fastest_ms.value_or(*call.ms), *call.ms);
    } else {
      ++figures.calls;
    }
    if (call.reads) add_to(figures.logical_reads, *call.reads);
    if (call.rows) add_to(figures.rows, *call.rows);
    if (call.is_cut_off) return;
    if (call.failure.value_or(LogEvent::other_errors) < LogEvent::other_errors) {
      note_failure(call);
    } else if (!call.failure && call.result == TraceEvent::Result::failed) {
      add_error(call);  // whose own event is not in the trace
    } else if (!call.failure) {
      note_success(call);
    }
  }

  // The failures that it follows, if it is a resend of theirs.
  Failures* failures_before(const KeptEvent& event) {
    constexpr double kLongestPause = 300;
    constexpr double kLongestTry = 600;  // where its start is not known
    constexpr double kSlack = 0.05;
    const auto found = failures_.find(event.sent);
    if (event.sent == 0 || found == failures_.end()) return nullptr;
    const bool is_timed = event.kind == Kind::finished && event.ms;
    const double pause = (is_timed ? event.start() : event.at) - found->second.at;
    const bool follows = pause >= -kSlack && pause <= kLongestPause + (is_timed ? 0 : kLongestTry);
    return follows ? &found->second : nullptr;
  }

  // Returns the failures of its earlier tries, if it had any.
  std::optional<Failures> note_failure(const KeptEvent& event) {
    const Failures* found = failures_before(event);
    const std::optional<Failures> before = found ? std::optional(*found) : std::nullopt;
    const Failures now{event.at, event.session, before ? before->count + 1 : 1};
    failures_[event.sent] = now;
    if (before) count(LogEvent::resends, event);
    LoggedStatement& figures = figures_of(event);
    figures.last_failure_at = event.at;
    figures.most_failures_in_a_row = std::max(figures.most_failures_in_a_row, now.count);
    return before;
  }

  void note_success(const KeptEvent& call) {
    const auto cuts = cuts_.find(call.fingerprint);
    const bool was_resent = failures_before(call) != nullptr;
    if (was_resent) {
      count(LogEvent::resends, call);
      failures_.erase(call.sent);
    }
    if (cuts == cuts_.end()) return;
    CutOff& cut = cuts->second.cut;
    ++cut.finished;
    cut.resends += was_resent ? 1 : 0;
    cut.longest_finished_ms = std::max(cut.longest_finished_ms, call.ms);
  }

  void add_cut(const KeptEvent& event) {
    constexpr double kNearly = 0.9;
    Cuts& cuts = cuts_[event.fingerprint];
    CutOff& cut = cuts.cut;
    const bool is_logged = event.kind == Kind::client_timeout;
    const bool is_at_limit = cut.limit_ms && event.cut_after_ms >= kNearly * *cut.limit_ms;
    count(is_logged || is_at_limit ? LogEvent::timeouts : LogEvent::cancellations, event);
    ++cut.tries;
    if (is_logged) cut.source = CutOff::Source::client_log;
    if (event.database) cut.database = *event.database;
    if (event.processor_ms && event.ms) {
      add_to(cuts.processor_ms, *event.processor_ms);
      cuts.all_ms += *event.ms;
    }
    figures_of(event).timed_out_after_ms = cut.limit_ms;
    const std::optional<Failures> before = note_failure(event);
    if (!before) return;
    ++cut.resends;
    const double gap_ms = 1000 * (event.at - before->at);
    if (is_logged && before->session == event.session)
      cuts.shortest_gap_ms = std::min(cuts.shortest_gap_ms.value_or(gap_ms), gap_ms);
  }

  void add_error(const KeptEvent& event) {
    const LogEvent kind = kind_of_error(event.error);
    if (errors_.size() < kMaxListed || errors_.contains(event.error)) {
      LoggedError& error = errors_[event.error];
      // One that the server could not parse may have values for names.
      const bool is_safe = kind != LogEvent::other_errors;
      error = {name_of_error(event.error),
               error.count + 1,
               is_safe && error.sql.empty() ? classes_.text_of(event.fingerprint) : error.sql,
               kind,
               error.first_at.value_or(event.at),
               event.at};
    }
    if (kind == LogEvent::deadlocks && has_graphs_) return;
    count(kind, event);
    if (kind != LogEvent::deadlocks) return;
    LoggedDeadlock& deadlock = deadlocks_[event.fingerprint];
    if (deadlock.count++ == 0 && event.fingerprint != 0)
      deadlock.statements = {classes_.text_of(event.fingerprint)};
  }

  // The server reports a wait again for as long as it lasts.
  void add_wait(const KeptEvent& event) {
    constexpr double kSameStart = 1;
    auto& [start, waited_ms] = waits_[event.session];
    if (std::abs(event.start() - start) > kSameStart) {
      waited_ms = 0;
      count(LogEvent::lock_waits, event);
    }
    const double more_ms = std::max(0.0, event.ms.value_or(0) - waited_ms);
    start = event.start();
    waited_ms += more_ms;
    add_to(digest_.lock_ms, more_ms);
    add_to(figures_of(event).lock_ms, more_ms);
    classes_.find(event.fingerprint).blocker = event.other;
  }

  CutOff described(std::uint64_t fingerprint, const Cuts& cuts) const {
    CutOff cut = cuts.cut;
    cut.sql = classes_.has(fingerprint) ? classes_.text_of(fingerprint) : kOtherStatements;
    for (const double ms : cuts.after_ms) {
      cut.mean_ms += ratio(ms, cuts.after_ms.size());
      cut.longest_ms = std::max(cut.longest_ms, ms);
    }
    if (cuts.shortest_gap_ms) cut.mean_ms = cut.longest_ms = *cuts.shortest_gap_ms;
    if (cuts.processor_ms) cut.processor_ms = cut.mean_ms * ratio(*cuts.processor_ms, cuts.all_ms);
    return cut;
  }

  Classes classes_;
  std::map<std::uint64_t, LoggedDeadlock> deadlocks_;
  bool has_graphs_;
  Digest digest_;
  Timeline timeline_;
  std::unordered_map<std::uint64_t, Cuts> cuts_;                        // by class
  std::unordered_map<std::uint64_t, Failures> failures_;                // by what was sent
  std::unordered_map<std::uint64_t, std::pair<double, double>> waits_;  // by session
  std::map<int, LoggedError> errors_;
  std::map<std::string, double> ms_by_database_;
};

}  // namespace

Digest tally_events(const std::vector<KeptEvent>& events, Classes classes,
                    std::map<std::uint64_t, LoggedDeadlock> deadlocks) {
  return TraceTally(events, std::move(classes), std::move(deadlocks)).finish();
}

}  // namespace headroom::analyzer::logs
