#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"
#include "base/text.h"

namespace headroom::advisors::rewrites {
namespace {

// The count is the query's only result, and is of rows.
bool only_counts(const Node& select, const Node& call) {
  return select["targetList"].size() == 1 && calls_in(select["targetList"]).size() == 1 &&
         call["funcname"].back().text == "count" && !call["agg_distinct"] && !call["agg_filter"] &&
         !call["over"] && select["fromClause"] && !select["groupClause"] && !select["havingClause"];
}

// Whether the test means that there is some row, or none. Empty where it needs more of the count.
std::optional<bool> asks_for_some(const Node& test) {
  const std::string asked = test["name"].back().text + test["rexpr"].text;
  if (asked == ">0" || asked == "<>0" || asked == ">=1") return true;
  if (asked == "=0" || asked == "<1" || asked == "<=0") return false;
  return std::nullopt;
}

// From a count's operator to the end of the one token that it is compared with.
Tokens comparison_in(const Written& statement, const Node& test) {
  const Tokens rest = statement.tokens_from(test);
  const auto value = std::ranges::find_if(
      rest, [](const Token& token) { return token.kind != Token::Kind::symbol; });
  const bool is_plain = test["rexpr"].kind == "A_Const" || test["rexpr"].kind == "ParamRef";
  return is_plain && value != rest.end() && !(value - 1)->is_any({"(", "-"})
             ? Tokens(rest.begin(), value + 1)
             : Tokens();
}

// Clients pass a negative number or the largest one for "no limit", and LIMIT takes neither.
std::string one_more_than(Tokens value, const Written& statement) {
  const bool is_small = value.front().kind == Token::Kind::number && value.front().text.size() < 9;
  return is_small ? statement.text(value) + " + 1"
                  : fmt::format("GREATEST(LEAST(CAST({} AS numeric), 1e18), 0) + 1",
                                statement.text(value));
}

std::optional<Rewritten> stopping_early(const Written& statement, const Node& select,
                                        const Node& call, const Node& test) {
  const Clauses clauses = statement.clauses_of(select);
  const Tokens comparison = comparison_in(statement, test);
  if (comparison.empty() || clauses.whole.empty()) return std::nullopt;
  const Tokens from_call = statement.tokens_from(call);
  const Tokens counted = shapes::through(from_call.first(1), shapes::bracket_at(from_call, 1));
  const std::string argument = statement.text(shapes::unbracketed(counted.subspan(1)));
  const std::string rows = "SELECT 1 FROM " + statement.text(clauses.from) +
                           where_all({statement.text(clauses.where),
                                      call["agg_star"] ? "" : "(" + argument + ") IS NOT NULL"});
  const std::optional<bool> some = asks_for_some(test);
  const std::string other =
      some ? fmt::format("({}EXISTS ({}))", *some ? "" : "NOT ", rows)
           : fmt::format("(SELECT count(*) FROM ({} LIMIT {}) AS counted) {}", rows,
                         one_more_than(comparison.last(1), statement), statement.text(comparison));
  Rewritten form{.action = some ? "Use EXISTS in place of counting every row."
                                : "Count no more rows than the comparison needs."};
  if (test["lexpr"].kind == "SubLink") {
    form.sql = statement.with(
        shapes::through(statement.tokens_from(test["lexpr"]).first(1), comparison), other);
    return form;
  }
  const auto text_between = [&](const Token* from, const Token* to) {
    return statement.text({from, to});
  };
  form.sql = statement.with(
      shapes::through(clauses.head, shapes::through(clauses.from, clauses.where)),
      std::string(trimmed(text_between(clauses.head.data(), counted.data()) + " " + other + " " +
                          text_between(&comparison.back() + 1, &clauses.head.back() + 1))));
  return form;
}

}  // namespace

std::vector<Rewritten> exists_for_count(const Written& statement, const Catalog& /*catalog*/) {
  std::vector<Rewritten> forms;
  for (const Node* select : statement.nodes("SelectStmt")) {
    const std::vector<const Node*> calls = calls_in((*select)["targetList"]);
    if (calls.empty() || !only_counts(*select, *calls.front())) continue;
    const Node& result = (*select)["targetList"].front()["val"];
    const bool is_bare = (result.kind == "TypeCast" ? &result["arg"] : &result) == calls.front();
    for (const Node* test : statement.nodes("A_Expr")) {
      const Node& left = (*test)["lexpr"];
      const bool compares =
          (*test)["kind"].text == "AEXPR_OP" &&
          (*test)["name"].back().text.find_first_not_of("<=>") == std::string::npos;
      const bool is_of_count = &left == calls.front() || (is_bare && &left["subselect"] == select);
      if (!compares || !is_of_count) continue;
      if (auto form = stopping_early(statement, *select, *calls.front(), *test))
        forms.push_back(*form);
    }
    if (is_bare && select == &statement.tree() && (*select)["whereClause"])
      forms.push_back({.action = "If the caller asks only whether there is a row, use EXISTS in "
                                 "place of the count."});
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
