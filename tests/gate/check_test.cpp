#include "tests/cli/program.h"
#include "tests/cli/report.h"

namespace headroom::cli {
namespace {

using testing::HasSubstr;

class Check : public ProgramTest {
 protected:
  Exited check(const std::string& migration, const Words& more = {}) {
    const std::string store = HEADROOM_SOURCE_DIR "/tests/migrations/queue/";
    folder_.write("m.sql", migration);
    return headroom(Words{"check", "--setup", store + "setup.sql", "--script",
                          store + "load-claim.sql", "--transactions", "50", "--migration", "m.sql",
                          "--max-stall", "1min"} +
                    more);
  }

  Json finding(const std::string& rule) const {
    return item_with(report_in(folder_).at("findings"), "rule", rule);
  }
};

TEST_F(Check, NamesTheLineOfEachFailureWithItsPlansAndSafeForm) {
  EXPECT_THAT(check("DROP INDEX job_next;\nALTER TABLE job ADD CHECK (attempts >= 0);",
                    {"--rows", "job=5M", "--annotations"}),
              exits_with(1, "::error file=m.sql,line=2,title=migration-blocks::"));
  EXPECT_THAT(finding("migration-blocks").at("apply"), HasSubstr("NOT VALID"));
  EXPECT_THAT(finding("migration-blocks").at("evidence").dump(), HasSubstr("Projection"));
  EXPECT_THAT(folder_.read("headroom-report/safe.sql"), HasSubstr("VALIDATE CONSTRAINT"));
  const Json regression = finding("migration-regresses");
  EXPECT_EQ(regression.at("line"), 1);
  EXPECT_THAT(regression.at("plan_before").dump(), HasSubstr("job_next"));
  EXPECT_THAT(regression.at("plan_after").dump(), HasSubstr("Sort"));
  EXPECT_THAT(folder_.read("headroom-report/junit.xml"), HasSubstr("failures=\"2\""));
}

TEST_F(Check, PassesWithTheNextReleaseAndAWaivedRollback) {
  folder_.write("next.sql", "UPDATE job SET tries = tries + 1 WHERE job_id = 7;");
  folder_.write("down.sql", "ALTER TABLE job RENAME tries TO attempts; DROP INDEX job_attempts;");
  folder_.write(
      "w.toml",
      "[[waiver]]\nrule = 'migration-breaks'\nsubject = 'the rollback'\nreason = 'unused'\n"
      "[[waiver]]\nrule = 'migration-blocks'\nreason = 'left over'\n");
  EXPECT_THAT(
      check("ALTER TABLE job RENAME attempts TO tries;",
            {"--script-after", "next.sql", "--rollback", "down.sql", "--waivers", "w.toml"}),
      exits_with(0, "w.toml:5: the waiver of migration-blocks is unused"));
  EXPECT_THAT(finding("migration-breaks").at("summary"),
              HasSubstr("index public.job_attempts is missing"));
  EXPECT_THAT(report_in(folder_).at("not_checked").dump(), HasSubstr(":scale"));
}

TEST_F(Check, JudgesOnlyTheUpHalfOfAFileAndKeepsItsGrantsInTheSafeForm) {
  EXPECT_THAT(check("-- +goose Up\nGRANT SELECT ON job TO app;\nCREATE INDEX i ON job (owner);\n"
                    "-- +goose Down\nDROP TABLE job;"),
              exits_with(1));
  EXPECT_EQ(report_in(folder_).at("gate").at("steps").size(), 4);
  EXPECT_THAT(folder_.read("headroom-report/safe.sql"),
              testing::ContainsRegex("GRANT SELECT ON job TO app;.*CONCURRENTLY"));
}

TEST_F(Check, HoldsAnInvariantEvenWhereTheOldReleaseFails) {
  folder_.write("next.sql", "UPDATE job SET tries = tries + 1 WHERE job_id = 7;");
  folder_.write("kept.sql", "SELECT 1 WHERE NOT EXISTS (SELECT FROM archive WHERE job_id = 1);");
  EXPECT_THAT(
      check("ALTER TABLE job RENAME attempts TO tries;\nDELETE FROM archive WHERE job_id = 1;",
            {"--script-after", "next.sql", "--invariant", "kept.sql"}),
      exits_with(1, "m.sql:2: after the migration, the invariant"));
}

TEST_F(Check, NamesTheColumnThatTheLoadMisses) {
  EXPECT_THAT(check("ALTER TABLE job RENAME attempts TO tries;"), exits_with(1));
  EXPECT_THAT(finding("migration-breaks").at("summary"), HasSubstr("column \"attempts\""));
}

TEST_F(Check, DoesNotCallAFormSafeWhileAnotherLineBlocks) {
  EXPECT_THAT(check("ALTER TABLE job ALTER attempts TYPE bigint;\nCREATE INDEX ON job (owner);"),
              exits_with(1));
  const std::string report = folder_.read("headroom-report/report.json");
  EXPECT_THAT(report, HasSubstr("m.sql:1 still blocks"));
  EXPECT_THAT(report, testing::Not(HasSubstr("and does not block")));
}

TEST_F(Check, NeverTakesApartATransactionThatMayNeedToBeWhole) {
  const std::string index = "CREATE INDEX ON job (owner);\n";
  for (const auto& [migration, why] : std::vector<std::pair<std::string, std::string>>{
           {"BEGIN ISOLATION LEVEL REPEATABLE READ;\nCREATE TABLE old AS SELECT * FROM job WHERE "
            "state = 'done';\nDELETE FROM job WHERE state = 'done';\nCOMMIT;",
            "m.sql:1 sets an isolation level"},
           {"BEGIN;\n" + index + "INSERT INTO archive SELECT max(job_id) FROM job;\nCOMMIT;",
            "m.sql:3 reads or writes rows"},
           {"BEGIN;\nLOCK job;\n" + index + "COMMIT;", "m.sql:2 takes a lock"},
           {"BEGIN;\n" + index + "ROLLBACK;", "m.sql:3 may depend"},
           {"ALTER TABLE job DROP CONSTRAINT job_pkey, ADD PRIMARY KEY (job_id);",
            "m.sql:1 takes away"}}) {
    EXPECT_THAT(check(migration), exits_with(1)) << migration;
    EXPECT_THAT(finding("migration-blocks").at("action"), HasSubstr(why));
    EXPECT_EQ(finding("migration-blocks").at("apply"), "");
    EXPECT_FALSE(folder_.has("headroom-report/safe.sql"));
  }
}

TEST_F(Check, OffersABackfillOnlyIfItLeavesTheSameRows) {
  const std::string column = "ALTER TABLE job ADD token uuid NOT NULL DEFAULT gen_random_uuid();";
  folder_.write(
      "trigger.sql",
      "CREATE FUNCTION demote() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN\n"
      "  NEW.priority := OLD.priority - 1; RETURN NEW; END $$;\n"
      "CREATE TRIGGER demote BEFORE UPDATE ON job FOR EACH ROW EXECUTE FUNCTION demote();");
  EXPECT_THAT(check(column, {"--setup", "trigger.sql"}), exits_with(1));
  EXPECT_THAT(finding("migration-blocks").at("action"),
              HasSubstr("it leaves other values in job."));
  EXPECT_FALSE(folder_.has("headroom-report/safe.sql"));

  EXPECT_THAT(check(column), exits_with(1));
  EXPECT_THAT(finding("migration-blocks").at("evidence").dump(),
              HasSubstr("Under the same load, it leaves the same rows"));
  EXPECT_TRUE(folder_.has("headroom-report/safe.sql"));
}

TEST_F(Check, HoldsALockToTheEndOfTheFileOnlyInASingleTransaction) {
  const std::string two_steps =
      "ALTER TABLE job ADD CONSTRAINT c CHECK (attempts >= 0) NOT VALID;\n"
      "ALTER TABLE job VALIDATE CONSTRAINT c;";
  EXPECT_THAT(check(two_steps), exits_with(0));
  EXPECT_THAT(check(two_steps, {"--single-transaction"}), exits_with(1));
  EXPECT_EQ(finding("migration-blocks").at("line"), 2);
}

TEST_F(Check, AppliesTheLimitsThatAreSet) {
  const std::string batch = "UPDATE job SET attempts = 0 WHERE job_id BETWEEN 1 AND 200;";
  EXPECT_THAT(check(batch), exits_with(0));
  EXPECT_THAT(check(batch, {"--max-locked-rows", "150"}), exits_with(1, "migration-blocks"));
  const std::string on_lookup_table = "ALTER TABLE pool ADD CHECK (name <> '');";
  EXPECT_THAT(check(on_lookup_table), exits_with(0));
  EXPECT_THAT(check(on_lookup_table, {"--small-table", "0"}), exits_with(1, "migration-blocks"));
  EXPECT_THAT(check("SELECT pg_sleep(600);", {"--migration-timeout", "1s"}),
              exits_with(1, "m.sql:1:"));
}

TEST_F(Check, JudgesWalOnlyUnderALimit) {
  const std::string logs_each_change =
      "CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN\n"
      "  PERFORM pg_logical_emit_message(true, 'job', repeat('x', 50000)); RETURN NULL; END $$;\n"
      "CREATE TRIGGER announce AFTER UPDATE ON job FOR EACH ROW EXECUTE FUNCTION announce();";
  EXPECT_THAT(check(logs_each_change), exits_with(0));
  EXPECT_THAT(check(logs_each_change, {"--max-wal-regression", "100%"}), exits_with(1));
  EXPECT_THAT(finding("migration-regresses").at("summary"), HasSubstr("WAL"));
}

TEST_F(Check, KeepsARowsValueOutOfARejection) {
  EXPECT_THAT(check("ALTER TABLE archive ALTER digest TYPE int USING digest::int;"),
              exits_with(1, "invalid input syntax"));
  EXPECT_THAT(folder_.read("headroom-report/report.json"), testing::Not(HasSubstr("c4ca4238")));
}

TEST_F(Check, LetsAToolCreateARole) {
  const std::string store = HEADROOM_SOURCE_DIR "/tests/migrations/queue/";
  EXPECT_THAT(
      headroom({"check", "--setup", store + "setup.sql", "--script", store + "load-claim.sql",
                "--transactions", "50", "--max-stall", "1min", "--migrate-with",
                "psql -X -v ON_ERROR_STOP=1 -c 'CREATE ROLE r' -c 'GRANT SELECT ON job TO r'"}),
      exits_with(0));
}

TEST_F(Check, RefusesBadUsageBeforeItStartsAServer) {
  EXPECT_THAT(headroom({"check"}), exits_with(2, "--migration FILE or --migrate-with"));
  EXPECT_THAT(headroom({"check", "--migration", "absent.sql"}), exits_with(2, "absent.sql"));
  EXPECT_THAT(check("", {"--max-regression", "25"}), exits_with(2, "such as 25%"));
  EXPECT_THAT(check("", {"--migrate-with", "true"}), exits_with(2, "does not go with"));
  EXPECT_THAT(check("SELECT 1;\nCREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw;"),
              exits_with(2, "m.sql:2: CREATE SERVER leads to a database that is not ours"));
}

}  // namespace
}  // namespace headroom::cli
