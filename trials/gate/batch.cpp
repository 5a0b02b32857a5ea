#include "trials/gate/batch.h"

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "sql/mask.h"
#include "sql/shapes/shape.h"
#include "sql/tokens.h"

namespace headroom::gate {
namespace {

// The numbers in a statement that could bound its rows.
struct Claims {
  std::vector<double> limits;
  std::vector<double> spans;  // of keys: between two numbers, below one, or a list's length
  std::vector<double> numbers;
};

void add_claims(std::string_view sql, Dialect dialect, bool enters_bodies, Claims& claims) {
  const std::vector<Token> tokens = scan(sql, dialect);
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].kind == Token::Kind::string && enters_bodies)
      add_claims(tokens[at].value(), dialect, false, claims);
    if (tokens[at].kind != Token::Kind::number) continue;
    const double number = std::strtod(std::string(tokens[at].text).c_str(), nullptr);
    const std::size_t before = at - (token_at(tokens, at - 1).is_any({"(", "="}) ? 2 : 1);
    if (token_at(tokens, before).is_any({"limit", "first", "next", "top"}))
      claims.limits.push_back(number);
    if (token_at(tokens, before).is_any({"<", "<=", "+"})) claims.spans.push_back(number);
    if (!claims.numbers.empty() && !token_at(tokens, before).is_any({">", ">=", "between"}))
      claims.spans.push_back(number - claims.numbers.back());
    claims.numbers.push_back(number);
  }
  claims.spans.push_back(static_cast<double>(std::ranges::count_if(tokens, &Token::is_literal)));
}

}  // namespace

Batches::Batches(const std::vector<MigrationStep>& steps, const Catalog& catalog,
                 const GateLimits& limits)
    : steps_(steps), catalog_(catalog), most_rows_(limits.locked_rows) {
  for (const MigrationStep& step : steps) {
    classes_.push_back(class_key(step.sql, step.dialect));
    transactions_by_class_[classes_.back()].insert(step.transaction);
  }
}

// With the definitions of what it calls, from the store or from earlier steps.
std::string Batches::with_routines(std::size_t step) const {
  std::string text = steps_[step].sql;
  const std::vector<Token> tokens = scan(steps_[step].sql, steps_[step].dialect);
  if (!token_at(tokens, 0).is("call")) return text;
  const std::string name = token_at(tokens, token_at(tokens, 2).is(".") ? 3 : 1).value();
  for (const Definition& routine : catalog_.functions) {
    if (routine.name.name == name) text += ";\n" + routine.sql;
  }
  for (std::size_t at = 0; at < step; ++at) {
    const std::string sql = lower_case(steps_[at].sql);
    if (sql.starts_with("create") && sql.find(lower_case(name)) != std::string::npos)
      text += ";\n" + sql;
  }
  return text;
}

bool Batches::has_unique_key(const Relation& table, const std::string& column) const {
  return std::ranges::any_of(catalog_.indexes_on(table), [&](const Index* index) {
    return index->unique && !index->keys.empty() && index->keys[0].column == column;
  });
}

bool Batches::is_batch(std::size_t step, const TableWork& work, double rows_in_table) const {
  const double rows =
      work.largest_batch.value_or(work.rows_locked > 0 ? work.rows_locked : work.rows_read);
  const auto within = [&](const std::vector<double>& bounds) {
    constexpr double kEdges = 2;  // a range holds both its ends, and InnoDB locks the next row too
    return std::ranges::any_of(
        bounds, [&](double bound) { return rows <= bound + kEdges && bound <= most_rows_; });
  };
  Claims claims;
  const std::optional<Shape> shape = shapes::shape_of(steps_[step].sql, catalog_);
  const bool is_routine = work.largest_batch || !shape || shape->accesses.empty();
  add_claims(with_routines(step), steps_[step].dialect, is_routine, claims);
  if (work.largest_batch) {
    return within(claims.limits) || (rows < work.rows_locked && within(claims.numbers));
  }
  const bool takes_most = rows >= kMostOfIt * rows_in_table;
  // Where a tool binds the bound, only this shows it.
  const bool is_one_of_many = transactions_by_class_.at(classes_[step]).size() > 1 && !takes_most;
  if (is_routine) return is_one_of_many || (!takes_most && within(claims.numbers));
  return std::ranges::any_of(shape->accesses, [&](const Access& access) {
    const bool takes_keys = std::ranges::any_of(access.filters, [&](const Filter& filter) {
      return (filter.comparison == Comparison::range || filter.comparison == Comparison::any_of) &&
             has_unique_key(access.table, filter.column);
    });
    const bool is_bound = claims.limits.empty() ? is_one_of_many : within(claims.limits);
    return access.table == work.table && ((access.limited && is_bound) ||
                                          (takes_keys && (is_one_of_many || within(claims.spans))));
  });
}

}  // namespace headroom::gate
