#include "engines/postgres/ddl.h"

#include <set>

#include "db/generated.h"
#include "engines/postgres/index_ddl.h"
#include "sql/shapes/identifier.h"
#include "tests/engines/postgres/server.h"

namespace headroom::postgres {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

const Relation kJobs{"public", "jobs"};

TEST(Quoting, QuotesOnlyWhatNeedsIt) {
  EXPECT_EQ(identifier("job_2"), "job_2");
  EXPECT_EQ(identifier("state"), "state");
  for (const std::string name : {"Jobs", "order", "user", "left", "2nd", "a b", "a;--", "é"}) {
    EXPECT_EQ(identifier(name), '"' + name + '"');
  }
  EXPECT_EQ(identifier(Relation{"My App", "a\"b"}), R"("My App"."a""b")");
}

TEST(Ddl, WritesKeysIncludesAndPredicate) {
  const CreateIndex index{.keys = {{.column = "Rank", .descending = true, .nulls_first = false},
                                   {.expression = "lower(name)"}},
                          .included = {"order"},
                          .predicate = {{"state", Comparison::any_of, {"'a'", "'b'"}},
                                        {"held", Comparison::equal, {"false"}},
                                        {"ended", Comparison::is_null}}};
  EXPECT_EQ(index_body(index), R"(("Rank" DESC NULLS LAST, (lower(name))) INCLUDE ("order") )"
                               "WHERE state IN ('a', 'b') AND NOT held AND ended IS NULL");
}

TEST(Ddl, GivesEachIndexAFreeNameThatFits) {
  const CreateIndex plain{kJobs, {{"lane"}}};
  EXPECT_EQ(index_name(plain, kJobs, {}), "jobs_lane_idx");
  const Relation long_name{"public", std::string(63, 'j')};
  const std::set<std::string> names{
      index_name(plain, kJobs, {}),
      index_name(plain, kJobs, {.indexes = {{.name = {"public", "jobs_lane_idx"}}}}),
      index_name({kJobs, {{"lane", true}}}, kJobs, {}),
      index_name({kJobs, {{"lane"}}, {}, {{"ended", Comparison::is_null}}}, kJobs, {}),
      index_name({long_name, {{"a"}}}, long_name, {}),
      index_name({long_name, {{"b"}}}, long_name, {})};
  EXPECT_EQ(names.size(), 6U);
  for (const std::string& name : names) EXPECT_LE(name.size(), 63U);
}

TEST(Ddl, UndoesInReverseAndNamesTheStrongestLock) {
  const ChangeSql sql = to_sql({CreateIndex{kJobs, {{"lane"}}}, SetPoolSize{4},
                                SetFillFactor{kJobs, 70}, RewriteTable{kJobs}},
                               {.tables = {{.name = kJobs}}});
  EXPECT_EQ(sql.apply.at(1),
            "CREATE INDEX CONCURRENTLY IF NOT EXISTS jobs_lane_idx ON public.jobs (lane);");
  EXPECT_THAT(sql.undo, ElementsAre("ALTER TABLE public.jobs RESET (fillfactor);",
                                    "DROP INDEX CONCURRENTLY IF EXISTS public.jobs_lane_idx;"));
  EXPECT_THAT(sql.lock, StartsWith("ACCESS EXCLUSIVE"));
  EXPECT_TRUE(sql.blocks);
}

class DdlTest : public OnAServer {
 protected:
  // Every table and index, with its options. The indexes of partitions go without their names,
  // which the server chooses.
  std::vector<std::string> schema() {
    return tests::column_of(*session_, R"(
      SELECT concat_ws(' ', indrelid::regclass, reloptions, indisvalid,
                       CASE WHEN indrelid IS NULL OR NOT relispartition THEN oid::regclass END,
                       substring(pg_get_indexdef(oid) FROM ' USING .*'))
        FROM pg_class LEFT JOIN pg_index ON indexrelid = oid
       WHERE oid >= 16384 AND relkind IN ('r', 'p', 'i', 'I')
         AND relnamespace <> 'pg_toast'::regnamespace ORDER BY 1)");
  }

