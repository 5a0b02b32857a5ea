#include "loadgen/script/expression_parser.h"

#include <limits>

#include <fmt/core.h>

#include "base/scanning.h"
#include "base/text.h"
#include "loadgen/script/functions.h"
#include "loadgen/script/limits.h"
#include "sql/lexer.h"

namespace headroom::loadgen {
namespace {

// From the loosest binding to the tightest.
enum class Level { none, disjunction, conjunction, negation, test, comparison, bits, sum, product };

Level level_of(const Token& token) {
  if (token.is("or")) return Level::disjunction;
  if (token.is("and")) return Level::conjunction;
  if (token.is_any({"is", "isnull", "notnull"})) return Level::test;
  if (token.is_any({"=", "<>", "!=", "<", "<=", ">", ">="})) return Level::comparison;
  if (token.is_any({"|", "#", "&", "<<", ">>"})) return Level::bits;
  if (token.is_any({"+", "-"})) return Level::sum;
  if (token.is_any({"*", "/", "%"})) return Level::product;
  return Level::none;
}

std::size_t number_length(std::string_view text) {
  const auto after_digits = [&](std::size_t at) {
    return std::min(text.find_first_not_of("0123456789", at), text.size());
  };
  const auto has = [&](std::size_t at, std::string_view letters) {
    return at < text.size() && letters.find(text[at]) != std::string_view::npos;
  };
  std::size_t end = after_digits(0);
  if (has(end, ".") && (end > 0 || after_digits(1) > 1)) end = after_digits(end + 1);
  if (end == 0 || !has(end, "eE")) return end;
  const std::size_t exponent = end + (has(end + 1, "+-") ? 2 : 1);
  return after_digits(exponent) > exponent ? after_digits(exponent) : end;
}

// Expressions have no strings or comments, so they are cut differently from SQL.
Token expression_token(std::string_view text) {
  if (text.empty()) return {Token::Kind::end, text};
  if (const std::size_t length = std::max(number_length(text), name_length(text))) {
    return {Token::Kind::word, text.substr(0, length)};
  }
  if (text[0] == ':') return first_token(text, script_syntax_of(Dialect::postgres));
  const Token pair{Token::Kind::symbol, text.substr(0, 2)};
  if (pair.is_any({"<>", "!=", "<=", ">=", "<<", ">>"})) return pair;
  return {Token::Kind::symbol, text.substr(0, 1)};
}

class Parser {
 public:
  Parser(std::string_view text, const Place& place, VariableNames& variables)
      : rest_(trimmed(text)), place_(place), variables_(variables) {
    advance();
  }

  Expression parse() && {
    expression(Level::none);
    if (token_.kind != Token::Kind::end) unexpected("an operator or the end of the line");
    return std::move(code_);
  }

 private:
  // Returns the token that it moves past.
  Token advance() {
    const Token passed = token_;
    token_ = expression_token(rest_);
    rest_.remove_prefix(token_.text.size());
    while (!rest_.empty() && is_space(rest_[0])) rest_.remove_prefix(1);
    return passed;
  }

  bool accept(std::string_view spelling) {
    if (!token_.is(spelling)) return false;
    advance();
    return true;
  }

  void expect(std::string_view spelling) {
    if (!accept(spelling)) unexpected(fmt::format("'{}'", spelling));
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    if (token_.kind == Token::Kind::end) {
      place_.fail(fmt::format("the expression ends where {} should follow", wanted));
    }
    std::string_view hint;
    if (token_.is(";")) hint = ". A backslash command takes no semicolon";
    if (token_.is_any({"'", "\""})) hint = ". Expressions have no strings; pass text with -D";
    place_.fail(fmt::format("expected {}, not '{}'{}", wanted, shortened(token_.text, 40), hint));
  }

  std::size_t emit(const Instruction& instruction) {
    code_.push_back(instruction);
    return code_.size() - 1;
  }
  void emit_constant(Value value) { emit({.kind = Instruction::Kind::constant, .value = value}); }
  void emit_variable(std::string_view name) {
    emit({Instruction::Kind::variable, variables_.number(name)});
  }
  void emit_operator(std::string_view symbol) {
    const Function* function = find_operator(symbol);
    emit({.kind = Instruction::Kind::call,
          .operand = function->least_arguments,
          .function = function});
  }
  void land(std::size_t jump) { code_[jump].operand = code_.size(); }

