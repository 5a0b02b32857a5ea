#include "loadgen/replay/rewriting.h"

#include <cmath>

#include <fmt/core.h>

#include "sql/lexer.h"
#include "sql/quote.h"

namespace headroom::loadgen {
namespace {

std::string literal_of(const db::Value& value) {
  return value ? sql_string(*value, Dialect::postgres) : "NULL";
}

std::size_t offset_in(std::string_view sql, const Token& token) {
  return token.kind == Token::Kind::end ? sql.size() : token.text.data() - sql.data();
}

}  // namespace

std::string with_parameters_inlined(std::string_view sql, db::Parameters parameters) {
  std::string text;
  std::size_t copied = 0;
  TokenCursor tokens(sql, Dialect::postgres);
  for (Token token = tokens.next(); token.kind != Token::Kind::end; token = tokens.next()) {
    const std::size_t start = offset_in(sql, token);
    const std::size_t number = token.position();
    if (number == 0 || number > parameters.size()) continue;
    text.append(sql.substr(copied, start - copied))
        .append(" ")
        .append(literal_of(parameters[number - 1]));
    copied = start + token.text.size();
  }
  return text.append(sql.substr(copied));
}

std::optional<std::string> with_timeouts_adjusted(std::string_view sql,
                                                  const Adjustments& adjustments) {
  if (!adjustments.statement_timeout && !adjustments.lock_timeout) return std::nullopt;
  std::string text;
  std::size_t copied = 0;
  TokenCursor tokens(sql, Dialect::postgres);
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
