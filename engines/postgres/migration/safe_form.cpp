#include "engines/postgres/migration/safe_form.h"

#include <fmt/core.h>

#include "engines/postgres/migration/clauses.h"
#include "sql/shapes/identifier.h"

namespace headroom::postgres {
namespace {

using db::SafeForm;

// CONCURRENTLY is refused on a partitioned table, whose index is valid once each partition has one.
SafeForm index_by_partition(const std::string& create, const std::string& name,
                            const NamedTable& table, const std::string& body) {
  SafeForm form{
      "Create the index ON ONLY the parent, build each partition's CONCURRENTLY, and attach "
      "those."};
  if (table.known->subpartitioned) return form;
  form.statements.push_back(fmt::format("{} {} ON ONLY {} {}", create, name, table.sql, body));
  const std::vector<Token> name_tokens = scan(name, Dialect::postgres);
  for (const Relation& partition : table.known->partitions) {
    const std::string own =
        made_up_name(partition.name, name_tokens, std::to_string(form.statements.size() / 2 + 1));
    form.statements.push_back(
        fmt::format("{} CONCURRENTLY {} ON {} {}", create, own, identifier(partition), body));
    form.statements.push_back(fmt::format("ALTER INDEX {}.{} ATTACH PARTITION {}.{}",
                                          identifier(table.known->name.schema), name,
                                          identifier(partition.schema), own));
  }
  return form;
}

SafeForm safe_index(const std::string& create, Tokens tokens, const Catalog& catalog) {
  const std::string whole = sql_of(tokens);
  skip(tokens, {"if", "not", "exists"});
  std::string name = take(tokens, find_outermost(tokens, {"on"}));
  skip(tokens, {"on"});
  skip(tokens, {"only"});
  const NamedTable table = take_table(tokens, catalog);
  if (!table.known || table.known->partitions.empty()) {
    return {"Build the index CONCURRENTLY, outside any transaction.",
            {fmt::format("{} CONCURRENTLY {}", create, whole)}};
  }
  if (name.empty()) name = made_up_name(table.name, tokens, "idx");
  return index_by_partition(create, name, table, sql_of(tokens));
}

SafeForm concurrently(Tokens whole, std::size_t after, std::string advice) {
  const std::string start = take(whole, after);
  return {std::move(advice), {fmt::format("{} CONCURRENTLY {}", start, sql_of(whole))}};
}

}  // namespace

std::optional<SafeForm> safe_form_of(const MigrationStep& step, const Catalog& catalog) {
  const std::vector<Token> whole = scan(step.sql, Dialect::postgres);
  Tokens tokens = whole;
  if (skip(tokens, {"create", "index"})) return safe_index("CREATE INDEX", tokens, catalog);
  if (skip(tokens, {"create", "unique", "index"})) {
    return safe_index("CREATE UNIQUE INDEX", tokens, catalog);
  }
  if (skip(tokens, {"alter", "table"})) return safe_alter_table(tokens, step, catalog);
  if (skip(tokens, {"update"}) || skip(tokens, {"delete", "from"})) {
    // Only its author knows whether the load may see it half done.
    return SafeForm{"Change the rows in batches, and commit after each."};
  }
  if (skip(tokens, {"reindex"})) {
    return concurrently(whole, find_outermost(whole, {"index", "table", "schema", "database"}) + 1,
                        "Rebuild CONCURRENTLY, outside any transaction.");
  }
  if (skip(tokens, {"refresh", "materialized", "view"})) {
    return concurrently(whole, 3, "Refresh CONCURRENTLY, which needs a unique index on the view.");
  }
  if (token_at(whole, 0).is_any({"vacuum", "cluster"})) {
    return SafeForm{"Use a plain VACUUM, or rewrite the table online with pg_repack."};
  }
  return std::nullopt;
}

}  // namespace headroom::postgres
