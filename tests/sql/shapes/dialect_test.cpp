#include <array>

#include <gmock/gmock.h>

#include "base/text.h"
#include "sql/mask.h"
#include "sql/shapes/shape.h"

namespace headroom::shapes {
namespace {

using enum Dialect;

Catalog store(Dialect dialect) {
  const std::string schema = dialect == sqlserver ? "dbo" : "";
  return {
      .tables = {{.name = {schema, "Job"}, .columns = {{"Id"}, {"user"}}},
                 {.name = {schema, "Task"}, .columns = {{"Id"}, {"JobId"}, {"State"}, {"Due"}}}},
      .search_path = {schema},
      .views = {{{schema, "Ready"}, "select Id, Due from Task where State = 'ready'"}},
      .dialect = dialect};
}

// "update Task State lock: Id = by Due desc limit; ..."
std::string read(Dialect dialect, std::string_view sql) {
  constexpr std::array kSigns{"=",   "in",   "<>",       "range",    "prefix",    "null",
                              "set", "join", "contains", "overlaps", "substring", "other"};
  constexpr std::array kWrites{"", "insert ", "update ", "delete "};
  const std::optional<Shape> shape = shape_of(sql, store(dialect));
  if (!shape) return "unparsed";
  std::vector<std::string> lines;
  for (const Access& access : shape->accesses) {
    std::string line = kWrites.at(static_cast<std::size_t>(access.write)) + access.table.name;
    for (const std::string& column : access.columns_written) line += " " + column;
    line += access.locks_rows ? " lock:" : ":";
    for (const Filter& filter : access.filters) {
      line += " " + filter.column + " " + kSigns.at(static_cast<std::size_t>(filter.comparison));
    }
    for (const Key& key : access.order)
      line += " by " + key.column + (key.descending ? " desc" : "");
    lines.push_back(line + (access.limited ? " limit" : ""));
  }
  return joined(lines, "; ");
}

TEST(ShapeInMariadb, ReadsHintsIntervalsAndNamesInAnyCase) {
  EXPECT_EQ(read(mariadb,
                 "SELECT SQL_NO_CACHE id FROM `prod`.`task` FORCE INDEX (i) # it's\n"
                 "WHERE state <=> \"it\\\"s\" AND due < now() - INTERVAL ? DAY "
                 "ORDER BY `due` DESC LIMIT 5, 10 LOCK IN SHARE MODE"),
            "Task lock: State = Due range by Due desc limit");
  EXPECT_EQ(read(mariadb, "SELECT id INTO @id FROM job WHERE user IN (...)"), "Job: user in");
  EXPECT_EQ(read(mariadb, "SELECT id FROM ready WHERE due < @now"), "Task: State = Due range");
  EXPECT_EQ(read(mariadb, "START TRANSACTION"), "");
  EXPECT_EQ(read(mariadb, "SELECT FROM WHERE"), "unparsed");
}

TEST(ShapeInMariadb, ReadsWritesThatPostgresqlLacks) {
  EXPECT_EQ(
      read(mariadb,
           "UPDATE task SET state = 'busy', due = ? WHERE state = 'ready' ORDER BY id LIMIT 1"),
      "update Task State Due: State = by Id limit");
  EXPECT_EQ(
      read(mariadb,
           "UPDATE job j STRAIGHT_JOIN task t ON t.jobid = j.id SET t.state = 1 WHERE j.user = ?"),
      "Job: Id join user =; update Task State: JobId join");
  EXPECT_EQ(read(mariadb, "DELETE FROM task WHERE due < curdate() LIMIT 200"),
            "delete Task: Due range limit");
  EXPECT_EQ(read(mariadb, "DELETE t FROM job JOIN task t ON t.jobid = job.id"),
            "Job: Id join; delete Task: JobId join");
  EXPECT_EQ(read(mariadb, "INSERT IGNORE task SET id = 1"), "insert Task:");
  EXPECT_EQ(
      read(mariadb, "INSERT INTO task (id) VALUE (1) ON DUPLICATE KEY UPDATE due = VALUES(due)"),
      "insert Task:; update Task Due:");
}

TEST(ShapeInSqlite, ReadsItsOwnForms) {
  EXPECT_EQ(
      read(sqlite,
           "UPDATE OR IGNORE task SET state = ?1 WHERE id == (SELECT id FROM [task] INDEXED BY i "
           "WHERE state = 'ready' ORDER BY due LIMIT 1) RETURNING id"),
      "update Task State: Id =; Task: State = by Due limit");
  EXPECT_EQ(read(sqlite, "REPLACE INTO job VALUES (1, replace('a', 'b', 'c'))"), "insert Job:");
}

TEST(ShapeInSqlServer, ReadsTopHintsOutputAndBatches) {
  EXPECT_EQ(
      read(sqlserver,
           "(@P1 nvarchar(40))SELECT TOP (@P1) [Id] FROM [dbo].[Task] WITH (UPDLOCK, READPAST) "
           "WHERE [State] = N'ready' ORDER BY Due OPTION (RECOMPILE)"),
      "Task lock: State = by Due limit");
  EXPECT_EQ(read(sqlserver,
                 "WITH next AS (SELECT TOP 1 * FROM Task WHERE State = @s ORDER BY Due) "
                 "UPDATE next SET State = 2 OUTPUT inserted.Id"),
            "update Task State: State = by Due limit");
  EXPECT_EQ(read(sqlserver,
                 "SET NOCOUNT ON; UPDATE t SET Id += 1 FROM Job JOIN Task t ON t.JobId = Job.Id; "
                 "IF @@ROWCOUNT > 0 BEGIN DELETE TOP (9) Job WHERE [user] = @u; END"),
            "Job: Id join; update Task Id: JobId join; delete Job: user = limit");
}

TEST(ShapeInADialect, SurvivesAnyCutOfAStatement) {
  const std::string sql =
      "WITH a AS (SELECT TOP (1) x FROM t WITH (UPDLOCK) USE INDEX (i)) UPDATE t, json_table(?, "
      "'$') SET a = "
      "VALUES(b) OUTPUT inserted.a FROM [t] LIMIT 1, 2; DELETE FROM t USING; EXEC a.b.c; INSERT "
      "INTO";
  for (const Dialect dialect : {mariadb, sqlite, sqlserver}) {
    for (std::size_t length = 0; length <= sql.size(); ++length) {
      EXPECT_NO_THROW(read(dialect, sql.substr(0, length)));
    }
    EXPECT_EQ(read(dialect, "SELECT " + std::string(100'000, '(')), "unparsed");
  }
}

TEST(DefinitionInADialect, GivesKeysAndFiltersTheCatalogsNames) {
  Index written{.table = {"", "Task"},
                .definition = "CREATE INDEX i ON task (due DESC, `id`) WHERE state = 'ready'"};
  parse_definition(written, store(sqlite));
  EXPECT_EQ(written.keys, (std::vector<Key>{{"Due", true}, {"Id"}}));
  EXPECT_EQ(written.filters, (std::vector<Filter>{{"State", Comparison::equal, {"'ready'"}}}));

  Index listed{.table = {"dbo", "Task"}, .keys = {{"Due"}}, .predicate = "([State]=(2))"};
  parse_definition(listed, store(sqlserver));
  EXPECT_THAT(listed.columns, testing::ElementsAre("Due", "State"));
  EXPECT_EQ(listed.filters, (std::vector<Filter>{{"State", Comparison::equal, {"2"}}}));
}

TEST(NormalizeInADialect, HidesItsStringsAndMatchesItsParameters) {
  EXPECT_EQ(normalize("SELECT \"secret\", 'it\\'s' # secret\nFROM `t`", mariadb),
            "SELECT $1, $2 FROM `t`");
  EXPECT_EQ(normalize("SELECT [it's] FROM #t WHERE a = N'secret'", sqlserver),
            "SELECT [it's] FROM #t WHERE a = $1");
  EXPECT_EQ(class_key("(@P1 int)SELECT [A] FROM t WHERE b = @P1", sqlserver),
            class_key("select a from t where b = $1", sqlserver));
}

}  // namespace
}  // namespace headroom::shapes
