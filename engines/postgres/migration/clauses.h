#pragma once

#include <optional>
#include <string>

#include "db/migration.h"
#include "sql/tokens.h"

// What the safe forms of different statements have in common.
namespace headroom::postgres {

// If `tokens` start with these words, takes them off.
bool skip(Tokens& tokens, std::initializer_list<std::string_view> words);
// Takes off the first `count`, and returns their SQL.
std::string take(Tokens& tokens, std::size_t count);
std::string sql_of(Tokens tokens);

struct NamedTable {
  std::string sql;               // as the statement writes it
  std::string name;              // without schema or quotes
  const Table* known = nullptr;  // null for a partition, and for a table that the migration made
};

NamedTable take_table(Tokens& tokens, const Catalog& catalog);

// A name in the server's own style, as SQL: tasks_state_check.
std::string made_up_name(const std::string& table, Tokens columns, const std::string& suffix);

// A DO block that runs an UPDATE or a DELETE over one range of keys after another. `statement` has
// no WHERE. Empty where the table has no unique key.
std::optional<std::string> in_batches(const NamedTable& table, const std::string& alias,
                                      const std::string& statement, const std::string& condition,
                                      const Catalog& catalog);

// In safe_alter.cpp. `tokens` follow ALTER TABLE.
std::optional<db::SafeForm> safe_alter_table(Tokens tokens, const MigrationStep& step,
                                             const Catalog& catalog);

}  // namespace headroom::postgres
