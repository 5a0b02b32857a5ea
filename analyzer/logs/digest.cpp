#include "analyzer/logs/digest.h"

#include <unordered_map>

#include <fmt/core.h>

#include "analyzer/logs/incidents.h"
#include "analyzer/logs/limits.h"
#include "analyzer/logs/resends.h"
#include "analyzer/logs/sqlserver/traces.h"
#include "analyzer/logs/timeline.h"
#include "base/error.h"
#include "base/scanning.h"
#include "base/text.h"
#include "base/units.h"
#include "model/traits.h"
#include "sql/message.h"

namespace headroom::analyzer::logs {
namespace {

using Kind = Event::Kind;
using Class = Classes::Class;

// A slow log has the wait of every statement. PostgreSQL logs only those this long, by default.
constexpr double kLongLockWaitMs = 1000;

bool may_be_resent(LogEvent event) { return event < LogEvent::other_errors; }

// The steps alone: the lines between them hold conditions, with their values.
std::string outline_of(std::string_view plan) {
  std::string outline;
  while (!plan.empty() && outline.size() < kMaxShownBytes / 8) {
    const std::string_view line = take_line(plan);
    const bool is_step = outline.empty() || trimmed(line).starts_with("->  ");
    if (is_step && contains(line, "  (cost=") && !contains(line, "'")) outline.append(line) += '\n';
  }
  return std::string(trimmed(outline));
}

std::string example_of(const Event& event) {
  const std::string_view sql = event.sql.substr(0, kMaxShownBytes);
  if (may_hold_password(sql)) return "(withheld, as it may hold a password)";
  if (event.parameters.empty()) return std::string(sql);
  return fmt::format("{}\n-- {}", sql, event.parameters.substr(0, kMaxShownBytes));
}

class Tally {
 public:
  explicit Tally(bool shows_literals) : shows_literals_(shows_literals) {}

  void add(const Event& event, const Place& place) {
    if (event.kind == Kind::other) return;
    place_ = place;
    if (sessions_.size() >= kMaxSessions) end_sessions();
    Session& session = sessions_[event.entry->session];
    Class* its_class = class_of(event);
    if (event.counted) add_counted(event, session, its_class);
    if (its_class != nullptr) add_about_statement(event, session, *its_class);
    if (event.kind == Kind::timed) add_duration(*event.ms, session);
    if (event.kind == Kind::started || event.kind == Kind::finished ||
        event.counted == LogEvent::connections) {
      session.failures_before = resends_.failures_noted();
    }
    if (event.kind == Kind::disconnected) {
      if (event.ms) incidents_.add_session(*event.ms);
      settle(session);
      sessions_.erase(event.entry->session);
    }
  }

  Digest finish(std::vector<LogFile> files) && {
    end_sessions();
    digest_.files = std::move(files);
    timeline_.describe(digest_);
    incidents_.describe(classes_, digest_);
    add_notes();
    digest_.statements = std::move(classes_).finish();
    for (const LoggedStatement& statement : digest_.statements) {
      digest_.calls += statement.calls;
      if (statement.total_ms) add_to(digest_.total_ms, *statement.total_ms);
    }
    for (LoggedStatement& statement : digest_.statements) {
      if (digest_.total_ms || digest_.calls == 0) add_to(statement.total_ms, 0);
    }
    return std::move(digest_);
  }

 private:
  // Under log_statement, a later line tells whether a statement succeeded, and how long it took.
  struct Running {
    std::uint64_t fingerprint = 0;
    Resends::Try sent;
    std::optional<double> since;
    std::string example;
  };

  struct Session {
    std::optional<Running> running;
    std::uint64_t last_fingerprint = 0;
    double waited_ms = 0;               // for the lock that it now awaits
    std::uint64_t failures_before = 0;  // see Resends::Try
  };

  // A malformed statement must not lend its text to a class: it may have values for names.
  Class* class_of(const Event& event) {
    if (event.fingerprint == 0) return nullptr;
    if (event.may_be_malformed() && !classes_.has(event.fingerprint)) return nullptr;
    return &classes_.find_or_add(event.fingerprint, event.sql, place_.dialect);
  }

