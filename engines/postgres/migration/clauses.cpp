#include "engines/postgres/migration/clauses.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "engines/postgres/probes/queries.h"
#include "sql/shapes/identifier.h"

namespace headroom::postgres {

bool skip(Tokens& tokens, std::initializer_list<std::string_view> words) {
  std::size_t at = 0;
  for (const std::string_view word : words) {
    if (!token_at(tokens, at++).is(word)) return false;
  }
  tokens = tokens.subspan(at);
  return true;
}

std::string sql_of(Tokens tokens) { return tokens.empty() ? "" : std::string(text_of(tokens)); }

std::string take(Tokens& tokens, std::size_t count) {
  const Tokens taken = tokens.first(std::min(count, tokens.size()));
  tokens = tokens.subspan(taken.size());
  return sql_of(taken);
}

NamedTable take_table(Tokens& tokens, const Catalog& catalog) {
  const bool is_qualified = token_at(tokens, 1).is(".");
  NamedTable table{.name = token_at(tokens, is_qualified ? 2 : 0).value()};
  for (const std::string& schema :
       is_qualified ? std::vector{tokens[0].value()} : catalog.search_path) {
    const Table* found = catalog.find_table({schema, table.name});
    if (!table.known && found && found->name.name == table.name) table.known = found;
  }
  table.sql = take(tokens, is_qualified ? 3 : 1);
  return table;
}

std::string made_up_name(const std::string& table, Tokens columns, const std::string& suffix) {
  constexpr std::size_t kLongestName = 63;
  std::string stem = table;
  for (const Token& column : columns) {
    if (column.is_name()) stem += "_" + column.value();
  }
  std::size_t length = std::min(stem.size(), kLongestName - suffix.size() - 1);
  while ((stem[length] & 0xC0) == 0x80) --length;  // not within a character
  return identifier(stem.substr(0, length) + "_" + suffix);
}

std::optional<std::string> in_batches(const NamedTable& table, const std::string& alias,
                                      const std::string& statement, const std::string& condition,
                                      const Catalog& catalog) {
  if (!table.known) return std::nullopt;
  const Index* best = nullptr;
  for (const Index* index : catalog.indexes_on(table.known->name)) {
    if (!index->unique || !index->predicate.empty() || index->keys.empty()) continue;
    const Column* first = find_column(*table.known, index->keys[0].column);
    if (first && !first->nullable && (!best || index->keys.size() < best->keys.size()))
      best = index;
  }
  if (!best) return std::nullopt;
  // On a small store, one batch must not be the whole table.
  const int size = static_cast<int>(std::clamp(table.known->before.rows / 4, 1.0, 1000.0));
  return fmt::format(fmt::runtime(trimmed(sql_text("migration_batches"))),
                     fmt::arg("table", table.sql), fmt::arg("alias", alias),
                     fmt::arg("key", identifier(best->keys[0].column)), fmt::arg("size", size),
                     fmt::arg("statement", statement),
                     fmt::arg("condition", condition.empty() ? "" : "(" + condition + ") AND "));
}

}  // namespace headroom::postgres
