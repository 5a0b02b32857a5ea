#include <algorithm>

#include "analyzer/logs/fingerprint.h"
#include "analyzer/logs/limits.h"
#include "analyzer/sql/normalize.h"
#include "sql/tokens.h"

namespace headroom::analyzer::logs {
namespace {

bool is_unclosed(const Token& token) {
  if (token.kind != Token::Kind::string) return false;
  const std::string_view text = token.text;
  if (text[0] == '$') {
    const std::string_view tag = text.substr(0, text.find('$', 1) + 1);
    return text.size() < 2 * tag.size() || !text.ends_with(tag);
  }
  const std::size_t open = text.find_first_of("'\"`");
  return text.size() < open + 2 || text.back() != text[open];
}

// A quote that is never closed may be one that was lost, as where the log was cut inside a string
// and then written on. The words after the first string could then be the insides of others.
Tokens trusted_part(Tokens tokens) {
  if (tokens.empty() || !is_unclosed(tokens.back())) return tokens;
  return tokens.first(std::ranges::find(tokens, Token::Kind::string, &Token::kind) -
                      tokens.begin() + 1);
}

// The position of the bracket that closes a list of plain values, or of the last of further rows.
// `at` follows the first value or row. Where there is nothing to leave out, that is `at` itself.
std::size_t end_of_list(Tokens tokens, std::size_t at, bool is_after_rows) {
  if (!token_at(tokens, at).is(",")) return at;
  if (is_after_rows) {
    while (token_at(tokens, at).is(",") && token_at(tokens, at + 1).is("(")) {
      at += 3 + find_outermost(tokens.subspan(at + 2), {")"});
    }
    return std::min(at, tokens.size());
  }
  const Token& opener = token_at(tokens, at - 3);
  if (!opener.is_any({"in", "array"}) || !tokens[at - 2].is_any({"(", "["})) return at;
  std::size_t end = at - 1;
  const auto is_in_list = [](const Token& token) {
    return token.is_literal() || token.kind == Token::Kind::parameter ||
           token.is_any({",", "-", "null"});
  };
  while (end < tokens.size() && is_in_list(tokens[end])) ++end;
  return end == tokens.size() || tokens[end].is_any({")", "]"}) ? end : at;
}

}  // namespace

std::string class_text(std::string_view sql, Dialect dialect) {
  const std::vector<Token> all = scan(sql.substr(0, kMaxShownBytes), dialect);
  const Tokens tokens = trusted_part(all);
  std::string text;
  std::size_t first_row_end = 0;
  for (std::size_t at = 0; at < tokens.size();) {
    const Token& token = tokens[at++];
    if (token.spaced) text += ' ';
    text += token.kind == Token::Kind::string ? "''" : token.text;
    if (token.is("values") && token_at(tokens, at).is("(") && first_row_end < at) {
      first_row_end = at + 2 + find_outermost(tokens.subspan(at + 1), {")"});
    }
    const std::size_t end = end_of_list(tokens, at, at == first_row_end);
    if (end > at) text += ", …";
    at = std::max(at, end);
  }
  text = normalize(text, dialect);
  if (tokens.size() < all.size() || sql.size() >= kMaxShownBytes) text += " …";
  return text.empty() ? "(empty)" : text;
}

}  // namespace headroom::analyzer::logs
