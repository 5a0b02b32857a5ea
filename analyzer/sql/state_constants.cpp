#include <algorithm>
#include <cctype>

#include "analyzer/sql/shape.h"
#include "sql/tokens.h"

namespace headroom::analyzer {
namespace {

constexpr double kMostStates = 20;
// In a table of five people, a column of names has few values too.
constexpr double kLeastRowsForEachState = 10;
constexpr std::size_t kLongestWord = 40;

// 'ready' or 'in progress', but no address, path or sentence.
bool is_word(const std::string& literal) {
  const auto fits = [](unsigned char c) {
    return c >= 0x80 || std::isalnum(c) != 0 || c == '_' || c == '-' || c == ' ' || c == '\'';
  };
  return literal.size() <= kLongestWord && std::ranges::all_of(literal, fits);
}

bool holds_states(const Table* table, const std::string& name) {
  const Column* column = table ? find_column(*table, name) : nullptr;
  if (!column) return false;
  if (column->type == "boolean" || column->type.starts_with("enum ")) return true;
  const double rows = std::max(table->before.rows, table->after.rows);
  return column->distinct_values && *column->distinct_values <= kMostStates &&
         rows >= kLeastRowsForEachState * *column->distinct_values;
}

bool says_nothing(std::string_view literal) {
  return literal == "true" || literal == "false" || literal == "0" || literal == "''";
}

// A literal may be a JSON key, a function's first argument such as date_trunc's, or a state.
bool is_safe(const std::string& expression, bool of_states) {
  const std::vector<Token> tokens = scan(expression);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!tokens[i].is_literal() || says_nothing(tokens[i].text)) continue;
    const Token& before = token_at(tokens, i - 1);
    const bool is_key = before.is(">") && token_at(tokens, i - 2).is_any({"-", ">"});
    const bool is_unit = before.is("(") && token_at(tokens, i - 2)
                                               .is_any({"date_trunc", "date_part", "extract",
                                                        "timezone", "to_tsvector"});
    if (!is_word(std::string(tokens[i].text)) || !(of_states || is_key || is_unit)) {
      return false;
    }
  }
  return true;
}

void clean(Filter& filter, bool of_states) {
  if (!is_safe(filter.expression, of_states)) filter = {filter.column, Comparison::other};
  const bool are_states = of_states && filter.expression.empty();
  const auto may_stay = [&](const std::string& literal) {
    return says_nothing(literal) || (are_states && is_word(literal));
  };
  if (!std::ranges::all_of(filter.constants, may_stay)) filter.constants.clear();
}

}  // namespace

void keep_state_constants(Shape& shape, const Catalog& catalog) {
  for (Access& access : shape.accesses) {
    const Table* table = catalog.find_table(access.table);
    for (Filter& filter : access.filters) clean(filter, holds_states(table, filter.column));
    const auto unsafe = std::ranges::find_if(
        access.order, [](const Key& key) { return !is_safe(key.expression, false); });
    access.order.erase(unsafe, access.order.end());
  }
}

}  // namespace headroom::analyzer
