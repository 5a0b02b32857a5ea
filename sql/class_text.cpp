#include <algorithm>

#include "sql/fingerprint.h"
#include "sql/mask.h"
#include "sql/tokens.h"

namespace headroom {
namespace {

// In 'O'Brien', an apostrophe has ended the string. A word that touches one is grammar otherwise.
bool is_misquoted(Tokens tokens, std::size_t at) {
  const Token& token = tokens[at];
  const Token& next = token_at(tokens, at + 1);
  const bool touches_string =
      (!token.spaced && token_at(tokens, at - 1).kind == Token::Kind::string) ||
      (!next.spaced && next.kind == Token::Kind::string);
  if (token.kind != Token::Kind::word || !touches_string) return !token.closed;
  return !token.text.starts_with('_') &&
         !token.is_any({"and",    "or",        "as",          "in",      "is",      "like",
                        "when",   "then",      "else",        "end",     "from",    "where",
                        "select", "order",     "group",       "limit",   "between", "date",
                        "time",   "timestamp", "timestamptz", "interval"});
}

// A quote may have been lost, as where a client did not escape one or the log was cut inside a
// string. The words after the first string could then be the insides of others.
Tokens trusted_part(Tokens tokens) {
  std::size_t at = 0;
  while (at < tokens.size() && !is_misquoted(tokens, at)) ++at;
  if (at == tokens.size()) return tokens;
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

}  // namespace headroom
