#pragma once

#include <atomic>
#include <vector>

#include "loadgen/caller.h"
#include "loadgen/driver.h"
#include "loadgen/script/interpreter.h"

namespace headroom::loadgen {

enum class Protocol { prepared, extended, simple };

// A script with what the server said of its statements.
struct CheckedScript {
  explicit CheckedScript(Script source)
      : script(std::move(source)), name(script.name()), as_text(script.statements().size()) {}

  Script script;
  std::string name;           // of its operation
  std::vector<bool> as_text;  // by statement: the server cannot tell its parameters' types
};

// Has the server parse each statement and resolve its names. Throws InputError with file and line.
void check_script(CheckedScript& checked, db::Session& session);

// Makes the edits that the stage's plan has for it, and checks it again. Throws InputError.
void rewrite_script(CheckedScript& checked, const Stage& stage);

// A script as one run sends it.
struct ScriptInRun {
  struct Statement {
    std::size_t id = 0;
    Writes writes = Writes::nothing;
    bool as_text = false;
    std::string replacement;  // for a SET of a timeout that the run overrides
  };

  ScriptInRun(const CheckedScript& checked, const Stage& stage, Protocol protocol, bool background);

  // Has the run's figures show the statements that no pass reaches.
  void expect_statements(Meter& meter) const;
  SqlBySlot prepared_statements() const;

  const Script* script;
  std::size_t operation;
  bool prepared;
  std::vector<Statement> statements;
};

// Finds the point at which a load used up the rows that it works on.
class DryWatch {
 public:
  void note_rows(std::size_t statement, std::uint64_t pass);
  void merge(const DryWatch& other);
  // The pass after which a statement that had found rows steadily found none, out of `passes`.
  std::optional<std::uint64_t> dry_after(std::uint64_t passes) const;

 private:
  struct Yield {
    std::uint64_t calls = 0;  // that found rows
    std::uint64_t last_pass = 0;
  };
  std::vector<Yield> yields_;  // by statement id
};

// One pgbench client: its variables and its connection.
class ScriptClient {
 public:
  ScriptClient(const Stage& stage, const CallerOptions& options, Retries& retries, int client_id,
               const Defines& defines);

  Caller& caller() { return caller_; }
  const DryWatch& dry_watch() const { return dry_watch_; }
  // Thread-safe: when the statement or sleep under way began.
  Clock::time_point busy_since() const { return busy_since_.load(std::memory_order_relaxed); }

  // For a script that is run for what it holds.
  void keep_sleeps_in_transactions() { holds_ = true; }

  // `pass` counts the passes of all clients, from 1.
  Ending run_pass(const ScriptInRun& script, Clock::time_point due, bool own_connection,
                  std::uint64_t pass);

 private:
  void interpret(const ScriptInRun& script, std::uint64_t pass);
  void execute(const ScriptInRun& script, const Interpreter::Action& action, std::uint64_t pass);

  Caller caller_;
  Interpreter interpreter_;
  DryWatch dry_watch_;
  bool background_;
  bool skips_sleeps_;
  bool holds_ = false;
  std::atomic<Clock::time_point> busy_since_ = Clock::time_point::max();
};

}  // namespace headroom::loadgen
