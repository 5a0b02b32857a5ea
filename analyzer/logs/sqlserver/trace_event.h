#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/commands/digest.h"

namespace headroom::analyzer::logs {

// One event of SQL Server, from whichever tool.
struct TraceEvent {
  enum class Kind {
    finished,
    started,
    attention,  // the client cancelled the call; `ms` is how long the server took to stop
    error,
    blocked,         // it has waited `ms` for a lock, so far
    deadlock,        // a graph
    client_timeout,  // in the scheduler's log
  };
  // What finished. Each lies inside the one before, and counts only where that was not traced.
  enum class Level { call, statement, procedure, inner_statement, plan };
  enum class Result { unknown, ok, failed, aborted };

  Kind kind = Kind::finished;
  Level level = Level::call;
  Result result = Result::unknown;
  double at = 0;  // its end
  std::uint64_t session = 0;
  std::optional<double> ms;
  std::optional<double> processor_ms;
  std::optional<double> reads;
  std::optional<double> rows;
  int error = 0;           // the server's number
  bool is_severe = false;  // by its severity, a fault of the server and not of the statement

  double start() const { return at - ms.value_or(0) / 1000; }
};

// What an event says in words, with the user's literals.
struct TraceText {
  std::string sql;   // in a scheduler's log, the method that sent it
  std::string sent;  // the same for a call and its resends; empty where that cannot be told
  std::string database;
  std::string table;                // of a deadlock
  std::vector<std::string> others;  // a deadlock's other statements, or the one that blocks
};

// Failures that only a client sees, numbered below the server's.
constexpr int kNoFreeConnection = -10;
constexpr int kCannotConnect = -11;
constexpr int kSchedulerBusy = -12;

constexpr int kDeadlockVictim = 1205;
constexpr int kLockTimeout = 1222;

// How an error counts, and what we call it. Its own message may hold values, and is never kept.
LogEvent kind_of_error(int number);
std::string name_of_error(int number);

}  // namespace headroom::analyzer::logs
