#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"

// No index can hold the day of a timestamptz, or that plus an interval: both depend on the zone.
namespace headroom::advisors::rewrites {
namespace {

constexpr const char* kOfZones =
    "Days and months are added in the session's time zone, so rows at the very edge can differ "
    "where the clocks change or a month ends.";

// `at + span < x`
std::string without_sum(const Compared& test, const Written& statement) {
  const Node sum = Written::expression(test.left);
  const std::string& sign = sum["name"].back().text;
  const std::size_t at = find_outermost(test.left, {"+", "-"});
  bool is_fixed = true;
  walk(sum["rexpr"], [&](const Node& node) { return is_fixed &= node.kind != "ColumnRef"; });
  if ((sign != "+" && sign != "-") || sum["lexpr"].kind != "ColumnRef" || !is_fixed) return "";
  return fmt::format("{} {} ({}) {} ({})", statement.text(test.left.first(at)), test.sign,
                     statement.text(test.right), sign == "+" ? "-" : "+",
                     statement.text(test.left.subspan(at + 1)));
}

// `at::date = x`
std::string without_day(const Compared& test, const Written& statement) {
  const Node day = Written::expression(test.left);
  const bool is_cast = day["typeName"]["names"].back().text == "date";
  const bool is_call = day["funcname"].back().text == "date" && day["args"].size() == 1;
  const Node& column = is_cast ? day["arg"] : day["args"].front();
  if ((!is_cast && !is_call) || column.kind != "ColumnRef" || test.sign == "<>") return "";
  const auto bound = [&](std::string_view sign, bool is_next_day) {
    return fmt::format("{} {} CAST({} AS date){}", sql_of_column(column), sign,
                       statement.text(test.right), is_next_day ? " + 1" : "");
  };
  if (test.sign == "=") return bound(">=", false) + " AND " + bound("<", true);
  return bound(test.sign.front() == '>' ? ">=" : "<", test.sign == ">" || test.sign == "<=");
}

}  // namespace

std::vector<Rewritten> bare_column(const Written& statement, const Catalog& /*catalog*/) {
  std::vector<Rewritten> forms;
  for (const Node* query : queries_in(statement)) {
    for (const Tokens conjunct : shapes::split_conjuncts(statement.clauses_of(*query).where)) {
      const Compared test = compared_in(conjunct);
      if (test.sign.empty()) continue;
      if (const std::string moved = without_sum(test, statement); !moved.empty())
        forms.push_back(
            {statement.with(conjunct, moved),
             "Do the arithmetic on the value, so that an index on the column can be used.",
             kOfZones});
      if (const std::string range = without_day(test, statement); !range.empty()) {
        forms.push_back({statement.with(conjunct, range),
                         "Compare the column with the start and end of the day, so that an index "
                         "on it can be used.",
                         "It differs if the value has a time of day."});
      }
    }
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
