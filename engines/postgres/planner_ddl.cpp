#include "engines/postgres/planner_ddl.h"

#include <fmt/core.h>

#include "base/text.h"
#include "engines/postgres/index_ddl.h"
#include "engines/postgres/rerunnable.h"

namespace headroom::postgres {
namespace {

// The undo analyses again, since the statistics keep what a setting made of them.
ChangeSql altering(const Relation& table, const std::string& column, const std::string& change,
                   const std::string& undo) {
  const std::string alter =
      fmt::format("ALTER TABLE {} ALTER COLUMN {}", identifier(table), identifier(column));
  return {{fmt::format("{} {};", alter, change)},
          {fmt::format("{} {};", alter, undo), fmt::format("ANALYZE {};", identifier(table))}};
}

}  // namespace

ChangeSql planner_sql(const CreateStatistics& step, const Catalog& catalog) {
  using rerunnable::literal;
  const CreateIndex layout{step.table, step.keys};
  std::string name = index_name(layout, step.table, catalog);
  name.replace(name.size() - 3, 3, "stx");
  std::string keys = index_body(layout);
  keys = keys.substr(1, keys.size() - 2);
  const std::string table = identifier(step.table);
  if (catalog.find_table(step.table)->partitions.empty()) {
    const std::string path = identifier(Relation{step.table.schema, name});
    return {{fmt::format("CREATE STATISTICS IF NOT EXISTS {} ON {} FROM {};", path, keys, table)},
            {fmt::format("DROP STATISTICS IF EXISTS {};", path)}};
  }
  // The planner estimates each partition by that partition's own statistics.
  const auto for_each = [&](const std::string& command, const std::string& arguments) {
    return fmt::format(
        "SELECT format('{}', relnamespace::regnamespace, {} || left(md5(relname), 8){})\n"
        "FROM pg_partition_tree({}) JOIN pg_class ON oid = relid WHERE relkind = 'r' \\gexec",
        command, literal(name.substr(name.size() - std::min<std::size_t>(name.size(), 50)) + "_"),
        arguments, literal(table));
  };
  return {{for_each("CREATE STATISTICS IF NOT EXISTS %s.%I ON %s FROM %s",
                    fmt::format(", {}, relid", literal(keys)))},
          {for_each("DROP STATISTICS IF EXISTS %s.%I", "")}};
}

ChangeSql planner_sql(const SetStatisticsTarget& step, const Catalog& catalog) {
  const Column& column = *find_column(*catalog.find_table(step.table), step.column);
  return altering(step.table, step.column, fmt::format("SET STATISTICS {}", step.target),
                  fmt::format("SET STATISTICS {}", column.statistics_target));
}

ChangeSql planner_sql(const SetDistinctValues& step, const Catalog& catalog) {
  const Column& column = *find_column(*catalog.find_table(step.table), step.column);
  return altering(step.table, step.column, fmt::format("SET (n_distinct = {})", step.values),
                  column.distinct_given
                      ? fmt::format("SET (n_distinct = {})", *column.distinct_given)
                      : "RESET (n_distinct)");
}

// A dump often lacks the database's own settings, so production may have one that the undo could
// not bring back. Both directions leave such a value alone.
ChangeSql planner_sql(const SetStoreSetting& step, const Catalog& catalog) {
  using rerunnable::literal;
  const auto earlier = catalog.settings.find(step.name);
  const bool had_one = earlier != catalog.settings.end();
  const std::string own = fmt::format(
      "DECLARE own text := coalesce((SELECT option_value FROM pg_db_role_setting JOIN pg_database "
      "d "
      "ON d.oid = setdatabase,\n  pg_options_to_table(setconfig) WHERE datname = "
      "current_database() "
      "AND setrole = 0 AND option_name = {}), ''); ",
      literal(step.name));
  const auto alter = [&](const std::optional<std::string>& value) {
    return value ? fmt::format(
                       "EXECUTE format('ALTER DATABASE %I SET {} = %L', current_database(), {});",
                       step.name, literal(*value))
                 : fmt::format("EXECUTE format('ALTER DATABASE %I RESET {}', current_database());",
                               step.name);
  };
  const std::string apply = fmt::format(
      "IF own NOT IN ({}, {}) THEN RAISE 'This store sets {} itself, and the copy did not. Tune "
      "again with that setting.'; END IF;\n  {}",
      literal(had_one ? earlier->second : ""), literal(step.value), step.name, alter(step.value));
  const std::string undo =
      fmt::format("IF own = {} THEN {} END IF;", literal(step.value),
                  alter(had_one ? std::optional(earlier->second) : std::nullopt));
  ChangeSql sql{{rerunnable::block(apply, own)}, {rerunnable::block(undo, own)}};
  if (step.name == "work_mem")
    sql.risk_queries = {
        "SELECT count(*) AS sessions FROM pg_stat_activity WHERE datname = current_database();"};
  return sql;
}

}  // namespace headroom::postgres
