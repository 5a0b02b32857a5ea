#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "loadgen/script/script.h"
#include "loadgen/script/value.h"

// What a script is parsed into, and the interpreter runs.
namespace headroom::loadgen {

struct Function;

constexpr std::array<std::string_view, 4> kAutomaticVariables = {"client_id", "default_seed",
                                                                 "random_seed", "scale"};

// Numbers the variables of one script, so that running it looks up no names.
class VariableNames {
 public:
  std::size_t number(std::string_view name) {
    const auto [entry, added] = numbers_.emplace(name, names_.size());
    if (added) names_.emplace_back(name);
    return entry->second;
  }
  const std::vector<std::string>& all() const { return names_; }

 private:
  std::vector<std::string> names_;
  std::map<std::string, std::size_t> numbers_;
};

// An expression is code for a stack machine.
struct Instruction {
  enum class Kind : std::uint8_t {
    constant,     // pushes `value`
    variable,     // pushes variable number `operand`
    call,         // replaces the top `operand` values with the result of `function`
    jump,         // to instruction `operand`
    jump_unless,  // pops a condition
    // AND and OR: jumps if the top is NULL or `value`, since that is the result. Else pops it.
    short_circuit,
    require_boolean,  // or NULL
  };

  Kind kind = Kind::constant;
  std::size_t operand = 0;
  Value value;
  const Function* function = nullptr;
};
using Expression = std::vector<Instruction>;

// A :name in the text of a statement.
struct Reference {
  enum class Role {
    parameter,
    text,   // no parameter may stand here
    maybe,  // inside quotes or in a slice such as [1:n]: a variable only if one has that name
  };

  std::size_t offset = 0;  // of the colon
  std::size_t length = 0;
  std::size_t variable = 0;
  Role role = Role::parameter;
};

struct Step {
  enum class Kind { execute, set, sleep, jump, jump_unless };
  enum class Stores { nothing, one_row, last_rows };  // \gset and \aset

  Kind kind = Kind::execute;
  int line = 0;
  std::size_t target = 0;    // the statement to execute, variable to set or step to jump to
  bool conditional = false;  // inside an \if
  Expression expression;
  Duration unit{};  // of a sleep
  std::vector<Reference> references;
  Stores stores = Stores::nothing;
  std::string prefix;  // of the variables that it stores
};

struct Program {
  std::string name;
  std::string path;
  std::string text;
  std::vector<ScriptStatement> statements;
  std::vector<Step> steps;
  VariableNames variables;
  Dialect dialect{};
};

}  // namespace headroom::loadgen
