#include "sql/shapes/conditions.h"

#include <algorithm>

#include "sql/shapes/expression.h"

namespace headroom::shapes {
namespace {

using Conditions = std::vector<Condition>;

void append(Conditions& all, const Conditions& more) {
  all.insert(all.end(), more.begin(), more.end());
}

Condition condition(const Term& term, Comparison comparison,
                    std::vector<std::string> constants = {}) {
  return {term.reference,
          {term.reference.column.name, comparison, std::move(constants), term.expression}};
}

Condition holds(const Term& term, const std::string& test) {
  return condition({term.reference, test}, Comparison::equal, {"true"});
}

std::vector<std::string> constant_of(const Node& value) {
  const std::optional<std::string> literal = literal_of(value);
  return literal ? std::vector{*literal} : std::vector<std::string>{};
}

std::string mirrored(std::string sign) {
  if (sign.starts_with('<') && sign != "<>") return sign.replace(0, 1, ">");
  return sign.starts_with('>') ? sign.replace(0, 1, "<") : sign;
}

bool may_be_state(const std::string& type) {
  return type.empty() || type.starts_with("enum ") || type == "smallint" || type == "integer";
}

// `term sign value`, where the value is fixed while the table is read.
Conditions compared(const Term& term, const Node& subject, const std::string& sign,
                    const Node& value) {
  const std::vector<std::string> constant = constant_of(value);
  if (sign == "=") return {condition(term, Comparison::equal, constant)};
  if (sign == "<>") return {condition(term, Comparison::not_equal, constant)};
  if (sign != "<" && sign != "<=" && sign != ">" && sign != ">=") return {};
  Conditions found{condition(term, Comparison::range)};
  if (!constant.empty() && term.expression.empty() && may_be_state(term.reference.column.type)) {
    const std::string column = expression_sql(without_text_casts(subject)).value_or("");
    found.push_back(holds(term, column + " " + sign + " " + constant.front()));
  }
  return found;
}

Conditions comparison(const Node& left, const std::string& sign, const Node& right,
                      const Scope& scope);

// (a, b) = (1, 2) tests each column. (a, b) > (1, 2) bounds only the first.
Conditions row_comparison(const Node& left, const std::string& sign, const Node& right,
                          const Scope& scope) {
  Conditions found;
  if (sign == "<>" || left.size() != right.size() || left.size() == 0) return found;
  if (sign != "=") {
    const std::optional<Term> first = term_of(left.front(), scope);
    if (first) found.push_back(condition(*first, Comparison::range));
    return found;
  }
  for (std::size_t i = 0; i < left.size(); ++i) {
    append(found, comparison(left.children[i], sign, right.children[i], scope));
  }
  return found;
}

Conditions comparison(const Node& left, const std::string& sign, const Node& right,
                      const Scope& scope) {
  if (left.kind == "RowExpr" && right.kind == "RowExpr") {
    return row_comparison(left["args"], sign, right["args"], scope);
  }
  Conditions found;
  const auto read_side = [&](const Node& subject, const std::string& facing, const Node& value) {
    const std::optional<Term> term = term_of(subject, scope);
    if (!term) return;
    const std::vector<Reference> others = columns_in(value, scope);
    if (others.empty()) return append(found, compared(*term, subject, facing, value));
    if (facing != "=" || others.front().is_same_source(term->reference)) return;
    Condition joined = join_of(term->reference, others.front()).front();
    joined.filter.expression = term->expression;
    if (value.kind != "ColumnRef" || !term->expression.empty()) joined.partner.reset();
    found.push_back(std::move(joined));
  };
  read_side(left, sign, right);
  read_side(right, mirrored(sign), left);
  return found;
}

bool is_prefix_pattern(const Node& pattern) {
  if (pattern.kind == "A_Expr") return is_prefix_pattern(pattern["lexpr"]);
  const std::optional<std::string> literal = literal_of(pattern);
  return !literal || !(literal->starts_with("'%") || literal->starts_with("'_"));
}

std::optional<Comparison> search_by(const std::string& sign) {
  const auto is_any = [&](std::initializer_list<std::string_view> signs) {
    return std::ranges::count(signs, sign) > 0;
  };
  if (is_any({"@>", "@?"})) return Comparison::contains;
  if (is_any({"<@", "&&", "?", "?|", "?&", "@@"})) return Comparison::overlaps;
  if (is_any({"~~", "~~*", "~", "~*"})) return Comparison::substring;
  return std::nullopt;
}

Conditions operation(const Node& node, const Scope& scope) {
  const std::string& kind = node["kind"].text;
  const std::string& sign = node["name"].back().text;
  const Node& value = node["rexpr"];
  const std::optional<Comparison> search = search_by(sign);
  if (kind == "AEXPR_OP" && !search) return comparison(node["lexpr"], sign, value, scope);
  if (const std::optional<Term> right = search ? term_of(value, scope) : std::nullopt) {
    if (search == Comparison::substring || !columns_in(node["lexpr"], scope).empty()) return {};
    return {condition(*right, sign == "<@" ? Comparison::contains : Comparison::overlaps)};
  }

  const std::optional<Term> term = term_of(node["lexpr"], scope);
  if (!term || !columns_in(value, scope).empty()) return {};
  if (kind == "AEXPR_BETWEEN") return {condition(*term, Comparison::range)};
  if (sign == "~~" && is_prefix_pattern(value)) {
    // A pattern that we cannot see may start with a wildcard.
    if (!literal_of(value) && value.kind != "A_Expr")
      return {condition(*term, Comparison::prefix), condition(*term, Comparison::substring)};
    return {condition(*term, Comparison::prefix)};
  }
  if (search) return {condition(*term, *search)};
  if (sign == "=" && kind == "AEXPR_IN" && value.size() == 1) {
    return {condition(*term, Comparison::equal, literals_of(value))};
  }
  if (sign == "=" && (kind == "AEXPR_IN" || kind == "AEXPR_OP_ANY")) {
    return {condition(*term, Comparison::any_of, literals_of(value))};
  }
  if (sign == "<>" && (kind == "AEXPR_IN" || kind == "AEXPR_OP_ALL")) {
    return {condition(*term, Comparison::not_equal, literals_of(value))};
  }
  return {};
}

bool lists_values(const Condition& tested) {
  return tested.filter.comparison == Comparison::equal ||
         tested.filter.comparison == Comparison::any_of;
}

// Widens `so_far` to take in one more branch of an OR. False where the branch does not limit it.
bool widen(Condition& so_far, const Conditions& branch) {
  Filter& filter = so_far.filter;
  const auto match = std::ranges::find_if(branch, [&](const Condition& other) {
    return other.reference.is_same_column(so_far.reference) &&
           other.filter.expression == filter.expression &&
           (other.filter == filter || (lists_values(other) && lists_values(so_far)));
  });
  if (match == branch.end()) return false;
  if (!lists_values(so_far)) return true;
  if (match->filter.constants.empty()) filter.constants.clear();
  for (const std::string& constant : match->filter.constants) {
    if (!filter.constants.empty() && std::ranges::count(filter.constants, constant) == 0) {
      filter.constants.push_back(constant);
    }
  }
  filter.comparison = filter.constants.size() == 1 ? Comparison::equal : Comparison::any_of;
  return true;
}

// What every branch of an OR demands.
Conditions common_to(const Node& branches, const Scope& scope) {
  Conditions common = conditions_of(branches.front(), scope);
  for (std::size_t i = 1; i < branches.size() && !common.empty(); ++i) {
    const Conditions branch = conditions_of(branches.children[i], scope);
    Conditions kept;
    for (Condition& candidate : common) {
      if (widen(candidate, branch)) kept.push_back(std::move(candidate));
    }
    common = std::move(kept);
  }
  return common;
}

Conditions test_of_one_value(const Node& node, const Scope& scope) {
  const bool negated = node["boolop"].text == "NOT_EXPR";
  const bool is_test = node.kind == "NullTest" || node.kind == "BooleanTest";
  const Node& operand = is_test ? node["arg"] : node;
  const Node& subject = negated ? node["args"].front() : operand;
  const std::optional<Term> term = term_of(subject, scope);
  if (!term) return {};
  if (node.kind == "NullTest") {
    const bool is_null = node["nulltesttype"].text == "IS_NULL";
    return {condition(*term, is_null ? Comparison::is_null : Comparison::is_not_null)};
  }
  if (subject.kind != "ColumnRef" || is_test) return {};
  return {condition(*term, Comparison::equal, {negated ? "false" : "true"})};
}

Conditions servable(const Node& node, const Scope& scope) {
  if (node.kind == "A_Expr") return operation(node, scope);
  if (node["boolop"].text == "OR_EXPR") return common_to(node["args"], scope);
  return test_of_one_value(node, scope);
}

std::vector<const Node*> parts_of(const Node& clause, std::string_view joined_by) {
  if (clause["boolop"].text != joined_by) return {&clause};
  std::vector<const Node*> all;
  for (const Node& part : clause["args"]) {
    const std::vector<const Node*> more = parts_of(part, joined_by);
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

// An expression is written with the names that the query used, so those must be the table's own.
bool are_of_one_table(const std::vector<Reference>& columns) {
  const auto is_stored_beside_first = [&](const Reference& one) {
    return one.is_same_source(columns.front()) &&
           std::ranges::equal(one.column.origins, columns.front().column.origins, {},
                              &Origin::access, &Origin::access) &&
           std::ranges::all_of(one.column.origins, [&](const Origin& origin) {
             return origin.column == one.column.name;
           });
  };
  return columns.size() == 1 ||
         (!columns.empty() && std::ranges::all_of(columns, is_stored_beside_first));
}

}  // namespace

std::optional<Term> term_of(const Node& expression, const Scope& scope) {
  const std::vector<Reference> columns = columns_in(expression, scope);
  if (!are_of_one_table(columns)) return std::nullopt;
  std::vector<std::string> not_text;
  for (const Reference& one : columns) {
    const std::string& type = one.column.type;
    if (!type.empty() && type != "text" && type != "character varying")
      not_text.push_back(one.column.name);
  }
  if ((not_text.empty() ? without_text_casts(expression) : expression).kind == "ColumnRef") {
    return Term{columns.front(), ""};
  }
  bool has_variable = false;
  walk(expression, [&](const Node& node) {
    if (node.kind != "ColumnRef") return true;
    const std::optional<Reference> column = resolve(node, scope);
    has_variable = has_variable || !column || column->scope != &scope;
    return false;
  });
  const std::optional<std::string> sql = expression_sql(expression, not_text);
  if (has_variable || !sql) return std::nullopt;
  return Term{columns.front(), *sql};
}

std::vector<const Node*> conjuncts_of(const Node& clause) { return parts_of(clause, "AND_EXPR"); }

std::vector<Condition> conditions_of(const Node& clause, const Scope& scope) {
  Conditions all;
  for (const Node* conjunct : conjuncts_of(clause)) {
    Conditions found = servable(*conjunct, scope);
    if (const std::optional<Term> test = found.empty() ? term_of(*conjunct, scope) : std::nullopt) {
      all.push_back(holds(*test, test->expression));
      continue;
    }
    for (const Reference& column : columns_in(*conjunct, scope)) {
      const auto tests_it = [&](const Condition& c) { return c.reference.is_same_column(column); };
      if (std::ranges::none_of(found, tests_it)) {
        found.push_back(condition({column, ""}, Comparison::other));
      }
    }
    append(all, found);
  }
  return all;
}

std::vector<std::vector<Conditions>> choices_of(const Node& clause, const Scope& scope) {
  constexpr std::size_t kMostArms = 8;
  const std::vector<const Node*> arms = parts_of(clause, "OR_EXPR");
  std::vector<std::vector<Conditions>> choices;
  if (arms.size() < 2 || arms.size() > kMostArms) return choices;
  for (std::size_t source = 0; source < scope.sources.size(); ++source) {
    std::vector<Conditions> choice;
    for (const Node* arm : arms) {
      Conditions own = conditions_of(*arm, scope);
      std::erase_if(own, [&](const Condition& one) {
        return one.reference.source != source || one.filter.comparison == Comparison::other;
      });
      if (!own.empty()) choice.push_back(std::move(own));
    }
    if (choice.size() == arms.size()) choices.push_back(std::move(choice));
  }
  return choices;
}

std::vector<Condition> join_of(const Reference& left, const Reference& right) {
  const auto side = [](const Reference& own, const Reference& partner) {
    // What no table lies behind, such as unnest() or a query with a LIMIT, is a list of values.
    const bool is_list = partner.column.origins.empty();
    return Condition{
        own, {own.column.name, is_list ? Comparison::any_of : Comparison::join}, partner};
  };
  return {side(left, right), side(right, left)};
}

}  // namespace headroom::shapes
