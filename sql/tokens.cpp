#include "sql/tokens.h"

#include <algorithm>

namespace headroom {
namespace {

std::vector<Token> scan_by(std::string_view sql, const Syntax& syntax) {
  std::vector<Token> tokens;
  tokens.reserve(std::min<std::size_t>(sql.size() / 3, 1024));
  for (bool spaced = false; !sql.empty();) {
    Token token = first_token(sql, syntax);
    sql.remove_prefix(token.text.size());
    token.spaced = spaced;
    spaced = token.is_blank() || token.kind == Token::Kind::version_mark ||
             static_cast<unsigned char>(token.text[0]) < ' ';
    if (!spaced) tokens.push_back(token);
  }
  while (!tokens.empty() && tokens.back().is(";")) tokens.pop_back();
  return tokens;
}

// T-SQL's EXEC takes a bare name for a string. `at` is just past the word EXEC.
void mark_bare_arguments(std::vector<Token>& tokens, std::size_t at) {
  const auto skip_assignment = [&] {
    if (token_at(tokens, at).kind == Token::Kind::parameter && token_at(tokens, at + 1).is("="))
      at += 2;
  };
  // A statement needs no semicolon, so the next one may follow at once.
  const auto is_keyword = [](const Token& token) {
    return token.is_any({"alter",    "as",       "begin",  "break",      "close",   "commit",
                         "continue", "create",   "dbcc",   "deallocate", "declare", "default",
                         "delete",   "drop",     "else",   "end",        "exec",    "execute",
                         "fetch",    "go",       "goto",   "grant",      "if",      "insert",
                         "merge",    "null",     "on",     "open",       "print",   "raiserror",
                         "return",   "rollback", "save",   "select",     "set",     "throw",
                         "to",       "truncate", "update", "use",        "waitfor", "while",
                         "with"});
  };
  skip_assignment();
  if (token_at(tokens, at).kind == Token::Kind::symbol || is_keyword(token_at(tokens, at))) return;
  while (token_at(tokens, at + 1).is(".")) at += token_at(tokens, at + 2).is(".") ? 1 : 2;
  do {
    ++at;  // the procedure's name, or a comma
    skip_assignment();
    if (token_at(tokens, at).is_any({"-", "+"})) ++at;
    if (token_at(tokens, at).is_name() && !is_keyword(tokens[at]))
      tokens[at].kind = Token::Kind::string;
    at += token_at(tokens, at + 1).is_any({"out", "output"}) ? 2 : 1;
  } while (token_at(tokens, at).is(","));
}

// A session without QUOTED_IDENTIFIER takes "..." for a string. Only a text that has one where no
// string could stand shows that they are names.
void mark_double_quoted(std::vector<Token>& tokens) {
  const auto is_double_quoted = [](const Token& token) { return token.text.starts_with('"'); };
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool is_surely_a_name =
        token_at(tokens, at + 1).is_any({".", "="}) ||
        token_at(tokens, at - 1)
            .is_any({".", "from", "join", "update", "into", "table", "index", "on", "column"});
    if (is_double_quoted(tokens[at]) && is_surely_a_name) return;
  }
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (is_double_quoted(tokens[at]) && !token_at(tokens, at - 1).is_any({"as", "exec", "execute"}))
      tokens[at].kind = Token::Kind::string;
  }
}

}  // namespace

std::vector<Token> scan(std::string_view sql, Dialect dialect) {
  Syntax syntax = syntax_of(dialect);
  std::vector<Token> tokens = scan_by(sql, syntax);
  // PostgreSQL without standard_conforming_strings writes 'it\'s'. Read by the standard, the rest
  // of such a string would pass for names.
  const auto is_lost = [](const Token& token) { return !token.closed || token.is("\\"); };
  if (sql.find("\\'") != std::string_view::npos && std::ranges::any_of(tokens, is_lost)) {
    syntax.backslash_escapes = true;
    return scan_by(sql, syntax);
  }
  // SQL Server records a batch behind its parameters' types: (@P1 int)SELECT ...
  if (syntax.batches && sql.starts_with("(@")) {
    const std::size_t end = 2 + find_outermost(Tokens(tokens).subspan(1), {")"});
    tokens.erase(tokens.begin(),
                 tokens.begin() + static_cast<std::ptrdiff_t>(std::min(end, tokens.size())));
  }
  if (syntax.batches && sql.find('"') != std::string_view::npos) mark_double_quoted(tokens);
  for (std::size_t at = 0; syntax.batches && at < tokens.size(); ++at) {
    if (tokens[at].is_any({"exec", "execute"})) mark_bare_arguments(tokens, at + 1);
  }
  return tokens;
}

const Token& token_at(Tokens tokens, std::size_t position) {
  static constexpr Token kNothing;
  return position < tokens.size() ? tokens[position] : kNothing;
}

std::size_t find_outermost(Tokens tokens, std::initializer_list<std::string_view> spellings) {
  std::size_t depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (depth == 0 && tokens[i].is_any(spellings)) return i;
    if (tokens[i].is_any({"(", "[", "case"})) ++depth;
    if (tokens[i].is_any({")", "]", "end"}) && depth > 0) --depth;
  }
  return tokens.size();
}

std::size_t opening_around(Tokens tokens, std::size_t position) {
  if (position > tokens.size()) return position;
  for (int depth = 0; position-- > 0;) {
    depth += tokens[position].is(")") ? 1 : tokens[position].is("(") ? -1 : 0;
    if (depth < 0) break;
  }
  return position;
}

bool has_word(Tokens tokens, std::initializer_list<std::string_view> spellings) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return token.is_any(spellings); });
}

std::string_view text_of(Tokens tokens) {
  if (tokens.empty()) return {};
  return {tokens.front().text.data(), tokens.back().text.data() + tokens.back().text.size()};
}

}  // namespace headroom
