#include "sql/shapes/dialects/translate.h"

#include <algorithm>

#include <fmt/core.h>

namespace headroom::shapes {
namespace {

constexpr int kMostDepthToTranslate = 100;
constexpr std::size_t kMostBytesToTranslate = 1'000'000;

using Spellings = std::initializer_list<std::string_view>;

Tokens without_first(Tokens tokens, std::size_t count) {
  return tokens.subspan(std::min(count, tokens.size()));
}

// Takes the tokens before the first of `ends` off the front of `rest`.
Tokens take_until(Tokens& rest, Spellings ends) {
  const Tokens taken = rest.first(find_outermost(rest, ends));
  rest = rest.subspan(taken.size());
  return taken;
}

bool skip(Tokens& rest, Spellings words) {
  const bool is_next = token_at(rest, 0).is_any(words);
  rest = without_first(rest, is_next ? 1 : 0);
  return is_next;
}

std::string query(Tokens given);

// The tokens as they are, but for the queries in their parentheses.
std::string copied(Tokens tokens) {
  std::string text;
  while (!tokens.empty()) {
    text.append(tokens[0].spaced ? " " : "").append(tokens[0].text);
    const bool opens = tokens[0].is("(");
    tokens = without_first(tokens, 1);
    if (opens) text += query(take_until(tokens, {")"}));
  }
  return text + ' ';
}

// How `from` mentions a name: as a table, as the alias of one, or not at all.
enum class Mention { none, table, alias };

Mention mention_of(const Token& name, Tokens from) {
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (from[i].text != name.text || token_at(from, i + 1).is(".")) continue;
    return i == 0 || from[i - 1].is_any({",", "join"}) ? Mention::table : Mention::alias;
  }
  return Mention::none;
}

std::string update_as_select(Tokens rest) {
  const Tokens target = take_until(rest, {"set"});
  skip(rest, {"set"});
  Tokens assignments = take_until(rest, {"from", "where", "order", "limit", "returning"});
  const Tokens from =
      skip(rest, {"from"}) ? take_until(rest, {"where", "order", "limit", "returning"}) : Tokens();
  const Mention mention = target.size() == 1 ? mention_of(target[0], from) : Mention::none;

  std::string columns;
  std::string values;
  while (!assignments.empty()) {
    const Tokens column = take_until(assignments, {"=", "+", "-"});
    while (skip(assignments, {"=", "+", "-"})) {
    }
    const Tokens value = take_until(assignments, {","});
    skip(assignments, {","});
    if (!columns.empty()) columns += ',';
    if (mention == Mention::alias && column.size() == 1) columns += copied(target) + '.';
    columns += copied(column);
    if (!token_at(value, 0).is("default")) values += ',' + copied(value);
  }
  std::string tables = mention == Mention::none ? copied(target) : "";
  if (!tables.empty() && !from.empty()) tables += ',';
  return fmt::format("select {}({}){} from {}{}{}", kUpdateMark, columns, values, tables,
                     copied(from), copied(take_until(rest, {"returning"})));
}

std::string delete_as_select(Tokens rest) {
  skip(rest, {"from"});
  const Spellings clauses = {"from", "using", "where", "order", "limit", "returning"};
  Tokens joined = rest;
  const Tokens target = take_until(joined, clauses);
  const bool names_target = !target.empty() && skip(joined, {"from", "using"});
  if (names_target) rest = joined;
  return fmt::format("select {}({}) from {}", kDeleteMark,
                     names_target ? std::string(target[0].text) + ".*" : "",
                     copied(take_until(rest, {"returning"})));
}

std::string insert(Tokens rest) {
  skip(rest, {"into"});
  const std::string table = copied(take_until(rest, {"set", "value", "values", "select", "with"}));
  if (skip(rest, {"set"})) return "insert into " + table + "default values";
  return "insert into " + table + (skip(rest, {"value"}) ? "values" + copied(rest) : query(rest));
}

std::string select(Tokens rest) {
  const std::string items = copied(take_until(rest, {"into"}));
  take_until(rest, {"from", "for", "where"});
  return "select " + items + copied(rest);
}

// T-SQL puts a query's limit and locks inside it, and PostgreSQL behind it. Returns the latter.
std::string move_to_the_end(std::vector<Token>& tokens) {
  std::string limit;
  const std::size_t top = find_outermost(tokens, {"top"});
  if (top < tokens.size() &&
      token_at(tokens, top - 1).is_any({"select", "distinct", "update", "delete"})) {
    Tokens rest = without_first(tokens, top + 1);
    const std::size_t length = skip(rest, {"("}) ? take_until(rest, {")"}).size() + 3 : 2;
    const auto first = tokens.begin() + static_cast<std::ptrdiff_t>(top);
    tokens.erase(first, first + std::min<std::ptrdiff_t>(length, tokens.end() - first));
    limit = " limit $1";
  }
  bool locks = false;
  for (std::size_t at = 0; (at = find_outermost(tokens, {kLockMark})) < tokens.size();
       locks = true) {
    tokens.erase(tokens.begin() + static_cast<std::ptrdiff_t>(at));
  }
  const bool inserts =
      find_outermost(tokens, {"insert", "merge"}) < find_outermost(tokens, {"select"});
  return limit + (locks && !inserts ? " for update" : "");
}

std::string query(Tokens given) {
  if (!token_at(given, 0).is_any(
          {"select", "with", "insert", "replace", "update", "delete", "merge"}) ||
      (token_at(given, 0).is_any({"replace", "insert"}) && token_at(given, 1).is("("))) {
    return copied(given);
  }
  std::vector<Token> tokens(given.begin(), given.end());
  const std::string ending = move_to_the_end(tokens);
  Tokens rest = tokens;
  std::string text =
      copied(take_until(rest, {"select", "insert", "replace", "update", "delete", "merge"}));
  if (skip(rest, {"select"})) {
    text += select(rest);
  } else if (skip(rest, {"update"})) {
    text += update_as_select(rest);
  } else if (skip(rest, {"delete"})) {
    text += delete_as_select(rest);
  } else if (skip(rest, {"merge"})) {
    skip(rest, {"into"});
    text += "merge into " + copied(rest);
  } else if (skip(rest, {"insert", "replace"})) {
    text += insert(rest);
  }
  return text + ending;
}

// One statement of a batch, without the IF, BEGIN and END around it. Empty for any but a query, a
// write or a call.
std::string statement(Tokens rest, Dialect dialect, const KnownNames& names) {
  if (token_at(rest, 0).is_any({"create", "alter", "drop", "grant", "revoke", "show", "explain",
                                "analyze", "pragma", "lock"})) {
    return "";
  }
  if (!token_at(rest, 0).is("(")) {
    take_until(rest, {"select", "with", "insert", "replace", "update", "delete", "merge", "call",
                      "exec", "execute"});
  }
  if (skip(rest, {"call", "exec", "execute"})) {
    while (token_at(rest, 1).is(".")) rest = without_first(rest, 2);
    return token_at(rest, 0).is_name() ? "call " + respelled(rest.first(1), dialect, {}) + "()"
                                       : "";
  }
  const std::string words = respelled(rest, dialect, names);
  return query(scan(words, Dialect::postgres));
}

bool is_too_deep_to_translate(Tokens tokens) {
  int depth = 0;
  return std::ranges::any_of(tokens, [&](const Token& token) {
    depth += token.is("(") ? 1 : token.is(")") && depth > 0 ? -1 : 0;
    return depth > kMostDepthToTranslate;
  });
}

}  // namespace

std::optional<std::string> translated(std::string_view sql, Dialect dialect,
                                      const KnownNames& names) {
  if (sql.size() > kMostBytesToTranslate) return std::nullopt;
  const std::vector<Token> tokens = scan(sql, dialect);
  if (is_too_deep_to_translate(tokens)) return std::nullopt;
  std::string text;
  for (Tokens rest = tokens; !rest.empty(); skip(rest, {";"})) {
    text += statement(take_until(rest, {";"}), dialect, names) + ';';
  }
  return text;
}

}  // namespace headroom::shapes
