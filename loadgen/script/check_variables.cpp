#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "loadgen/script/program.h"
#include "sql/files/place.h"
#include "sql/lexer.h"

namespace headroom::loadgen {
namespace {

// The variables that may have a value by some point.
class Known {
 public:
  void add(std::string_view name) { names_.emplace(name); }

  void add(const Step& step, const Program& program) {
    if (step.kind == Step::Kind::set) add(program.variables.all()[step.target]);
    if (step.stores == Step::Stores::nothing) return;
    add_columns(program.statements[step.target].text, step.prefix, program.dialect);
  }

  void add(const Program& program) {
    for (const Step& step : program.steps) add(step, program);
  }

  bool has(const std::string& name) const {
    return names_.contains(name) || std::ranges::any_of(open_prefixes_, [&](const auto& one) {
             return name.starts_with(one);
           });
  }

  std::vector<std::string> names() const { return {names_.begin(), names_.end()}; }

 private:
  // Only the server knows a result's columns. Each is a word of the statement, or a name that the
  // server derives from a type or from syntax, unless the statement leaves them open, as * does.
  void add_columns(std::string_view sql, const std::string& prefix, Dialect dialect) {
    for (const char* derived :
         {"bool", "bpchar", "btrim", "float4", "float8", "int2", "int4", "int8", "ltrim", "numeric",
          "rtrim", "timestamptz", "timezone", "varchar"}) {
      add(prefix + derived);
    }
    TokenCursor tokens(sql, dialect);
    Token last{Token::Kind::symbol, ";"};
    for (Token token = tokens.next(); token.kind != Token::Kind::end; token = tokens.next()) {
      if (token.kind == Token::Kind::word) add(prefix + lower_case(token.text));
      if (token.kind == Token::Kind::word) add(prefix + std::string(token.text));
      if (token.kind == Token::Kind::quoted_name) {
        add(prefix + std::string(token.text.substr(1, token.text.size() - 2)));
      }
      if (leaves_columns_open(last, token)) open_prefixes_.insert(prefix);
      last = token;
    }
  }

  static bool leaves_columns_open(const Token& last, const Token& token) {
    if (last.is(";")) return !token.is_any({"select", "insert", "update", "delete", "with"});
    if (token.is("*")) return !last.is("(");
    return token.is("table") || (token.kind == Token::Kind::variable && last.is("as"));
  }

  std::set<std::string> names_;
  std::set<std::string> open_prefixes_;
};

void require(const Known& known, std::size_t variable, const Program& program, int line) {
  const std::string& name = program.variables.all()[variable];
  if (known.has(name)) return;
  Place{program.path, line}.fail(
      fmt::format("nothing has set :{0}. Use \\set before this line, or pass -D {0}=VALUE.{1}",
                  shortened(name, 60), suggestion(name, known.names())));
}

// `so_far` is what may be set before the program's first pass, and `ever` what may be set at all.
void check(const Program& program, Known so_far, const Known& ever) {
  for (const Step& step : program.steps) {
    // An expression that always runs, and reads an unset variable, ends every pass there.
    const bool branches = std::ranges::any_of(step.expression, [](const Instruction& one) {
      return one.kind == Instruction::Kind::jump || one.kind == Instruction::Kind::short_circuit;
    });
    for (const Instruction& instruction : step.expression) {
      if (instruction.kind != Instruction::Kind::variable) continue;
      require(step.conditional || branches ? ever : so_far, instruction.operand, program,
              step.line);
    }
    int line = step.line;
    std::size_t counted = 0;
    for (const Reference& reference : step.references) {
      const std::string_view text = program.statements[step.target].text;
      line += static_cast<int>(
          std::ranges::count(text.substr(counted, reference.offset - counted), '\n'));
      counted = reference.offset;
      if (reference.role != Reference::Role::maybe)
        require(ever, reference.variable, program, line);
    }
    so_far.add(step, program);
  }
}

}  // namespace

void check_variables(const std::vector<const Script*>& scripts, const Defines& defines) {
  Known given;
  for (const std::string_view name : kAutomaticVariables) given.add(name);
  for (const auto& [name, value] : defines) given.add(name);
  for (const Script* script : scripts) {
    Known before = given;
    for (const Script* other : scripts) {
      if (other != script) before.add(*other->program());
    }
    Known ever = before;
    ever.add(*script->program());
    check(*script->program(), std::move(before), ever);
  }
}

}  // namespace headroom::loadgen
