#include "sql/shapes/state_constants.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "sql/mask.h"
#include "sql/shapes/checks.h"
#include "sql/shapes/shape.h"

namespace headroom::shapes {
namespace {

Catalog errands(Dialect dialect = Dialect::postgres) {
  Catalog catalog{.search_path = {"public"}, .dialect = dialect};
  const Relation name{"public", "errand"};
  catalog.tables = {{.name = name,
                     .columns = {{"id", "bigint"},
                                 {.name = "x", .type = "text", .distinct_values = 4},
                                 {.name = "stage", .type = "enum stage", .closed = true},
                                 {"flow", "text"},
                                 {"kind", "text"},
                                 {"owner", "text"},
                                 {"unmet", "integer"},
                                 {"tags", "jsonb"}},
                     .after = {.rows = 1e6}}};
  catalog.indexes = {{.table = name, .keys = {{"flow"}, {"id"}}, .unique = true}};
  catalog.foreign_keys = {{.table = name, .columns = {"kind"}}};
  return catalog;
}

// The constants and expressions that stay of `condition`, under a load of these statements.
std::string kept_of(const std::string& condition, const std::vector<std::string>& load = {},
                    Dialect dialect = Dialect::postgres) {
  const Catalog catalog = errands(dialect);
  States states(catalog);
  for (const std::string& sql : load) states.learn(sql, shape_of(sql, catalog).value());
  Shape shape = shape_of("SELECT id FROM errand WHERE " + condition, catalog).value();
  states.keep_in(shape);
  std::vector<std::string> kept;
  for (const Filter& filter : shape.accesses.at(0).filters) {
    if (!filter.expression.empty()) kept.push_back(filter.expression);
    kept.insert(kept.end(), filter.constants.begin(), filter.constants.end());
  }
  return joined(kept, " ");
}

TEST(States, AreWhatTheSchemaClosesHoweverFewValuesAnotherColumnHas) {
  EXPECT_EQ(kept_of("stage = 'a.1' AND x = 'acme' AND id = 0 AND unmet > 0"), "'a.1'");
  EXPECT_EQ(kept_of("stage < 'done'"), "stage < 'done' true");
  EXPECT_EQ(kept_of("tags ->> 'pool' = 'big' AND coalesce(x, 'kim') = $1"), "tags ->> 'pool'");
}

TEST(States, AreWhatTheLoadMovesRowsBetween) {
  for (const std::vector<std::string>& load : std::vector<std::vector<std::string>>{
           {"UPDATE errand SET x = 'busy'::text WHERE id = (SELECT min(id) FROM errand WHERE x = "
            "'ready')"},
           {"UPDATE errand SET x = 'busy' WHERE id = 1",
            "UPDATE errand SET x = 'done' WHERE id = 2"},
           {"UPDATE errand SET x = CASE WHEN unmet > 1 THEN 'held' ELSE 'ready' END WHERE id = 1"},
           {"SELECT id FROM errand WHERE x = 'ready' FOR UPDATE",
            "UPDATE errand SET unmet = 1, x = 'busy' WHERE id = 1"}}) {
    EXPECT_EQ(kept_of("x IN ('ready', 'busy')", load), "'ready' 'busy'") << load[0];
  }
  EXPECT_EQ(kept_of("x = 'ready'", {"UPDATE errand e SET e.`X` = 'busy' WHERE x = 'ready' LIMIT 1"},
                    Dialect::mariadb),
            "'ready'");
  EXPECT_EQ(kept_of("unmet = 0", {"UPDATE errand SET unmet = unmet - 1 WHERE id = 1"}), "0");
}

TEST(States, AreNotNamesThatTheLoadMerelyWrites) {
  const std::string save =
      "UPDATE errand SET stage = 'a', flow = 'f', kind = 'k', owner = 'o', unmet = 1, x = ";
  const std::string upsert =
      "INSERT INTO errand (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET x = ";
  for (const std::vector<std::string>& load : std::vector<std::vector<std::string>>{
           {save + "'acme' WHERE id = 1", save + "'globex' WHERE id = 2 AND x = 'globex'"},
           {upsert + "'acme'", upsert + "'globex'", upsert + "excluded.x"},
           {"INSERT INTO errand (x) VALUES ('acme')", "DELETE FROM errand WHERE x = 'globex'"},
           {"UPDATE errand SET x = 'acme' WHERE x = 'acme'"},
           // Claims.
           {"UPDATE errand SET x = 'kim' WHERE x IS NULL",
            "UPDATE errand SET x = 'lee' WHERE id = 1"},
           {"UPDATE errand SET x = 'kim' WHERE x = ''", "UPDATE errand SET x = '' WHERE x = 'lee'"},
           {"UPDATE errand SET x = 'kim' WHERE id = 1",
            "UPDATE errand SET x = NULL WHERE x = 'lee'"},
           {"UPDATE errand SET x = 'w-1' WHERE x = 'nobody'"}}) {
    EXPECT_EQ(kept_of("x = 'acme'", load), "") << load[0];
  }
  for (const std::string column : {"flow", "kind", "owner"}) {
    const std::string move = fmt::format("UPDATE errand SET {0} = 'b' WHERE {0} = 'a'", column);
    EXPECT_EQ(kept_of(column + " = 'a'", {move}), "") << column;
  }
}

std::string closed_by(const std::string& sql, Dialect dialect = Dialect::postgres) {
  Table table{.name = {"", "t"}, .columns = {{"a"}, {"B"}}};
  close_listed_columns(table, sql, dialect);
  std::string names;
  for (const Column& column : table.columns) names += column.closed ? column.name : "";
  return names;
}

TEST(Checks, CloseAColumnOnlyWhereTheyListAllItsValues) {
  EXPECT_EQ(closed_by("CHECK (((a IS NULL) OR (a = ANY (ARRAY['x'::text, 'y'::text]))))"), "a");
  EXPECT_EQ(closed_by("CHECK ((a = 1 OR a = 2) AND \"B\" > 0)"), "a");
  EXPECT_EQ(closed_by("CREATE TABLE t (a CHECK (a <> ''), B CHECK (b IN ('x')))", Dialect::sqlite),
            "B");
  EXPECT_EQ(closed_by("CHECK (`B` in ('x','y'))", Dialect::mariadb), "B");
  for (const char* open :
       {"a <> 'x'", "a = 'x' OR \"B\" = 1", "length(a) = 3", "a NOT IN ('x', 'y')", "a > 0",
        "NOT (a = 'x')", "a = \"B\"", "(a IS NULL) = (\"B\" IS NULL)", "("}) {
    EXPECT_EQ(closed_by(std::string("CHECK (") + open + ")"), "") << open;
  }
}

TEST(Savepoints, LoseTheirNames) {
  EXPECT_EQ(normalize("SAVEPOINT acme; RELEASE SAVEPOINT acme; release acme; ROLLBACK TO \"acme\"; "
                      "ROLLBACK WORK TO SAVEPOINT acme",
                      Dialect::postgres),
            "SAVEPOINT $1; RELEASE SAVEPOINT $2; release $3; ROLLBACK TO $4; ROLLBACK WORK TO "
            "SAVEPOINT $5");
  EXPECT_EQ(normalize("SELECT a FROM release r", Dialect::postgres), "SELECT a FROM release r");
}

}  // namespace
}  // namespace headroom::shapes
