#include "sql/shapes/clauses.h"

#include <algorithm>
#include <cstdlib>

namespace headroom::shapes {
namespace {

std::string with_parameters_for_variables(std::string sql, Dialect dialect) {
  for (std::size_t at = 0; at < sql.size();) {
    const Token token = first_token(std::string_view(sql).substr(at), script_syntax_of(dialect));
    const std::size_t length = token.text.size();
    if (token.kind == Token::Kind::variable)
      sql.replace(at, length, "$" + std::string(length - 2, '0') + "1");
    at += length;
  }
  return sql;
}

// The next keyword that starts a clause or ends the statement. A column can have such a name.
std::size_t next_clause(Tokens tokens) {
  for (std::size_t at = 0;; ++at) {
    at += find_outermost(
        tokens.subspan(at),
        {"from", "using", "where", "group", "having", "window", "order", "limit", "offset", "fetch",
         "for", "set", "returning", "conflict", "union", "intersect", "except", ")", ";"});
    if (at == tokens.size()) return at;
    const Token& before = token_at(tokens, at - 1);
    if (tokens[at].is("conflict") && before.is("on")) return at - 1;
    const bool is_join_using = tokens[at].is("using") && token_at(tokens, at + 1).is("(");
    if (!is_join_using && !tokens[at].is("conflict") && !before.is_any({".", "as", "within"}) &&
        !(before.is("distinct") && tokens[at].is("from"))) {
      return at;
    }
  }
}

}  // namespace

Tokens bracket_at(Tokens tokens, std::size_t open) {
  const Tokens rest = tokens.subspan(open);
  return rest.first(std::min(rest.size(), find_outermost(rest.subspan(1), {")", "]"}) + 2));
}

Tokens unbracketed(Tokens tokens) {
  while (tokens.size() > 1 && tokens[0].is("(") && bracket_at(tokens, 0).size() == tokens.size())
    tokens = tokens.subspan(1, tokens.size() - 2);
  return tokens;
}

Tokens through(Tokens first, Tokens last) {
  return last.empty() ? first : Tokens(first.data(), last.data() + last.size());
}

std::vector<Tokens> split_list(Tokens tokens) {
  std::vector<Tokens> items;
  while (!tokens.empty()) {
    items.push_back(tokens.first(find_outermost(tokens, {","})));
    tokens = tokens.subspan(std::min(items.back().size() + 1, tokens.size()));
  }
  return items;
}

std::vector<Tokens> split_conjuncts(Tokens tokens) {
  const Tokens inner = unbracketed(tokens);
  if (inner.empty()) return {};
  std::size_t at = find_outermost(inner, {"and", "between"});
  while (token_at(inner, at).is("between")) {
    at += find_outermost(inner.subspan(at), {"and"}) + 1;
    at += at < inner.size() ? find_outermost(inner.subspan(at), {"and", "between"}) : 0;
  }
  if (at >= inner.size() || inner[0].is_any({"select", "with"}) ||
      find_outermost(inner, {"or"}) < inner.size()) {
    return {tokens};
  }
  std::vector<Tokens> all = split_conjuncts(inner.first(at));
  std::ranges::copy(split_conjuncts(inner.subspan(at + 1)), std::back_inserter(all));
  return all;
}

std::vector<Tokens> split_arms(Tokens condition) {
  const Tokens inner = unbracketed(condition);
  const std::size_t at = find_outermost(inner, {"or"});
  if (at == inner.size() || inner[0].is_any({"select", "with"})) return {condition};
  std::vector<Tokens> arms = split_arms(inner.first(at));
  std::ranges::copy(split_arms(inner.subspan(at + 1)), std::back_inserter(arms));
  return arms;
}

Clauses clauses_in(Tokens tokens) {
  Clauses clauses;
  Tokens rest = tokens;
  while (!rest.empty() && !rest[0].is_any({"on", "union", "intersect", "except", ")", ";"})) {
    const Token& word = rest[0];
    const bool has_two = word.is_any({"group", "order", "delete"});
    rest = rest.subspan(std::min<std::size_t>(rest.size(), has_two ? 2 : 1));
    const Tokens body = rest.first(next_clause(rest));
    rest = rest.subspan(body.size());
    if (&word == tokens.data()) clauses.head = body;
    if (word.is_any({"from", "using"}) && clauses.from.empty()) clauses.from = body;
    if (word.is("where")) clauses.where = body;
    if (word.is("group")) clauses.group = body;
    if (word.is("order")) clauses.order = body;
    if (word.is("limit")) clauses.limit = body;
    if (word.is("offset")) clauses.offset = body;
  }
  clauses.whole = tokens.first(tokens.size() - rest.size());
  return clauses;
}

Written::Written(std::string sql, Dialect dialect)
    : sql_(std::move(sql)),
      plain_(with_parameters_for_variables(sql_, dialect)),
      tokens_(scan(plain_, dialect)) {
  const std::optional<Node> all = syntax_of(dialect).is_parsed ? parse(plain_) : std::nullopt;
  if (all && all->size() == 1) tree_ = all->front();
}

std::vector<const Node*> Written::nodes(std::string_view kind) const {
  std::vector<const Node*> found;
  walk(tree_, [&](const Node& node) {
    // The arms of a UNION have no kind of their own.
    const bool is_arm = (node.field == "larg" || node.field == "rarg") && node["targetList"];
    if (node.kind == kind || (is_arm && kind == "SelectStmt")) found.push_back(&node);
    return true;
  });
  return found;
}

Tokens Written::tokens_from(const Node& node) const {
  const char* place = plain_.data() + std::strtoul(node["location"].text.c_str(), nullptr, 10);
  return {std::ranges::lower_bound(tokens_, place, {},
                                   [](const Token& token) { return token.text.data(); }),
          tokens_.end()};
}

Clauses Written::clauses_of(const Node& statement) const {
  const Node& first =
      statement["relation"] ? statement["relation"] : statement["targetList"].front();
  if (!first) return {};
  std::size_t at = tokens_.size() - tokens_from(first).size();
  while (at > 0 && !tokens_[--at].is_any({"select", "update", "delete"})) {
  }
  return clauses_in(tokens().subspan(at));
}

Node Written::expression(Tokens tokens) {
  return parse("SELECT WHERE " + std::string(text_of(tokens)))
      .value_or(Node())
      .front()["whereClause"];
}

std::size_t Written::start_of(Tokens tokens) const {
  return static_cast<std::size_t>(tokens.front().text.data() - plain_.data());
}

std::string Written::text(Tokens tokens) const {
  return tokens.empty() ? "" : sql_.substr(start_of(tokens), text_of(tokens).size());
}

std::string Written::with(Tokens part, const std::string& text) const {
  return std::string(sql_).replace(start_of(part), text_of(part).size(), text);
}

}  // namespace headroom::shapes