  void add_about_statement(const Event& event, Session& session, Class& its_class) {
    LoggedStatement& figures = its_class.figures;
    switch (event.kind) {
      case Kind::started:
        settle(session);
        session = {Running{event.fingerprint, Resends::try_of(event), place_.at,
                           shows_literals_ ? example_of(event) : ""},
                   event.fingerprint};
        return;
      case Kind::finished:
        settle(session);
        session = {.last_fingerprint = event.fingerprint};
        return add_finished(event, its_class);
      case Kind::planned:
        return add_to(figures.planning_ms, *event.ms);
      case Kind::fetched:
        if (event.ms) add_to(figures.total_ms, *event.ms);
        return;
      case Kind::explained:
        return add_plan(event, its_class);
      case Kind::lock_acquired:
        add_wait(event, session, &its_class);
        session.waited_ms = 0;
        return;
      default:
        return;
    }
  }

  void add_finished(const Event& event, Class& its_class) {
    LoggedStatement& figures = its_class.figures;
    if (add_call(its_class, *event.ms) && shows_literals_) {
      classes_.keep(figures.example, example_of(event));
    }
    if (!event.counted && resends_.has_failures()) note_success(Resends::try_of(event), its_class);
    if (traits_of(place_.dialect).logs_events) return;
    if (event.rows) add_to(figures.rows, *event.rows);
    if (event.rows_examined) add_to(figures.rows_examined, *event.rows_examined);
    add_to(figures.lock_ms, event.lock_ms);
    add_to(digest_.lock_ms, event.lock_ms);
    if (event.lock_ms >= kLongLockWaitMs) count(LogEvent::lock_waits, &its_class);
  }

  void add_duration(double ms, Session& session) {
    if (!session.running) return;
    Class& its_class = classes_.find(session.running->fingerprint);
    if (add_call(its_class, ms) && shows_literals_) {
      classes_.keep(its_class.figures.example, session.running->example);
    }
    note_success(session.running->sent, its_class);
    session.running.reset();
  }

  bool add_call(Class& its_class, double ms) {
    digest_.fastest_ms = std::min(digest_.fastest_ms.value_or(ms), ms);
    LogSlice& slice = slice_at(place_.at);
    ++slice.statements;
    add_to(slice.total_ms, ms);
    slice.max_ms = std::max(slice.max_ms.value_or(0), ms);
    return classes_.add_call(its_class, ms);
  }

  // The session has moved on, so its last statement succeeded, in a time that we do not know.
  void settle(Session& session) {
    if (!session.running) return;
    Class& its_class = classes_.find(session.running->fingerprint);
    ++its_class.figures.calls;
    ++slice_at(session.running->since).statements;
    if (shows_literals_ && !its_class.figures.example) {
      classes_.keep(its_class.figures.example, session.running->example);
    }
    note_success(session.running->sent, its_class);
    session.running.reset();
  }

  void add_plan(const Event& event, Class& its_class) {
    slice_at(place_.at);
    ++its_class.plans;
    its_class.plans_ms += *event.ms;
    if (*event.ms < its_class.slowest_plan_ms) return;
    its_class.slowest_plan_ms = *event.ms;
    if (!event.plan.empty()) classes_.keep(its_class.figures.plan, outline_of(event.plan));
  }

  void add_counted(const Event& event, Session& session, Class* its_class) {
    const LogEvent counted = *event.counted;
    // The server repeats itself whenever a waiting process is woken.
    const bool is_same_wait = counted == LogEvent::lock_waits && session.waited_ms > 0 &&
                              event.ms > session.waited_ms + kLongLockWaitMs / 10;
    if (!is_same_wait) count(counted, its_class);
    incidents_.add(event, place_);
    if (counted == LogEvent::connections) {
      settle(session);
      session = {};
    } else if (counted == LogEvent::lock_waits) {
      if (!is_same_wait) session.waited_ms = 0;
      add_wait(event, session, its_class);
    } else if (counted == LogEvent::temporary_files) {
      const double bytes = number_after(event.message, "\", size ").value_or(0);
      add_to(digest_.temporary_bytes, bytes);
      if (its_class != nullptr) add_to(its_class->figures.temporary_bytes, bytes);
    } else if (event.kind != Kind::upkeep && its_class != nullptr) {
      add_failure(event, session, *its_class);
    }
  }

