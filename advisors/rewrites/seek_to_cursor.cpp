#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"
#include "base/text.h"

// `a > x OR (a = x AND b > y)` gives an index no place to start, so each page reads all before it.
namespace headroom::advisors::rewrites {
namespace {

// The arm's test of the column that `bound` is of, on the same side. Its sign is empty if it has
// none.
Compared bound_in(Tokens arm, const Compared& bound) {
  for (const Tokens conjunct : shapes::split_conjuncts(arm)) {
    Compared test = compared_in(conjunct);
    if (!test.sign.empty() && test.sign != "<>" && text_of(test.left) == text_of(bound.left) &&
        (test.sign == "=" || test.sign.front() == bound.sign.front())) {
      return test;
    }
  }
  return {};
}

// What every arm implies. Empty where there is no such bound.
std::string common_bound(const std::vector<Tokens>& arms, const Compared& bound,
                         const Written& statement) {
  std::vector<std::string> values;
  for (const Tokens arm : arms) {
    const Compared own = bound_in(arm, bound);
    if (own.sign.empty()) return "";
    const std::string value = statement.text(own.right);
    if (std::ranges::count(values, value) == 0) values.push_back(value);
  }
  const char side = bound.sign.front();
  return fmt::format("{} {}= {}({})", statement.text(bound.left), side,
                     values.size() == 1 ? ""
                     : side == '>'      ? "LEAST"
                                        : "GREATEST",
                     joined(values));
}

// Empty unless `tie` is `a = x AND b > y`, and the bound `a > x`.
std::string as_rows(const Compared& bound, Tokens tie, const Written& statement) {
  const std::vector<Tokens> tests = shapes::split_conjuncts(tie);
  if (tests.size() != 2 || bound.sign.size() != 1) return "";
  const Compared same = compared_in(tests[0]);
  const Compared next = compared_in(tests[1]);
  if (same.sign != "=" || text_of(same.left) != text_of(bound.left) ||
      statement.text(same.right) != statement.text(bound.right) ||
      !next.sign.starts_with(bound.sign) || next.sign == "<>") {
    return "";
  }
  return fmt::format("({}, {}) {} ({}, {})", statement.text(bound.left), statement.text(next.left),
                     next.sign, statement.text(bound.right), statement.text(next.right));
}

}  // namespace

std::vector<Rewritten> seek_to_cursor(const Written& statement, const Catalog& /*catalog*/) {
  std::vector<Rewritten> forms;
  for (const Node* select : statement.nodes("SelectStmt")) {
    for (const Tokens conjunct : shapes::split_conjuncts(statement.clauses_of(*select).where)) {
      const std::vector<Tokens> arms = shapes::split_arms(conjunct);
      for (std::size_t at = 0; at < arms.size() && arms.size() > 1; ++at) {
        const Compared bound = compared_in(arms[at]);
        if (bound.sign.empty() || bound.sign == "=" || bound.sign == "<>") continue;
        if (const std::string rows =
                arms.size() == 2 ? as_rows(bound, arms[1 - at], statement) : "";
            !rows.empty()) {
          forms.push_back(
              {statement.with(conjunct, rows),
               "Compare the page's cursor as one row, so that an index can seek to it."});
        } else if (const std::string common = common_bound(arms, bound, statement);
                   !common.empty()) {
          forms.push_back(
              {statement.with(conjunct,
                              fmt::format("({}) AND {}", statement.text(conjunct), common)),
               "Repeat the bound that every arm of the OR has, so that an index can seek to it."});
        }
      }
    }
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
