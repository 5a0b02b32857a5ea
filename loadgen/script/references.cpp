#include "loadgen/script/references.h"

#include "base/scanning.h"
#include "sql/lexer.h"

namespace headroom::loadgen {
namespace {

using Role = Reference::Role;

constexpr std::size_t kMaxParameters = 65'535;  // the protocol counts them in 16 bits

// What stands around a variable.
struct Neighbours {
  Token before_last;
  Token last;
  bool touches_last = false;  // no space lies between
  int brackets = 0;
  Dialect dialect{};
};

bool takes_parameters(std::string_view text, Dialect dialect) {
  return TokenCursor(text, dialect)
      .next()
      .is_any({"select", "insert", "update", "delete", "merge", "replace", "with", "values",
               "table", "call", "explain", "declare", "exec", "("});
}

bool is_compound(std::string_view text, Dialect dialect) {
  TokenCursor tokens(text, dialect);
  for (Token token = tokens.next(); token.kind != Token::Kind::end; token = tokens.next()) {
    if (token.is(";")) return true;
  }
  return false;
}

// Whether the variable supplies a name or a piece of syntax rather than a value.
bool stands_as_syntax(const Neighbours& around, std::string_view after) {
  const Token& last = around.last;
  const Token next = TokenCursor(after, around.dialect).next();
  if (last.is(".") || next.is_any({".", "("})) return true;
  if (next.kind == Token::Kind::variable && next.text.data() == after.data()) return true;
  if (last.is("from")) return !around.before_last.is("distinct");
  if (last.is("by")) return next.kind != Token::Kind::symbol || next.is_any({",", ")"});
  return last.is_any({"join", "into", "update", "only", "table", "as", "interval", "date", "time",
                      "timestamp", "timestamptz"});
}

Role role_of(const Neighbours& around, std::string_view after) {
  const Token& last = around.last;
  const bool keyword_before = last.is_any({"select", "where", "and", "or", "not", "when", "then",
                                           "else", "between", "like", "limit", "offset", "zone"});
  const bool follows_operand =
      last.kind == Token::Kind::symbol ? last.is_any({")", "]"}) : !keyword_before;
  if (around.brackets > 0 && follows_operand) return Role::maybe;
  if (around.touches_last && last.kind != Token::Kind::symbol) return Role::text;
  return stands_as_syntax(around, after) ? Role::text : Role::parameter;
}

void add_quoted_references(std::string_view quoted, std::size_t offset, VariableNames& variables,
                           std::vector<Reference>& references) {
  for (std::size_t at = quoted.find(':'); at != std::string_view::npos; at = quoted.find(':', at)) {
    const Token token = first_token(quoted.substr(at), {.variables = true});
    if (token.kind == Token::Kind::variable) {
      references.push_back(
          {offset + at, token.text.size(), variables.number(token.text.substr(1)), Role::maybe});
    }
    at += token.text.size();
  }
}

void note_timeout(ScriptStatement& statement, Dialect dialect) {
  TokenCursor tokens(statement.text, dialect);
  if (!tokens.skip("set")) return;
  const bool local = tokens.skip("local");
  if (!tokens.skip("@@session .")) tokens.skip("session");
  Token name = tokens.next();
  take(name.text, "@@");
  if (tokens.skip_to({","})) return;  // it sets more than one thing
  if (name.is_any({"statement_timeout", "max_statement_time", "max_execution_time"})) {
    statement.sets = ScriptStatement::Sets::statement_timeout;
  }
  if (name.is_any({"lock_timeout", "innodb_lock_wait_timeout"})) {
    statement.sets = ScriptStatement::Sets::lock_timeout;
  }
  statement.sets_local = local && statement.sets != ScriptStatement::Sets::nothing;
}

}  // namespace

std::vector<Reference> find_references(std::string_view text, VariableNames& variables,
                                       Dialect dialect) {
  std::vector<Reference> references;
  Neighbours around{.dialect = dialect};
  const Syntax syntax = script_syntax_of(dialect);
  for (std::size_t at = 0; at < text.size();) {
    const Token token = first_token(text.substr(at), syntax);
    const std::size_t end = at + token.text.size();
    if (token.kind == Token::Kind::variable) {
      references.push_back({at, token.text.size(), variables.number(token.text.substr(1)),
                            role_of(around, text.substr(end))});
    } else if (token.is_quoted()) {
      add_quoted_references(token.text, at, variables, references);
    }
    at = end;
    around.touches_last = !token.is_blank();
    if (token.is_blank()) continue;
    around.before_last = around.last;
    around.last = token;
    if (token.is("[")) ++around.brackets;
    if (token.is("]")) --around.brackets;
  }
  return references;
}

void describe_statement(ScriptStatement& statement, std::span<const Reference> references,
                        const std::vector<bool>& is_set, Dialect dialect) {
  const std::string& text = statement.text;
  const bool parameters_fit =
      takes_parameters(text, dialect) && references.size() <= kMaxParameters;
  const auto needs_text = [&](const Reference& reference) {
    if (reference.role == Role::maybe) return is_set[reference.variable];
    return reference.role == Role::text || !parameters_fit;
  };
  const bool compound = is_compound(text, dialect);
  if (!compound) note_timeout(statement, dialect);
  statement.preparable = !compound && std::ranges::none_of(references, needs_text);

  // Each use has a parameter of its own, so that the server infers each one's type separately.
  std::size_t copied = 0;
  int count = 0;
  for (const Reference& reference : references) {
    if (!statement.preparable || reference.role != Role::parameter) continue;
    statement.sql.append(text, copied, reference.offset - copied);
    statement.sql += '$' + std::to_string(++count);
    copied = reference.offset + reference.length;
  }
  statement.sql.append(text, copied);
}

}  // namespace headroom::loadgen
