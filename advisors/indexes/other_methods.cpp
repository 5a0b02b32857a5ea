#include "advisors/indexes/other_methods.h"

#include <cmath>

#include "advisors/indexes/facts.h"
#include "model/traits.h"

namespace headroom::advisors::indexes {
namespace {

std::vector<CreateIndex> methods_for(const Filter& search, const Table& table) {
  const CreateIndex gin{.table = table.name, .keys = {key_of(search)}, .method = "gin"};
  const auto like_gin = [&](std::string CreateIndex::*part, const char* value) {
    CreateIndex index = gin;
    index.*part = value;
    return index;
  };
  if (search.comparison == Comparison::substring) {
    CreateIndex trigrams = like_gin(&CreateIndex::operator_class, "gin_trgm_ops");
    trigrams.extension = "pg_trgm";
    return {trigrams};
  }
  const Column* column = find_column(table, search.column);
  const std::string type = column ? column->type : "";
  if (type.ends_with("range") || search.expression.find("range(") != std::string::npos)
    return {like_gin(&CreateIndex::method, "gist")};
  // It holds one entry for each value, and none for each key.
  if (type.starts_with("json") && search.comparison == Comparison::contains)
    return {like_gin(&CreateIndex::operator_class, "jsonb_path_ops"), gin};
  return {gin};
}

}  // namespace

std::vector<CreateIndex> search_indexes(const Need& need) {
  std::vector<CreateIndex> indexes;
  for (const Filter& search : need.searches) {
    for (CreateIndex index : methods_for(search, *need.table)) {
      CreateIndex partial = index;
      if (!need.lookups.empty()) partial.predicate = without_tests(need.lookups.front()).states;
      add_all(indexes, {std::move(partial), std::move(index)});
    }
  }
  return indexes;
}

std::vector<CreateIndex> block_range_indexes(const Need& need, const Run& run) {
  constexpr double kLeastPages = 500;
  constexpr double kInOrder = 0.98;
  const Table& table = *need.table;
  const TableActivity& did = table.activity;
  std::vector<CreateIndex> indexes;
  if (!traits_of(run.server.dialect).index_methods || !need.reading || need.lookups.empty() ||
      pages_of(table) < kLeastPages || did.inserts <= 0 || did.updates + did.deletes > 0) {
    return indexes;
  }
  for (const Filter& filter : need.access->filters) {
    const Column* column = find_column(table, filter.column);
    if (filter.comparison == Comparison::range && filter.expression.empty() && column &&
        std::abs(column->correlation) >= kInOrder) {
      add_once(indexes, {.table = table.name, .keys = {{filter.column}}, .method = "brin"});
    }
  }
  return indexes;
}

}  // namespace headroom::advisors::indexes
