#include "loadgen/replay/rewriting.h"

#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include "loadgen/script/tokens.h"

namespace headroom::loadgen {
namespace {

std::string literal_of(const db::Value& value) {
  if (!value) return "NULL";
  std::string literal = "E'";
  for (const char letter : *value) literal.append(letter == '\'' || letter == '\\' ? 2 : 1, letter);
  return literal + "'";
}

std::size_t offset_in(std::string_view sql, const Token& token) {
  return token.kind == Token::Kind::end ? sql.size() : token.text.data() - sql.data();
}

}  // namespace

std::string with_parameters_inlined(std::string_view sql, db::Parameters parameters) {
  std::string text;
  std::size_t copied = 0;
  Tokens tokens(sql);
  for (Token token = tokens.next(); token.kind != Token::Kind::end; token = tokens.next()) {
    if (!token.text.starts_with('$')) continue;
    const std::size_t start = offset_in(sql, token);
    std::size_t number = 0;
    const char* end = std::from_chars(sql.data() + start + 1, sql.data() + sql.size(), number).ptr;
    if (number == 0 || number > parameters.size()) continue;
    text.append(sql.substr(copied, start - copied))
        .append(" ")
        .append(literal_of(parameters[number - 1]));
    copied = end - sql.data();
  }
  return text.append(sql.substr(copied));
}

std::optional<std::string> with_timeouts_adjusted(std::string_view sql,
                                                  const Adjustments& adjustments) {
  if (!adjustments.statement_timeout && !adjustments.lock_timeout) return std::nullopt;
  std::string text;
  std::size_t copied = 0;
  Tokens tokens(sql);
  do {
    if (!tokens.skip("set")) continue;
    if (!tokens.skip("local")) tokens.skip("session");
    const Token name = tokens.peek();
    const auto limit = name.is("statement_timeout") ? adjustments.statement_timeout
                       : name.is("lock_timeout")    ? adjustments.lock_timeout
                                                    : std::nullopt;
    if (!limit) continue;
    while (tokens.peek().kind != Token::Kind::end && !tokens.peek().is(";")) tokens.next();
    text += fmt::format("{}{} = {:.0f}", sql.substr(copied, offset_in(sql, name) - copied),
                        name.text, std::ceil(to_ms(*limit)));
    copied = offset_in(sql, tokens.peek());
  } while (tokens.skip_to({";"}));
  return copied == 0 ? std::nullopt : std::optional(text.append(sql.substr(copied)));
}

}  // namespace headroom::loadgen