  void add_wait(const Event& event, Session& session, Class* its_class) {
    const double more_ms = std::max(0.0, event.ms.value_or(0) - session.waited_ms);
    session.waited_ms += more_ms;
    add_to(digest_.lock_ms, more_ms);
    if (its_class == nullptr) return;
    add_to(its_class->figures.lock_ms, more_ms);
    const auto process = number_after(event.entry->detail, "holding the lock:");
    const auto holder = sessions_.find(static_cast<std::uint64_t>(process.value_or(0)));
    if (process && holder != sessions_.end() && holder->second.last_fingerprint != 0) {
      its_class->blocker = holder->second.last_fingerprint;
    }
  }

  void add_failure(const Event& event, Session& session, Class& its_class) {
    LoggedStatement& figures = its_class.figures;
    Resends::Try sent = Resends::try_of(event);
    session.waited_ms = 0;
    if (session.running && session.running->sent.text == sent.text) {
      sent = session.running->sent;
      sent.start_is_known = true;
      if (event.counted == LogEvent::timeouts && place_.at > session.running->since &&
          session.running->since) {
        figures.timed_out_after_ms = 1000 * (*place_.at - *session.running->since);
      }
      session.running.reset();
    }
    if (!may_be_resent(*event.counted)) return;
    figures.last_failure_at = place_.at;
    sent.failures_before = session.failures_before;
    const std::uint64_t in_a_row = resends_.note_failure(sent, place_.at);
    figures.most_failures_in_a_row = std::max(figures.most_failures_in_a_row, in_a_row);
    if (in_a_row > 1) count(LogEvent::resends, &its_class);
  }

  void note_success(const Resends::Try& sent, Class& its_class) {
    if (resends_.has_failures() && resends_.note_success(sent, place_.at)) {
      count(LogEvent::resends, &its_class);
    }
  }

  void count(LogEvent event, Class* its_class) {
    ++digest_.events[event];
    ++slice_at(place_.at).events[event];
    if (its_class != nullptr) ++its_class->figures.events[event];
  }

  LogSlice& slice_at(std::optional<double> time) {
    if (!time) return timeless_;
    digest_.first_at = std::min(digest_.first_at.value_or(*time), *time);
    digest_.last_at = std::max(digest_.last_at, time);
    return timeline_.slice_at(*time);
  }

  void end_sessions() {
    for (auto& [id, session] : sessions_) settle(session);
    sessions_.clear();
  }

  void add_notes() {
    if (classes_.overflowed()) {
      digest_.notes.push_back(fmt::format(
          "The log has too many classes of statements to keep apart. The lightest are summed as "
          "{}, which may also hold early calls of the rest.",
          kOtherStatements));
    }
  }

  bool shows_literals_;
  Place place_;
  Digest digest_;
  Classes classes_;
  Timeline timeline_;
  LogSlice timeless_;
  Incidents incidents_;
  Resends resends_;
  std::unordered_map<std::uint64_t, Session> sessions_;
};

}  // namespace

Digest digest_logs(std::vector<LogInput> inputs, const DigestOptions& options) {
  Tally tally(options.shows_literals);
  Traces traces(options);
  ReadOptions reading = options.reading;
  reading.traces = &traces;
  std::vector<LogFile> files =
      read_logs(std::move(inputs), reading, [&](const Event& event, const Place& place) {
        tally.add(event, place);
        return true;
      });
  if (!traces.empty()) return std::move(traces).finish(std::move(files));
  Digest digest = std::move(tally).finish(std::move(files));
  // A server that logs nothing else still logs its checkpoints.
  const bool tells_nothing = digest.statements.empty() &&
                             digest.events.size() == digest.events.count(LogEvent::checkpoints);
  if (!tells_nothing) return digest;
  if (options.reading.stop.stop_requested()) throw Interrupted();
  refuse_logs(digest.files,
              options.reading.since || options.reading.until
                  ? "nothing was logged in that period"
                  : "it is a server's log, but has no statements, errors, connections, "
                    "lock waits or vacuums");
}

Digest digest_log(std::istream& bytes) { return digest_logs({{"log", &bytes}}, {}); }

}  // namespace headroom::analyzer::logs
