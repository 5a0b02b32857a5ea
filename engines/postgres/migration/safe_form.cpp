#include "engines/postgres/migration/safe_form.h"

#include <fmt/core.h>

#include "engines/postgres/migration/clauses.h"
#include "sql/quote.h"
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
  // A partition that the copy lacks would leave the parent's index invalid.
  form.statements.push_back(fmt::format(
      "DO $same$ BEGIN IF (SELECT count(*) FROM pg_partition_tree({}) WHERE isleaf) <> {} THEN "
      "RAISE 'This was written for other partitions. Check again with a fresh dump.'; END IF; "
      "END $same$",
      sql_string(table.sql, Dialect::postgres), table.known->partitions.size()));
  form.statements.push_back(fmt::format("{} {} ON ONLY {} {}", create, name, table.sql, body));
  const std::vector<Token> name_tokens = scan(name, Dialect::postgres);
  for (const Relation& partition : table.known->partitions) {
    const std::string own =
        made_up_name(partition.name, name_tokens, std::to_string(form.statements.size() / 2));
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

// Not for a concurrent build, which would leave an invalid index if it timed out.
std::vector<std::string> with_lock_timeout(const std::vector<std::string>& statements) {
  std::vector<std::string> all;
  bool is_set = false;
  const auto set = [&](bool wanted) {
    if (wanted != is_set)
      all.emplace_back(wanted ? "SET lock_timeout = '500ms'" : "RESET lock_timeout");
    is_set = wanted;
  };
  for (const std::string& sql : statements) {
    set(!sql.starts_with("DO") && !has_word(scan(sql, Dialect::postgres), {"concurrently"}));
    all.push_back(sql);
  }
  set(false);
  return all;
}

std::optional<SafeForm> form_of(const MigrationStep& step, const Catalog& catalog) {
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

}  // namespace

std::optional<SafeForm> safe_form_of(const MigrationStep& step, const Catalog& catalog) {
  std::optional<SafeForm> form = form_of(step, catalog);
  if (form && !step.has_lock_timeout) form->statements = with_lock_timeout(form->statements);
  return form;
}

}  // namespace headroom::postgres
