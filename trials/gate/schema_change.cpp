#include "trials/gate/schema_change.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sql/mask.h"
#include "sql/message.h"

namespace headroom::gate {
namespace {

std::optional<db::SchemaObjects> engines_own(db::Database& database) {
  const auto probes = database.migration_probes();
  return probes ? probes->schema() : std::nullopt;
}

std::string definition_of(const Index& index) {
  if (!index.definition.empty()) return on_one_line(index.definition);
  std::vector<std::string> keys;
  keys.reserve(index.keys.size());
  for (const Key& key : index.keys) {
    keys.push_back(key.column + key.expression + (key.descending ? " DESC" : ""));
  }
  return fmt::format("{}({}) {}", index.unique ? "UNIQUE " : "", joined(keys), index.predicate);
}

// By their names alone: on some engines the schema is the database, which differs in each copy.
db::SchemaObjects objects_in(const Catalog& catalog) {
  db::SchemaObjects objects;
  for (const Table& table : catalog.tables) {
    objects["table " + table.name.name];
    for (const Column& column : table.columns) {
      objects[fmt::format("column {}.{}", table.name.name, column.name)] =
          column.type + (column.nullable ? "" : " NOT NULL");
    }
  }
  for (const Index& index : catalog.indexes) {
    objects[fmt::format("index {} on {}", index.name.name, index.table.name)] =
        definition_of(index);
  }
  for (const ForeignKey& key : catalog.foreign_keys) {
    objects[fmt::format("foreign key {} ({})", key.table.name, joined(key.columns))] =
        fmt::format("REFERENCES {} ({}) ON DELETE {}", key.parent.name, joined(key.parent_columns),
                    key.on_delete);
  }
  return objects;
}

}  // namespace

bool has_whole_schema(db::Database& database) { return engines_own(database).has_value(); }

db::SchemaObjects schema_of(db::Database& database) {
  std::optional<db::SchemaObjects> objects = engines_own(database);
  return objects ? std::move(*objects) : objects_in(database.probes()->catalog());
}

std::vector<std::string> differences_between(const db::SchemaObjects& wanted,
                                             const db::SchemaObjects& found, Dialect dialect) {
  constexpr std::size_t kLongest = 200;
  const auto shown = [&](const std::string& definition) {
    const std::string text = shows_literals() ? definition : masked_sql(definition, dialect);
    return text.empty() ? "plain" : shortened(on_one_line(text), kLongest);
  };
  std::vector<std::string> differences;
  for (const auto& [name, definition] : wanted) {
    if (!found.contains(name)) {
      differences.push_back(name + " is missing");
    } else if (found.at(name) != definition) {
      const std::string is = shown(found.at(name));
      const std::string was = shown(definition);
      differences.push_back(is == was ? name + " has changed"
                                      : fmt::format("{} is {}, and not {}", name, is, was));
    }
  }
  for (const auto& [name, definition] : found) {
    if (!wanted.contains(name)) differences.push_back(name + " is left over");
  }
  return differences;
}

}  // namespace headroom::gate
