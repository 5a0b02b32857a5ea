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

bool has_word(Tokens tokens, std::initializer_list<std::string_view> spellings) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return token.is_any(spellings); });
}

std::string_view text_of(Tokens tokens) {
  if (tokens.empty()) return {};
  return {tokens.front().text.data(), tokens.back().text.data() + tokens.back().text.size()};
}

}  // namespace headroom
