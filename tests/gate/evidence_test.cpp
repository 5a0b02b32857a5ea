#include "tests/cli/program.h"
#include "tests/cli/report.h"

// No pass without evidence: what `check` must run, as whom, and what it says when it cannot.
namespace headroom::cli {
namespace {

using testing::HasSubstr;

class CheckEvidence : public ProgramTest {
 protected:
  CheckEvidence() {
    folder_.write("store.sql", R"(
      CREATE TABLE run (id int PRIMARY KEY, due int NOT NULL, tries int NOT NULL DEFAULT 0,
                        state text NOT NULL DEFAULT 'open', host varchar(30));
      INSERT INTO run (id, due) SELECT n, n FROM generate_series(1, 20000) n;
      CREATE INDEX run_due ON run (due);
      CREATE TABLE result AS SELECT generate_series(1, 2000) AS id, 0 AS size;
      CREATE TABLE alembic_version AS SELECT 'a1' AS version_num;
      VACUUM ANALYZE;)");
    folder_.write("beat.sql",
                  "\\set id random(1, 20000)\nUPDATE run SET tries = tries + 1 WHERE id = :id;");
    folder_.write("sweep.sql", "SELECT count(*) FROM run WHERE due < 10;");
  }

  Exited check(const std::string& migration, const Words& more = {},
               const std::string& script = "beat.sql") {
    folder_.write("m.sql", migration);
    return headroom(
        Words{"check", "--setup", "store.sql", "--script", script, "--migration", "m.sql"} + more);
  }

  Json gate() const { return report_in(folder_).at("gate"); }

