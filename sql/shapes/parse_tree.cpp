#include "sql/shapes/parse_tree.h"

#include <algorithm>

#include <nlohmann/json.hpp>
#include <pg_query.h>

#include "sql/quote.h"
#include "sql/tokens.h"

namespace headroom::shapes {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMostBytes = 1'000'000;
constexpr std::size_t kMostDepth = 600;

const Node& nothing() {
  static const Node empty;
  return empty;
}

// A bound on the depth that the text inside one pair of brackets adds to the tree. Chains such as
// 1 + 1 + 1 nest as brackets do, whereas lists, AND and OR stay flat.
struct Level {
  std::size_t chained = 0;
  std::size_t run = 0;
  std::size_t longest_run = 0;
  std::size_t deepest_child = 0;

  std::size_t depth() const { return 1 + chained + longest_run + deepest_child; }

  void count(const Token& token) {
    if (token.is_any({"union", "intersect", "except", "join", "between"})) ++chained;
    run = token.is_any({",", ";", "and", "or", "when", "select", "join"}) ? 0 : run + 1;
    longest_run = std::max(longest_run, run);
  }
};

bool is_too_deep(Tokens tokens) {
  std::vector<Level> open(1);
  for (const Token& token : tokens) {
    if (token.is_any({"(", "[", "case"})) {
      open.emplace_back();
    } else if (token.is_any({")", "]", "end"}) && open.size() > 1) {
      const std::size_t depth = open.back().depth();
      open.pop_back();
      open.back().deepest_child = std::max(open.back().deepest_child, depth);
    } else {
      open.back().count(token);
    }
    if (open.size() + open.back().depth() > kMostDepth) return true;
  }
  return false;
}

// libpg_query 15 writes no value for an integer below 1, so that is read from the text.
std::string integer_below_one(std::string_view sql, std::size_t location) {
  if (location >= sql.size() || sql[location] != '-') return "0";
  const std::string_view rest = sql.substr(location, 64);
  for (const Token& token : scan(rest, Dialect::postgres)) {
    if (token.kind == Token::Kind::number) return "-" + std::string(token.text);
  }
  return "0";
}

std::string literal_of(const Json& constant, std::string_view sql) {
  if (constant.contains("sval")) return in_quotes(constant["sval"].value("sval", ""), '\'');
  if (constant.contains("fval")) return constant["fval"].value("fval", "0");
  if (constant.contains("boolval")) return constant["boolval"].empty() ? "false" : "true";
  if (constant.contains("bsval")) {
    const std::string bits = constant["bsval"].value("bsval", "b");
    return bits.front() + in_quotes(bits.substr(1), '\'');
  }
  if (!constant.contains("ival")) return "NULL";
  if (!constant["ival"].empty()) return constant["ival"]["ival"].dump();
  return integer_below_one(sql, constant.value("location", sql.size()));
}

// A node of a variable type is written {"Kind": {fields}}.
bool is_tagged(const Json& json) {
  if (!json.is_object() || json.size() != 1) return false;
  const char initial = json.begin().key().front();
  return initial >= 'A' && initial <= 'Z';
}

Node node_of(const Json& json, std::string_view sql) {
  Node node;
  if (is_tagged(json)) {
    const std::string& kind = json.begin().key();
    const Json& body = json.front();
    if (kind == "A_Const") {
      node.text = literal_of(body, sql);
    } else {
      const bool wraps_one_value = (kind == "List" || kind == "String") && !body.empty();
      node = node_of(wraps_one_value ? body.front() : body, sql);
    }
    node.kind = kind;
  } else if (json.is_structured()) {
    for (auto child = json.begin(); child != json.end(); ++child) {
      node.children.push_back(node_of(*child, sql));
      if (json.is_object()) node.children.back().field = child.key();
    }
  } else if (json != false) {
    node.text = json.is_string() ? json.get<std::string>() : json.dump();
  }
  return node;
}

}  // namespace

const Node& Node::operator[](std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Node::field);
  return found == children.end() ? nothing() : *found;
}

const Node& Node::front() const { return children.empty() ? nothing() : children.front(); }
const Node& Node::back() const { return children.empty() ? nothing() : children.back(); }

std::optional<Node> parse(std::string_view sql) {
  if (sql.starts_with("\xEF\xBB\xBF")) sql.remove_prefix(3);
  if (sql.size() > kMostBytes || sql.find('\0') != std::string_view::npos) return std::nullopt;
  if (is_too_deep(scan(sql, Dialect::postgres))) return std::nullopt;

  const PgQueryParseResult result = pg_query_parse(std::string(sql).c_str());
  const Json json = result.error ? Json() : Json::parse(result.parse_tree, nullptr, false);
  pg_query_free_parse_result(result);
  if (!json.contains("stmts")) return std::nullopt;

  Node statements;
  for (const Json& entry : json["stmts"]) {
    if (entry.contains("stmt")) statements.children.push_back(node_of(entry["stmt"], sql));
  }
  return statements;
}

}  // namespace headroom::shapes
