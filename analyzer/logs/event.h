#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "analyzer/logs/formats/entry.h"
#include "model/commands/digest.h"

namespace headroom::analyzer::logs {

// What an entry means. The views last as long as the entry's.
struct Event {
  enum class Kind {
    other,
    started,        // log_statement: the statement is about to run
    timed,          // a duration alone, for the session's last statement
    finished,       // a statement with its duration
    planned,        // parse or bind, with its duration
    fetched,        // more rows of a statement that has been counted
    explained,      // by auto_explain
    failed,         // `counted` says how
    lock_acquired,  // after a wait that was logged
    disconnected,
    upkeep,  // anything else that `counted` names
  };

  const Entry* entry = nullptr;
  Kind kind = Kind::other;
  std::optional<LogEvent> counted;
  std::optional<double> ms;  // of the statement, the wait or the session
  std::string_view message;  // in English, where we know the phrase
  std::string_view sql;
  std::string_view parameters;    // "$1 = 'a', $2 = NULL"
  std::string_view plan;          // in the text format
  std::uint64_t fingerprint = 0;  // of `sql`; 0 where there is none
  bool is_prepared = false;       // under a name
  // From a slow log.
  double lock_ms = 0;
  std::optional<double> rows;  // sent or changed. MySQL's own log does not count those changed
  std::optional<double> rows_examined;

  // It failed, and not in a way that shows that the server understood it.
  bool may_be_malformed() const {
    return kind == Kind::failed && counted == LogEvent::other_errors &&
           message.find(" violates ") == std::string_view::npos;
  }
};

// Keeps in `rewritten` any text that is not a part of the entry. Thread-safe.
Event event_of(const Entry& entry, std::deque<std::string>& rewritten);

}  // namespace headroom::analyzer::logs
