#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/units.h"
#include "loadgen/script/script.h"

namespace headroom::loadgen {

// Runs scripts for one client and tells its caller what to send. It holds the client's variables,
// which last across passes and scripts. Once each statement has run, a pass allocates nothing.
class Interpreter {
 public:
  struct Action {
    enum class Kind { execute, sleep, done, error };

    Kind kind = Kind::done;
    std::size_t statement = 0;  // index into Script::statements()
    bool wants_row = false;     // \gset or \aset: pass the result to store()
    Duration sleep{};
    // Send text() and not the prepared statement. True where the statement is not preparable, and
    // also where -D or another script has set a variable that it names inside quotes.
    bool as_text = false;
  };

  // `seed` is the run's, the same for every client: they then agree on :default_seed, as hash() and
  // permute() need, while each draws its own random numbers.
  Interpreter(int client_id, std::uint64_t seed, const Defines& defines);
  Interpreter(Interpreter&&) noexcept;
  Interpreter& operator=(Interpreter&&) noexcept;
  ~Interpreter();

  // Begins a pass, whether or not the last one reached its end.
  void start(const Script& script);
  // Begins the same pass again, with the random state and the variables that it started with.
  void restart();
  // Runs meta-commands up to the next thing for the caller to do. An error ends the pass.
  Action next();

  // The values of the current statement's $n, unless it goes as text. Valid until next().
  const std::vector<std::optional<std::string>>& parameters() const;
  // The current statement with its variables written in, as by pgbench -M simple.
  std::string text() const;
  // Sets variables from the current statement's result. False, with error() set and the pass ended,
  // where pgbench would fail: \gset needs exactly one row, and names that suit a variable.
  bool store(const std::vector<std::string>& columns, std::size_t row_count,
             std::span<const std::optional<std::string>> last_row);

  const std::string& error() const;  // "file:line: cause"

 private:
  class Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace headroom::loadgen
