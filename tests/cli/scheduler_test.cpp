#include "tests/cli/program.h"
#include "tests/cli/report.h"

namespace headroom::cli {
namespace {

using testing::HasSubstr;

class KnownScheduler : public ProgramTest {
 protected:
  KnownScheduler() {
    folder_.write("store.sql", R"(
      CREATE TABLE chore (id serial PRIMARY KEY, tenant text, phase text, pad text DEFAULT repeat('x', 99));
      INSERT INTO chore (tenant, phase)
      SELECT CASE n % 50 WHEN 0 THEN 'secret' ELSE 'big' END, CASE WHEN n > 15000 THEN 'ready' ELSE 'done' END
        FROM generate_series(1, 20000) n;
      CREATE INDEX blind ON chore (md5(tenant || 'secret')) WHERE tenant <> 'secret';
      ANALYZE chore;)");
    folder_.write("claim.sql", R"(
      UPDATE chore SET phase = 'busy' WHERE id = (
        SELECT id FROM chore WHERE tenant = 'secret' AND phase = 'ready' ORDER BY pad LIMIT 1);
      INSERT INTO chore (tenant, phase) VALUES ('secret', 'ready');)");
    folder_.write("tasker.toml", R"(
      name = "Tasker"
      tables = ["chore.phase"]
      client = "libpq"
      senders = [{name = "a worker", statements = "update chore set phase = *"}]
      settings = [{about = "Limits", where = "tasker.conf", name = "patience", rules = "timeout"}])");
  }

  Words on_store(const std::string& command) const {
    return {command, "--setup", "store.sql", "--script", "claim.sql", "--profile", "tasker.toml"};
  }

  std::string written() const {
    std::string all = folder_.read("output");
    for (const char* file : {"report.json", "report.md", "report.html"})
      all += folder_.read(std::string("headroom-report/") + file);
    return all;
  }
};

TEST_F(KnownScheduler, StressNamesItsSenderAndSettingsButNoTenant) {
  ASSERT_THAT(headroom(on_store("stress") + Words{"--transactions", "100"}),
              exits_with(0, "headroom stress: Tasker, "));
  EXPECT_EQ(report_in(folder_).at("scheduler").at("name"), "Tasker");
  for (const char* words : {"from a worker", "chore (tenant, pad) where phase = 'ready'",
                            "Tasker. Limits: tasker.conf", "Tasker and its settings", "libpq ("}) {
    EXPECT_TRUE(written().find(words) != std::string::npos) << words;
  }
  for (const char* words : {"secret", "pgJDBC", "Npgsql", "max_statement_time"}) {
    EXPECT_FALSE(written().find(words) != std::string::npos) << words;
  }
}

TEST_F(KnownScheduler, CheckAndCapacityNameIt) {
  folder_.write("claim.sql", "UPDATE chore SET phase = 'busy' WHERE id = 1;");
  folder_.write("V2.sql", "CREATE TABLE other (id int);");
  const Words check = on_store("check") + Words{"--migration", "V2.sql", "--duration", "300ms"};
  EXPECT_THAT(headroom(check).output, HasSubstr("headroom check: Tasker, "));
  const Words capacity =
      on_store("capacity") + Words{"--only", "scaling", "--duration", "100ms", "--budget", "1ms"};
  EXPECT_THAT(headroom(capacity).output, HasSubstr("headroom capacity: Tasker, "));
}

TEST_F(KnownScheduler, ABadProfileIsRefusedBeforeAnyWork) {
  folder_.write("tasker.toml", "name = 'Tasker'");
  EXPECT_THAT(headroom(on_store("tune")), exits_with(2, "tasker.toml:1: give the tables"));
}

TEST_F(KnownScheduler, ARealAirflowShowsWhoseItsStatementsAreAndNoDag) {
  const std::filesystem::path shared = HEADROOM_SOURCE_DIR "/../shared/airflow";
  if (!exists(shared)) GTEST_SKIP() << shared << " is absent";
  const std::string log = shared / "postgresql.log.gz";
  for (const Words& command :
       {Words{"digest", log}, Words{"stress", "--setup", shared / "store.sql.zst", "--replay", log,
                                    "--replay-speed", "max"}}) {
    ASSERT_THAT(headroom(command), exits_with(0, "headroom " + command[0] + ": Airflow, "));
    const std::string all = written();
    for (const char* words : {"from the UI", "the purge", "the scheduler", "a worker"}) {
      EXPECT_TRUE(all.find(words) != std::string::npos) << command[0] << ": " << words;
    }
    for (const char* words : {"etl_", "fan_", "jane.doe", "pgJDBC"}) {
      EXPECT_FALSE(all.find(words) != std::string::npos) << command[0] << ": " << words;
    }
  }
}

}  // namespace
}  // namespace headroom::cli
