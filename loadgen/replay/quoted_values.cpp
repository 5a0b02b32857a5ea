#include "loadgen/replay/quoted_values.h"

#include <charconv>
#include <vector>

#include "sql/tokens.h"

namespace headroom::loadgen {
namespace {

// The scripts' own scanner has the same names.
using SqlToken = headroom::Token;
using SqlTokens = headroom::Tokens;

std::optional<std::string> value_of(const SqlToken& token, db::Parameters parameters) {
  if (token.kind == SqlToken::Kind::number) return std::string(token.text);
  if (token.kind == SqlToken::Kind::string)
    return token.text.starts_with('\'') ? std::optional(token.value()) : std::nullopt;
  if (token.kind != SqlToken::Kind::parameter) return std::nullopt;
  std::size_t number = 0;
  std::from_chars(token.text.data() + 1, token.text.data() + token.text.size(), number);
  return number > 0 && number <= parameters.size() ? parameters[number - 1] : std::nullopt;
}

// A value by itself, or with a cast.
std::optional<std::string> plain_value(SqlTokens item, db::Parameters parameters) {
  const auto is_of_cast = [](const SqlToken& token) { return token.is_name() || token.is(":"); };
  if (item.empty() || !std::ranges::all_of(item.subspan(1), is_of_cast)) return std::nullopt;
  return item.size() == 1 || item[1].is(":") ? value_of(item[0], parameters) : std::nullopt;
}

// Removes "(a, b)" from the front of `rest`.
std::vector<SqlTokens> take_list(SqlTokens& rest) {
  std::vector<SqlTokens> items;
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
std::string take_table(SqlTokens& rest) {
  if (token_at(rest, 0).is("only")) rest = rest.subspan(1);
  if (!token_at(rest, 0).is_name()) return "";
  const std::size_t size = token_at(rest, 1).is(".") && rest.size() > 2 ? 3 : 1;
  std::string name(text_of(rest.first(size)));
  rest = rest.subspan(size);
  return name;
}

}  // namespace

std::string key_in(std::string_view sql, db::Parameters parameters) {
  const std::vector<SqlToken> tokens = scan(sql);
  std::string key;
  for (std::size_t at = find_outermost(tokens, {"where"}) + 1; at + 1 < tokens.size(); ++at) {
    if (tokens[at].is("=") && tokens[at - 1].is_name())
      key += value_of(tokens[at + 1], parameters).value_or("");
  }
  return key;
}

std::optional<Insertion> insertion_in(std::string_view sql, db::Parameters parameters) {
  const std::vector<SqlToken> tokens = scan(sql);
  if (!token_at(tokens, 0).is("insert") || !token_at(tokens, 1).is("into")) return std::nullopt;
  SqlTokens rest = SqlTokens(tokens).subspan(2);
  Insertion insertion{.table = take_table(rest)};
  if (token_at(rest, 0).is("as") && rest.size() > 1) rest = rest.subspan(2);
  const std::vector<SqlTokens> columns = take_list(rest);
  if (token_at(rest, 0).is("default")) return insertion;
  if (token_at(rest, 0).is("overriding") && rest.size() > 2) rest = rest.subspan(3);
  if (!token_at(rest, 0).is("values")) return std::nullopt;
  rest = rest.subspan(1);
  const std::vector<SqlTokens> row = take_list(rest);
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
  const std::vector<SqlToken> tokens = scan(sql);
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (!tokens[at].is_any({"delete", "truncate"})) continue;
    SqlTokens rest = SqlTokens(tokens).subspan(at + 1);
    if (rest[0].is_any({"from", "table"})) rest = rest.subspan(1);
    return take_table(rest);
  }
  return "";
}

}  // namespace headroom::loadgen