  // Where no stall is meant, a busy machine must not make one.
  const Words patient_{"--max-stall", "1min"};
};

TEST_F(CheckEvidence, RunsEveryScriptAndBackgroundWhateverItsWeight) {
  for (const Words& rare : {Words{"--script", "sweep.sql@1"}, Words{"--script", "sweep.sql@0"},
                            Words{"--background", "sweep.sql@0.001"}}) {
    EXPECT_THAT(check("DROP INDEX CONCURRENTLY run_due;", rare + patient_, "beat.sql@900000"),
                exits_with(1, "each run of sweep takes"))
        << rare.back();
  }
}

TEST_F(CheckEvidence, MakesALongTransactionOverlapTheMigration) {
  folder_.write("export.sql", "BEGIN;\nSELECT sum(size) FROM result;\n\\sleep 2 s\nCOMMIT;");
  const std::string both = "ALTER TABLE run ADD a int;\nALTER TABLE result ADD a int;\n";
  EXPECT_THAT(check("BEGIN;\n" + both + "COMMIT;", {"--background", "export.sql@0.01"}),
              exits_with(1, "m.sql:3: the load was stalled"));
  EXPECT_THAT(check(both, {"--background", "export.sql@0.01", "--max-stall", "1500ms"}),
              exits_with(0));
}

TEST_F(CheckEvidence, RunsAsAnOrdinaryRoleThatOwnsTheStore) {
  const std::string secured = "ALTER TABLE run ENABLE ROW LEVEL SECURITY;";
  EXPECT_THAT(check(secured + "ALTER TABLE run FORCE ROW LEVEL SECURITY;", patient_),
              exits_with(1, "no longer finds any row"));
  EXPECT_THAT(check(secured, patient_), exits_with(3, "Name it with --role"));
  EXPECT_THAT(check("REVOKE UPDATE ON run FROM worker;", patient_),
              exits_with(3, "Name it with --role"));
  EXPECT_THAT(check("GRANT SELECT ON run TO auditor;", patient_), exits_with(0));
}

TEST_F(CheckEvidence, GivesTheNamedRoleWhatTheStoreGrantsIt) {
  const Words as_worker = Words{"--role", "worker"} + patient_;
  EXPECT_THAT(check("REVOKE UPDATE ON run FROM worker;", as_worker),
              exits_with(1, "permission denied"));
  EXPECT_THAT(check("REVOKE UPDATE ON run FROM auditor;", as_worker), exits_with(0));

  const std::string logs =
      "CREATE TABLE log (id int); CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ "
      "BEGIN "
      "INSERT INTO log VALUES (1); RETURN NULL; END $$;\n"
      "CREATE TRIGGER note AFTER UPDATE ON run EXECUTE FUNCTION note();";
  const Words granted = as_worker + Words{"--setup", "grants.sql", "--max-regression", "500%"};
  folder_.write("grants.sql", "GRANT SELECT, UPDATE ON run TO worker;");
  EXPECT_THAT(check(logs, granted), exits_with(1, "permission denied"));
  folder_.write("grants.sql", "ALTER TABLE run OWNER TO worker;");
  EXPECT_THAT(check(logs + "ALTER TABLE run ENABLE ROW LEVEL SECURITY;", granted), exits_with(0));
}

TEST_F(CheckEvidence, SeesMoreRowsOrFarMoreTimeAtTheSameBuffers) {
  folder_.write("grouped.sql", "SELECT id / 10, count(*) FROM result GROUP BY 1;");
  folder_.write(
      "joined.sql",
      "WITH r AS MATERIALIZED (TABLE result) SELECT n, count(r.id) FROM "
      "generate_series(0, 100) n LEFT JOIN r ON r.id >= n * 10 AND r.id < n * 10 + 10 GROUP BY 1;");
  EXPECT_THAT(
      check("", Words{"--script-after", "joined.sql", "-t", "30"} + patient_, "grouped.sql"),
      exits_with(1, "time"));
  EXPECT_THAT(folder_.read("headroom-report/summary.md"), HasSubstr("Its plan handles"));

  EXPECT_THAT(check("ALTER TABLE run ADD CHECK (md5(repeat(state, 200000)) <> '') NOT VALID;",
                    Words{"-t", "30"} + patient_),
              exits_with(1, "times the time"));
}

TEST_F(CheckEvidence, SeesALoadThatSucceedsAndGetsNothingDone) {
  folder_.write("finish.sql",
                "\\set id random(1, 20000)\nWITH done AS (UPDATE run SET state = 'done' WHERE id = "
                ":id AND state = 'open' RETURNING 1) SELECT count(*) FROM done;");
  EXPECT_THAT(check("CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN OLD; "
                    "END'; CREATE TRIGGER keep BEFORE UPDATE ON run FOR EACH ROW EXECUTE FUNCTION "
                    "keep();",
                    Words{"-t", "100"} + patient_, "finish.sql"),
              exits_with(1, "no longer leaves"));
  EXPECT_THAT(check(folder_.read("m.sql"), Words{"-t", "100"} + patient_),
              exits_with(1, "no longer changes run.tries"));
}

TEST_F(CheckEvidence, SeesNewRowsThatAreNotDue) {
  folder_.write("store.sql",
                "CREATE TABLE job AS SELECT now() AS due FROM generate_series(1, 500);"
                "ALTER TABLE job ALTER due SET DEFAULT now();");
  folder_.write("add.sql",
                "INSERT INTO job DEFAULT VALUES;\nSELECT 1 FROM job WHERE due <= now() LIMIT 1;");
  EXPECT_THAT(check("ALTER TABLE job ALTER due SET DEFAULT now() + interval '9 hours';",
                    Words{"-t", "100"} + patient_, "add.sql"),
              exits_with(1, "job.due"));
}

TEST_F(CheckEvidence, SeesAnAdvisoryLockOnlyIfTheLoadWaitsForIt) {
  folder_.write("lead.sql", "SELECT pg_advisory_xact_lock(7), count(*) FROM result WHERE id = 1;");
  const std::string work = "UPDATE run SET host = left(md5(repeat(state, 500)), 9);";
  EXPECT_THAT(
      check("SELECT pg_advisory_lock(7); " + work, Words{"-t", "30"} + patient_, "lead.sql"),
      exits_with(1, "that the load waited for"));
  EXPECT_THAT(
      check("SELECT pg_advisory_lock(8); " + work, Words{"-t", "30"} + patient_, "lead.sql"),
      exits_with(0));
}

TEST_F(CheckEvidence, SeesTheLocksOfARoutineThatCommits) {
  const Words flags = Words{"-t", "30", "--max-regression", "900%"} + patient_;
  EXPECT_THAT(check("DO $$ BEGIN LOCK run IN EXCLUSIVE MODE; CREATE TABLE copy AS TABLE run; "
                    "COMMIT; END $$;",
                    flags),
              exits_with(1, "EXCLUSIVE on run"));
  EXPECT_THAT(
      check("DO $$ BEGIN ALTER TABLE run ADD lane int; COMMIT; LOOP UPDATE run SET lane = 1 "
            "WHERE id IN (SELECT id FROM run WHERE lane IS NULL LIMIT 200); EXIT WHEN NOT "
            "FOUND; COMMIT; END LOOP; END $$;",
            flags + Words{"--rows", "2M"}),
      exits_with(0));
  EXPECT_THAT(gate().at("remarks").dump(), HasSubstr("reads run from its start again"));
}

TEST_F(CheckEvidence, SeesLocksThatMoveNoCounter) {
  folder_.write("claim.sql",
                "SELECT id FROM run ORDER BY due LIMIT 1 FOR UPDATE SKIP LOCKED;\n"
                "INSERT INTO ticket DEFAULT VALUES;");
  folder_.write("more.sql",
                "CREATE TABLE ticket (id serial); CREATE TABLE note (id int REFERENCES run);");
  const Words flags = Words{"-t", "30", "--setup", "more.sql"} + patient_;
  for (const auto& [sql, lock] : std::map<std::string, std::string>{
           {"INSERT INTO note SELECT id FROM run;", "locks on 20,000 rows"},
           {"INSERT INTO run TABLE run ON CONFLICT (id) DO UPDATE SET due = 0 WHERE false;",
            "locks on 20,000 rows"},
           {"BEGIN; ALTER SEQUENCE ticket_id_seq CACHE 9; CREATE INDEX ON result (id); COMMIT;",
            "(sequence)"}}) {
    EXPECT_THAT(check(sql, flags, "claim.sql"), exits_with(1)) << sql;
    EXPECT_THAT(report_in(folder_).at("findings").dump(), HasSubstr(lock));
  }
}

TEST_F(CheckEvidence, SeesATriggerThatIsOff) {
  folder_.write(
      "more.sql",
      "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO "
      "result VALUES (NEW.id); RETURN NULL; END'; CREATE TRIGGER note AFTER UPDATE ON run "
      "FOR EACH ROW EXECUTE FUNCTION note();");
  folder_.write("look.sql", "SELECT id FROM result LIMIT 1;");
  const Words flags = Words{"-t", "100", "--setup", "more.sql", "-f", "look.sql"} + patient_;
  const std::string off = "ALTER TABLE run DISABLE TRIGGER note;";
  EXPECT_THAT(check(off, flags), exits_with(1, "no longer changes result"));
  EXPECT_THAT(check(off + "ALTER TABLE run ENABLE TRIGGER note;", flags),
              exits_with(1, "no disabled trigger"));
}

TEST_F(CheckEvidence, CountsAFewRowsThatStayLockedThroughOtherWork) {
  EXPECT_THAT(check("UPDATE run SET host = 'a' WHERE due < 50; ALTER TABLE result ALTER id TYPE "
                    "bigint;",
                    Words{"-t", "30", "--single-transaction"} + patient_),
              exits_with(1, "locks on 49 rows"));
}

TEST_F(CheckEvidence, OffersNoSafeFormThatFailsOnOtherPartitions) {
  folder_.write("store.sql", R"(
    CREATE TABLE run (id int PRIMARY KEY, tries int DEFAULT 0) PARTITION BY RANGE (id);
    CREATE TABLE first PARTITION OF run FOR VALUES FROM (1) TO (20001);
    INSERT INTO run SELECT generate_series(1, 20000); VACUUM ANALYZE;)");
  folder_.write("attach.sql",
                "BEGIN; CREATE TABLE next (id int NOT NULL, tries int NOT NULL);\nALTER TABLE run "
                "ATTACH PARTITION next FOR VALUES FROM (30000) TO (40000); ROLLBACK;");
  const Words flags = Words{"-t", "30", "--max-regression", "900%"} + patient_;
  EXPECT_THAT(check("ALTER TABLE run ALTER tries SET NOT NULL;",
                    flags + Words{"--background", "attach.sql@0.1"}),
              exits_with(1));
  EXPECT_THAT(folder_.read("headroom-report/summary.md"), HasSubstr("failed between its steps"));

  EXPECT_THAT(check("CREATE INDEX by_tries ON run (tries);", flags), exits_with(1));
  EXPECT_THAT(check("CREATE TABLE next PARTITION OF run FOR VALUES FROM (30000) TO (40000);\n" +
                        folder_.read("headroom-report/safe.sql"),
                    flags + Words{"--show-literals"}),
              exits_with(1, "other partitions"));
}

TEST_F(CheckEvidence, JudgesTheRollbackAsAMigration) {
  const Words back = Words{"--rollback", "down.sql"} + patient_;
  folder_.write("down.sql", "ALTER TABLE run ALTER host TYPE varchar(30);");
  EXPECT_THAT(check("ALTER TABLE run ALTER host TYPE text;", back),
              exits_with(1, "the rollback blocks"));
  EXPECT_EQ(gate().at("rolls_back"), true);

  folder_.write("down.sql", "ALTER TABLE run DROP note;");
  EXPECT_THAT(check("ALTER TABLE run ADD note text;", back), exits_with(0));

  folder_.write("one.sql", "UPDATE run SET tries = 1 WHERE id = 1 AND state = 'open';");
  folder_.write("next.sql", "UPDATE run SET tries = 1 WHERE id = 1 AND state = 'ready';");
  folder_.write("down.sql", "");
  EXPECT_THAT(check("UPDATE run SET state = 'ready' WHERE id = 1;",
                    back + Words{"--script-after", "next.sql"}, "one.sql"),
              exits_with(1, "after the rollback, a statement of one"));
}

TEST_F(CheckEvidence, ListsWhatTheLoadNeverTouches) {
  EXPECT_THAT(check("DROP TABLE result; DROP INDEX run_due; ALTER TABLE run DROP host;", patient_),
              exits_with(0, "the load never touches"));
  EXPECT_EQ(gate().at("untouched").size(), 3);
  for (const char* name : {"table result", "column run.host", "index run"})
    EXPECT_THAT(folder_.read("headroom-report/summary.md"), HasSubstr(name));
}

TEST_F(CheckEvidence, DoesNotPassOnALoadOrAStoreThatShowsNothing) {
  folder_.write("idle.sql", "SELECT 1;");
  EXPECT_THAT(check("DROP TABLE run;", patient_, "idle.sql"), exits_with(3, "touched no table"));
  folder_.write("broken.sql", "SELECT 1 / (id - id) FROM run WHERE id = 1;");
  EXPECT_THAT(check("", Words{"--script", "broken.sql"} + patient_),
              exits_with(3, "broken succeeded too seldom"));
  folder_.write(
      "uncounted.sql",
      "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET pg_stat_statements.track = none', "
      "current_database()); END $$");
  EXPECT_THAT(check("DROP INDEX CONCURRENTLY run_due;",
                    Words{"--setup", "uncounted.sql"} + patient_, "sweep.sql"),
              exits_with(3, "counted no work"));
  folder_.write("empty.sql", "TRUNCATE run, result;");
  EXPECT_THAT(check("DROP INDEX CONCURRENTLY run_due;", Words{"--setup", "empty.sql"} + patient_),
              exits_with(3, "the store has no rows"));
}

TEST_F(CheckEvidence, RunsAToolsFilesInItsTransactionsAndLeavesOutTheWayDown) {
  const std::string two_steps =
      "-- +goose Up\nALTER TABLE run ADD CONSTRAINT c CHECK (due > 0) NOT VALID;\n"
      "ALTER TABLE run VALIDATE CONSTRAINT c;\n-- +goose Down\nALTER TABLE run DROP CONSTRAINT c;";
  EXPECT_THAT(check(two_steps, patient_), exits_with(1, "--convention goose"));
  EXPECT_THAT(
      check("-- +goose NO TRANSACTION\n" + two_steps, patient_ + Words{"--single-transaction"}),
      exits_with(0));

  folder_.write("earlier/1_host.sql",
                "CREATE INDEX run_host ON run (host);\n---- create above / drop below ----\nDROP "
                "INDEX run_host;");
  for (const char* flag : {"--setup", "--apply"})
    EXPECT_THAT(check("DROP INDEX run_host;", Words{flag, "earlier"} + patient_), exits_with(0));
}

TEST_F(CheckEvidence, ProjectsAToolsDowntimeByItsRevisions) {
  folder_.write(
      "upgrade.sql",
      "BEGIN; ALTER TABLE run ADD note text; UPDATE alembic_version SET version_num = 'b2';\n"
      "ALTER TABLE run ALTER tries TYPE bigint; UPDATE alembic_version SET version_num = 'c3'; "
      "COMMIT;");
  EXPECT_THAT(headroom(Words{"check", "--setup", "store.sql", "--script", "beat.sql", "--rows",
                             "20M", "--migrate-with", "psql -X -f upgrade.sql"} +
                       patient_),
              exits_with(1, "Purging half of the 20,000,000 rows of run"));
  const Json findings = report_in(folder_).at("findings");
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].at("summary"), HasSubstr("of revision c3"));
  const Json downtime = gate().at("downtime");
  const Json rewrite = item_with(downtime.at("revisions"), "name", "c3");
  const Json column = item_with(downtime.at("revisions"), "name", "b2");
  EXPECT_GT(rewrite.at("ms"), 10 * rewrite.at("measured_ms").get<double>());
  EXPECT_EQ(column.at("ms"), column.at("measured_ms"));
  EXPECT_LT(downtime.at("low_ms"), downtime.at("ms"));
  EXPECT_GT(downtime.at("high_ms"), downtime.at("ms"));
  EXPECT_LE(gate().at("projected_stall_ms"), downtime.at("ms"));
  EXPECT_GE(gate().at("projected_stall_ms"), rewrite.at("ms").get<double>() / 2);
}

TEST_F(CheckEvidence, TakesTheRowsThatMariadbLockedFromTheServer) {
  folder_.write(
      "store.sql",
      "CREATE TABLE run (id int PRIMARY KEY, tries int NOT NULL DEFAULT 0);\n"
      "INSERT INTO run (id) SELECT seq FROM seq_1_to_20000; CREATE TABLE spare LIKE run;");
  const Words mariadb = Words{"--engine", "mariadb", "-t", "50"} + patient_;
  for (const char* copy :
       {"INSERT INTO spare SELECT * FROM run;", "CREATE TABLE kept AS SELECT * FROM run;",
        "PREPARE s FROM 'UPDATE run SET tries = 1'; EXECUTE s;"}) {
    EXPECT_THAT(check(copy, mariadb), exits_with(1, "migration-blocks")) << copy;
  }
  EXPECT_THAT(check("INSERT INTO spare SELECT * FROM run WHERE id BETWEEN 1 AND 2000;\n"
                    "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;\n"
                    "CREATE TABLE kept AS SELECT * FROM run;",
                    mariadb),
              exits_with(0));
}

}  // namespace
}  // namespace headroom::cli
