#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace headroom {

// What a server's clients sent, taken from its log in order to send it again. It holds the user's
// literals, so it is never stored.
struct Recording {
  // Where a log's clock is coarse, the order of its lines still tells what came first.
  struct Moment {
    double seconds = 0;  // from the first statement
    std::uint64_t order = 0;

    auto operator<=>(const Moment&) const = default;
  };

  // What the words of a class of statements tell.
  struct Class {
    bool is_control = false;   // BEGIN, SET and the like
    bool changes = false;      // the store, or may do so in a function
    bool keeps_state = false;  // in its session
    bool claims = false;       // whichever rows are not locked
    std::string name;          // "update-job"
  };

  struct Text {
    std::string sql;
    std::size_t statement_class = 0;  // the same for texts that differ only in their literals
    std::size_t file = 0;             // with `line`, where it first occurs
    std::uint64_t line = 0;
  };

  struct Statement {
    std::size_t text = 0;
    std::vector<std::optional<std::string>> parameters;  // empty ones are NULL
    double seconds = 0;                                  // when it began
    bool is_prepared = false;                            // under a name, to be used again
    std::optional<float> ms;
    // The serial key that the server gave its row, where a later statement quotes that.
    std::optional<std::int64_t> given_key;
  };

  // From BEGIN to its end, or one statement outside any.
  struct Transaction {
    std::size_t connection = 0;
    std::size_t operation = 0;
    Moment start;
    Moment end;
    std::vector<Statement> statements;
  };

  struct Connection {
    bool was_seen_to_open = false;
    bool keeps_state = false;  // settings, temporary tables or locks that outlast a transaction
  };

  // Keys of `left_out`. The first three are for what is no part of the load to replay.
  static constexpr const char* kInStore = "the store already has it";
  static constexpr const char* kAdministrator = "an administrator sent it";
  static constexpr const char* kBackupTool = "a backup tool sent it";
  static constexpr const char* kFailed = "it failed in the log";
  static constexpr const char* kTimedOut = "it timed out in the log";

  const Class& class_of(const Statement& statement) const {
    return classes[texts[statement.text].statement_class];
  }

  std::vector<std::string> files;
  std::optional<double> began_at;  // seconds since 1970 on the log's clock
  double tick_seconds = 1;         // of the log's clock
  std::vector<Class> classes;
  std::vector<Text> texts;
  std::vector<std::string> operations;  // named after a transaction's main statement
  std::vector<Connection> connections;
  std::vector<Transaction> transactions;          // by start
  std::map<std::string, std::uint64_t> left_out;  // statements, by reason
  std::vector<std::string> notes;
  std::vector<Moment> dumps;    // when each pg_dump took its snapshot
  std::uint64_t timeouts = 0;   // of statements, whether or not those are sent again
  std::uint64_t conflicts = 0;  // deadlocks, lock timeouts and serialization failures
  bool is_cut_short = false;    // the log goes on, but no more of it is held
};

}  // namespace headroom
