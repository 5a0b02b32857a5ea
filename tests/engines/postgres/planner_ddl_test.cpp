#include "db/generated.h"
#include "tests/engines/postgres/server.h"

namespace headroom::postgres {
namespace {

class PlannerDdl : public OnAServer {
 protected:
  std::vector<std::string> state() {
    return tests::column_of(*session_, R"(
      SELECT extname::text FROM pg_extension UNION ALL SELECT pg_get_statisticsobjdef(oid) FROM pg_statistic_ext
      UNION ALL SELECT setconfig::text FROM pg_db_role_setting UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
      UNION ALL SELECT concat_ws(' ', attrelid::regclass, attname, attstattarget, attoptions) FROM pg_attribute
                 WHERE attrelid::regclass::text IN ('job', 'part') ORDER BY 1)");
  }

  void run_all(const std::vector<std::string>& statements) {
    for (const std::string& sql : statements) {
      const db::Result result = db::run_as_psql(*session_, sql, {});
      ASSERT_TRUE(result.ok()) << sql << '\n' << result.failure->message;
    }
  }

  void expect_each_step_undone() {
    const Relation job{"public", "job"};
    const Catalog catalog = database_->probes()->catalog();
    const auto original = state();
    for (const Step& step :
         Change{CreateStatistics{job, {{"lane"}, {.expression = "lower(note)"}}},
                SetStatisticsTarget{job, "lane", 1000}, SetDistinctValues{job, "lane", -0.02},
                SetStoreSetting{"jit", "off"}, SetStoreSetting{"work_mem", "64MB"},
                CreateIndex{job, {{"note"}}, {}, {}, "gin", "gin_trgm_ops", "pg_trgm"},
                CreateIndex{job, {{"input"}}, {}, {}, "gin", "jsonb_path_ops"},
                CreateIndex{job, {{"lane"}}, {}, {}, "brin"}}) {
      const ChangeSql sql = engine_->render({step}, catalog);
      run_all(sql.apply);
      const auto applied = state();
      EXPECT_NE(applied, original) << sql.apply.back();
      run_all(sql.apply);
      EXPECT_EQ(state(), applied);
      run_all(sql.undo);
      run_all(sql.undo);
      EXPECT_EQ(state(), original) << sql.undo.back();
    }
  }
};

TEST_F(PlannerDdl, EachStepCanRunTwiceAndIsUndone) {
  run("DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET work_mem = ''8MB''', current_database()); "
      "END $$");
  run("CREATE TABLE job (lane int, note text, input jsonb); ALTER TABLE job ALTER lane SET "
      "STATISTICS 50");
  expect_each_step_undone();
  run("DROP TABLE job; CREATE TABLE job (lane int, note text, input jsonb) PARTITION BY LIST "
      "(lane);"
      "CREATE TABLE part PARTITION OF job DEFAULT");
  expect_each_step_undone();
}

TEST_F(PlannerDdl, AnUndoKeepsAnExtensionThatOnlyProductionHad) {
  run("CREATE TABLE job (note text)");
  const ChangeSql sql = engine_->render(
      {CreateIndex{{"public", "job"}, {{"note"}}, {}, {}, "gin", "gin_trgm_ops", "pg_trgm"}},
      database_->probes()->catalog());
  run("CREATE EXTENSION pg_trgm");
  const auto original = state();
  run_all(sql.apply);
  run_all(sql.undo);
  EXPECT_EQ(state(), original);
}

}  // namespace
}  // namespace headroom::postgres
