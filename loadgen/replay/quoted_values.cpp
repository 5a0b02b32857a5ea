#include "loadgen/replay/quoted_values.h"

#include <vector>

#include "sql/tokens.h"

namespace headroom::loadgen {
namespace {

std::optional<std::string> value_of(const Token& token, db::Parameters parameters) {
  if (token.kind == Token::Kind::number) return std::string(token.text);
  if (token.kind == Token::Kind::string)
    return token.text.starts_with('\'') ? std::optional(token.value()) : std::nullopt;
  const std::size_t number = token.position();
  return number > 0 && number <= parameters.size() ? parameters[number - 1] : std::nullopt;
}

// A value by itself, or with a cast.
std::optional<std::string> plain_value(Tokens item, db::Parameters parameters) {
  const auto is_of_cast = [](const Token& token) { return token.is_name() || token.is(":"); };
  if (item.empty() || !std::ranges::all_of(item.subspan(1), is_of_cast)) return std::nullopt;
  return item.size() == 1 || item[1].is(":") ? value_of(item[0], parameters) : std::nullopt;
}

// Removes "(a, b)" from the front of `rest`.
std::vector<Tokens> take_list(Tokens& rest) {
  std::vector<Tokens> items;
  if (!token_at(rest, 0).is("(")) return items;
  std::size_t start = 1;
  int depth = 0;
  for (std::size_t at = 0; at < rest.size(); ++at) {
    depth += rest[at].is_any({"(", "["}) ? 1 : rest[at].is_any({")", "]"}) ? -1 : 0;
    if (depth > 1 || (depth == 1 && !rest[at].is(","))) continue;
    items.push_back(rest.subspan(start, at - start));
    start = at + 1;
    if (depth == 0) break;
  }
  rest = rest.subspan(start);
  return items;
}

// Removes a name, which may be qualified, from the front of `rest`.
std::string take_table(Tokens& rest) {
  if (token_at(rest, 0).is("only")) rest = rest.subspan(1);
  if (!token_at(rest, 0).is_name()) return "";
  const std::size_t size = token_at(rest, 1).is(".") && rest.size() > 2 ? 3 : 1;
  std::string name(text_of(rest.first(size)));
  rest = rest.subspan(size);
  return name;
}

}  // namespace

std::string key_in(std::string_view sql, db::Parameters parameters) {
  const std::vector<Token> tokens = scan(sql, Dialect::postgres);
  std::string key;
  for (std::size_t at = find_outermost(tokens, {"where"}) + 1; at + 1 < tokens.size(); ++at) {
    if (tokens[at].is("=") && tokens[at - 1].is_name())
      key += value_of(tokens[at + 1], parameters).value_or("");
  }
  return key;
}

std::optional<Insertion> insertion_in(std::string_view sql, db::Parameters parameters) {
  const std::vector<Token> tokens = scan(sql, Dialect::postgres);
  if (!token_at(tokens, 0).is("insert") || !token_at(tokens, 1).is("into")) return std::nullopt;
  Tokens rest = Tokens(tokens).subspan(2);
  Insertion insertion{.table = take_table(rest)};
  if (token_at(rest, 0).is("as") && rest.size() > 1) rest = rest.subspan(2);
  const std::vector<Tokens> columns = take_list(rest);
  if (token_at(rest, 0).is("default")) return insertion;
  if (token_at(rest, 0).is("overriding") && rest.size() > 2) rest = rest.subspan(3);
  if (!token_at(rest, 0).is("values")) return std::nullopt;
  rest = rest.subspan(1);
  const std::vector<Tokens> row = take_list(rest);
  for (std::size_t n = 0; n < row.size(); ++n) {
    if (token_at(row[n], 0).is("default")) continue;
    const std::string column =
        n < columns.size() ? token_at(columns[n], 0).value() : std::to_string(n + 1);
    insertion.values[column] = plain_value(row[n], parameters);
  }
  insertion.has_one_row = !token_at(rest, 0).is(",");
  insertion.may_meet_row = find_outermost(rest, {"conflict"}) < rest.size();
  return insertion;
}

std::string table_emptied_by(std::string_view sql) {
  const std::vector<Token> tokens = scan(sql, Dialect::postgres);
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (!tokens[at].is_any({"delete", "truncate"})) continue;
    Tokens rest = Tokens(tokens).subspan(at + 1);
    if (rest[0].is_any({"from", "table"})) rest = rest.subspan(1);
    return take_table(rest);
  }
  return "";
}

}  // namespace headroom::loadgen