  void run_as_psql(const std::string& sql) {
    const db::Result result = db::run_as_psql(*session_, sql, {});
    EXPECT_TRUE(result.ok()) << sql << '\n' << result.failure->message;
  }

  void create(const std::string& sql) {
    run(sql);
    catalog_ = database_->probes()->catalog();
  }

  void expect_round_trip(const Change& change, bool alters_schema) {
    const std::vector<std::string> original = schema();
    const ChangeSql sql = engine_->render(change, catalog_);
    SCOPED_TRACE(sql.apply.at(0));
    for (const std::string& statement : sql.apply) run_as_psql(statement);
    EXPECT_EQ(schema() != original, alters_schema);
    EXPECT_EQ(value_of("SELECT count(*) FROM pg_index WHERE NOT indisvalid"), "0");
    for (const std::string& statement : sql.undo) run_as_psql(statement);
    EXPECT_EQ(schema(), original);
  }

  // The table has the columns "Lane" and "order".
  void expect_every_step_undone(const Relation& table, const std::string& index_name) {
    const Relation index{table.schema, index_name};
    const CreateIndex add{
        table, {{"Lane", true}}, {"order"}, {{"order", Comparison::not_equal, {"'it''s'"}}}};
    for (const Change& change :
         std::vector<Change>{{add},
                             {DropIndex{index}},
                             {SetFillFactor{table, 55}},
                             {SetAutovacuum{table, 1000, 500}},
                             {add, DropIndex{index}, SetFillFactor{table, 55}, RewriteTable{table},
                              SetAutovacuum{table, 1000}}}) {
      expect_round_trip(change, true);
    }
    expect_round_trip({RebuildIndex{index}, RewriteTable{table}, Vacuum{table}, Analyze{table}},
                      false);
  }

  Catalog catalog_;
};

TEST_F(DdlTest, EveryStepIsUndoneOnPlainTables) {
  create(R"(CREATE TABLE jobs ("Lane" int, "order" text);
         CREATE UNIQUE INDEX old ON jobs ("Lane") WITH (fillfactor = 60) WHERE "order" IS NULL;
         CREATE SCHEMA "My App";
         CREATE TABLE "My App"."Job ""Queue""" (LIKE jobs)
           WITH (autovacuum_enabled = false, fillfactor = 90, autovacuum_vacuum_threshold = 9);
         CREATE INDEX "By INDEX Lane" ON "My App"."Job ""Queue""" (lower("order"), "Lane"))");
  expect_every_step_undone(kJobs, "old");
  expect_every_step_undone({"My App", "Job \"Queue\""}, "By INDEX Lane");
}

TEST_F(DdlTest, EveryStepIsUndoneOnPartitionedTables) {
  create(R"(CREATE TABLE jobs ("Lane" int, "order" text) PARTITION BY LIST ("Lane");
         CREATE SCHEMA "Old";
         CREATE TABLE "Old"."Lane 1" PARTITION OF jobs FOR VALUES IN (1);
         CREATE TABLE rest PARTITION OF jobs DEFAULT;
         CREATE INDEX old ON jobs ("order");
         CREATE TABLE deep (LIKE jobs) PARTITION BY LIST ("Lane");
         CREATE TABLE middle PARTITION OF deep DEFAULT PARTITION BY LIST ("order");
         CREATE TABLE leaf PARTITION OF middle DEFAULT;
         CREATE INDEX deep_old ON deep ("order"))");
  expect_every_step_undone(kJobs, "old");
  expect_every_step_undone({"public", "deep"}, "deep_old");
}

TEST_F(DdlTest, UndoGivesEachPartitionItsOwnOptionsBack) {
  create(
      "CREATE TABLE jobs (lane int) PARTITION BY LIST (lane);"
      "CREATE TABLE hot PARTITION OF jobs FOR VALUES IN (1) WITH (fillfactor = 70);"
      "CREATE TABLE cold PARTITION OF jobs DEFAULT WITH (autovacuum_vacuum_threshold = 9)");
  expect_round_trip({SetFillFactor{kJobs, 55}, SetAutovacuum{kJobs, 1000}}, true);
}

}  // namespace
}  // namespace headroom::postgres