  // Parses for as long as the operators bind more tightly than `floor`.
  void expression(Level floor) {
    if (++depth_ > kMaxExpressionDepth) {
      place_.fail(fmt::format("the expression is nested more than {} deep", kMaxExpressionDepth));
    }
    operand();
    for (Level level = level_of(token_); level > floor; level = level_of(token_)) {
      const Token symbol = advance();
      if (level == Level::test) {
        test(symbol);
      } else if (level <= Level::conjunction) {
        logical(level);
      } else {
        binary(symbol, level);
      }
    }
    --depth_;
  }

  void binary(const Token& symbol, Level level) {
    expression(level);
    emit_operator(symbol.text);
    if (level == Level::comparison && level_of(token_) == level) {
      place_.fail("comparisons cannot be chained. Join them with AND");
    }
  }

  void logical(Level level) {
    const std::size_t decided = emit({.kind = Instruction::Kind::short_circuit,
                                      .value = Value::boolean(level == Level::disjunction)});
    expression(level);
    emit({Instruction::Kind::require_boolean});
    land(decided);
  }

  void test(const Token& word) {
    const bool negated = word.is("is") ? accept("not") : word.is("notnull");
    if (!word.is("is")) {
      emit_constant({});
    } else if (!keyword_constant()) {
      unexpected("NULL, TRUE or FALSE");
    }
    emit_operator("is");
    if (negated) emit_operator("not");
  }

  bool keyword_constant() {
    if (!token_.is_any({"null", "true", "false"})) return false;
    emit_constant(*Value::parse(advance().text));
    return true;
  }

  void operand() {
    if (keyword_constant()) return;
    if (token_.kind == Token::Kind::variable) return emit_variable(advance().text.substr(1));
    if (accept("-")) return negative();
    if (accept("+")) return expression(Level::product);
    if (accept("case")) return choice();
    if (accept("not")) {
      expression(Level::negation);
      emit_operator("not");
    } else if (accept("~")) {
      expression(Level::bits);
      emit_constant(Value::integer(-1));
      emit_operator("#");
    } else if (accept("(")) {
      expression(Level::none);
      expect(")");
    } else if (token_.kind != Token::Kind::word) {
      unexpected("a value");
    } else if (is_name(token_.text)) {
      call(advance().text);
    } else {
      number(advance().text);
    }
  }

  void negative() {
    if (accept("9223372036854775808")) {
      return emit_constant(Value::integer(std::numeric_limits<std::int64_t>::min()));
    }
    emit_constant(Value::integer(0));
    expression(Level::product);
    emit_operator("-");
  }

  void number(std::string_view text) {
    const auto value = Value::parse(text);
    if (!value) place_.fail(fmt::format("the number {} is out of range", shortened(text, 40)));
    emit_constant(*value);
  }

  void choice() {
    std::vector<std::size_t> exits;
    expect("when");
    do {
      expression(Level::none);
      const std::size_t skip = emit({Instruction::Kind::jump_unless});
      expect("then");
      expression(Level::none);
      exits.push_back(emit({Instruction::Kind::jump}));
      land(skip);
    } while (accept("when"));
    accept("else") ? expression(Level::none) : emit_constant({});
    expect("end");
    for (const std::size_t exit : exits) land(exit);
  }

  const Function& function_named(std::string_view name) const {
    const Function* function = find_function(lower_case(name));
    if (function != nullptr) return *function;
    const std::string shown = shortened(name, 40);
    if (token_.is("(")) {
      place_.fail(fmt::format("unknown function {}.{}", shown, suggestion(name, function_names())));
    }
    place_.fail(fmt::format(
        "unknown word '{0}'. A variable is written :{0}, and a comment needs a line of its own",
        shown));
  }

  void call(std::string_view name) {
    const Function& function = function_named(name);
    expect("(");
    std::size_t count = 0;
    while (!accept(")")) {
      if (count > 0 && !accept(",")) unexpected("',' or ')'");
      expression(Level::none);
      ++count;
    }
    const std::size_t least = function.least_arguments;
    const std::size_t most = function.most_arguments;
    if (count < least || count > most) {
      const std::string range = least < most ? fmt::format("{} to ", least) : "";
      place_.fail(fmt::format("{} takes {}{}, not {}", function.name, range,
                              format_count(most, "argument"), count));
    }
    if (function.trait == Function::Trait::seeded && count < most) {
      emit_variable("default_seed");
      ++count;
    }
    emit({.kind = Instruction::Kind::call, .operand = count, .function = &function});
  }

  std::string_view rest_;
  Place place_;
  VariableNames& variables_;
  Token token_;
  Expression code_;
  int depth_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text, const Place& place, VariableNames& variables) {
  return Parser(text, place, variables).parse();
}

}  // namespace headroom::loadgen
