#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "db/session.h"
#include "model/capture/capture.h"

// A capture's script, parsed. docs/capture.md describes its commands.
namespace headroom::capture {

struct Argument {
  std::optional<std::size_t> variable;
  db::Value literal;
};

// `column=ARGUMENT`, or `:variable=column`.
struct Pairing {
  std::string column;
  Argument argument;
};

struct ScriptStatement {
  struct Inlined {
    std::size_t variable = 0;
    bool quoted = false;
  };

  // Its own parameters come first. Those after them stand for `inlined`, and are written in.
  std::string sql;
  std::vector<Argument> parameters;
  std::vector<Inlined> inlined;
  bool prepared = false;
  bool aside = false;  // it only makes room for the next, and is not measured
  bool gives_result = false;
  double repeat = 1;
  int line = 0;
};

struct Command {
  enum class Verb {
    clock,
    number,
    choose,
    make,
    join,
    array,
    row,
    take,
    put,
    forget,
    result,
    refill,
    sleep,
    send
  };

  Verb verb = Verb::send;
  int line = 0;
  std::size_t target = 0;  // the variable that it sets, or the statement that it sends
  std::string name;        // a table as SQL, or a stage
  std::string unit;        // of a clock or a number, or the kind of a new value
  std::vector<Argument> arguments;
  std::vector<double> numbers;
  std::vector<Pairing> outputs;
  std::vector<Pairing> inputs;
  std::map<std::string, double> options;

  double option(const std::string& key, double otherwise) const {
    const auto found = options.find(key);
    return found == options.end() ? otherwise : found->second;
  }
};

struct Script {
  std::string path;
  std::vector<Command> commands;
  std::vector<ScriptStatement> statements;
  std::vector<std::string> variables;
  std::vector<bool> is_named;  // by variable: it is one of capture.toml's values
};

// Throws InputError, with the path and the line.
Script parse_script(const Kind& kind, const LoadModel& load);

}  // namespace headroom::capture
