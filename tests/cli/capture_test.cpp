#include "tests/cli/production.h"
#include "tests/cli/report.h"
#include "tests/support/eventually.h"

// `capture`, and the commands that take what it wrote.
namespace headroom::cli {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// Every private value has "marker-" in it, or the digits 7391.
constexpr const char* kQueueStore = R"(
CREATE TABLE lane (name text PRIMARY KEY, secret text DEFAULT 'marker-default');
INSERT INTO lane VALUES ('marker-fast'), ('marker-slow');
CREATE TABLE errand (
  id bigserial PRIMARY KEY, lane text NOT NULL REFERENCES lane, state text NOT NULL,
  rank int NOT NULL CHECK (rank < 3), owner text, badge uuid, account bigint, tags text[],
  input jsonb, blob bytea, home inet, due timestamptz NOT NULL DEFAULT now());
INSERT INTO errand (lane, state, rank, owner, badge, account, tags, input, blob, home, due)
SELECT CASE WHEN n % 10 = 0 THEN 'marker-slow' ELSE 'marker-fast' END,
       CASE WHEN n > 12000 THEN 'ready' ELSE 'done' END, n % 3,
       CASE WHEN n % 2 = 0 THEN 'marker-common' ELSE 'marker-rare-' || n END,
       ('73917391-0000-4000-8000-' || lpad((n % 4)::text, 12, '0'))::uuid, 73917391 + n % 2,
       ARRAY['marker-tag'], jsonb_build_object('marker-key', 'marker-' || n, 'n', 73917391),
       'marker'::bytea, '10.73.91.1', now() - (20000 - n) * interval '1 s'
  FROM generate_series(1, 20000) n;
CREATE INDEX errand_owner ON errand (owner);
CREATE INDEX errand_due ON errand (due);
CREATE INDEX errand_of_one ON errand (rank) WHERE owner = 'marker-rare-7';
SELECT pg_stat_force_next_flush())";

constexpr const char* kClaim =
    "UPDATE errand SET state = 'busy' WHERE id = (SELECT id FROM errand WHERE state = 'ready' AND "
    "lane = $1 ORDER BY rank DESC, id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id";

class Capturing : public WithAMonitor {
 protected:
  Capturing()
      : WithAMonitor({.settings = {{"logging_collector", "on"},
                                   {"log_directory", "log"},
                                   {"log_line_prefix", "%m [%p] %q%u@%d "}}}) {
    run(kQueueStore);
    run("VACUUM ANALYZE");
  }

  // One connection claims, and another finishes what that one claimed.
  void work(int jobs, const std::string& threshold = "0") {
    const auto claimer = session();
    const auto finisher = session();
    for (db::Session* one : {claimer.get(), finisher.get()})
      tests::run(*one, "SET log_min_duration_statement = " + threshold);
    for (int n = 0; n < jobs; ++n) {
      const db::Row id = claimer->run(kClaim, db::Row{"marker-fast"}, db::Fetch::rows).rows.at(0);
      finisher->run("UPDATE errand SET state = 'done' WHERE id = $1", id, db::Fetch::count);
      tests::run(*finisher,
                 fmt::format("INSERT INTO errand (lane, state, rank, owner, account) VALUES "
                             "('marker-fast', 'ready', 1, 'marker-new-{}', 73917391)",
                             n));
      claimer->run("SELECT id FROM errand WHERE owner = $1",
                   db::Row{fmt::format("marker-rare-{}", 2 * n + 1)}, db::Fetch::count);
      if (n % 10 == 0) tests::run(*claimer, "SELECT last_value FROM errand_id_seq");
      std::this_thread::sleep_for(std::chrono::milliseconds(15));
    }
  }

  std::string log_so_far() const {
    const std::string end = fmt::format("end of part {}", ++log_reads_);
    run(fmt::format("DO $$ BEGIN RAISE LOG '{}'; END $$", end));
    std::string log;
    tests::eventually([&] {
      return (log = value_of("SELECT pg_read_file(pg_current_logfile())")).find(end) !=
             std::string::npos;
    });
    return log;
  }

  // The log is outside the folder that is searched for private values.
  Exited capture(const std::string& log, const std::string& login = "monitor") {
    return headroom({"capture", url_for(login), "--duration", "10ms", "--out", "site", "--log",
                     logs_.write("postgresql.log", log)});
  }

  void capture_work() {
    work(150);
    ASSERT_THAT(capture(log_so_far()), exits_with(0, "kinds of transaction"));
  }

  void edit(const std::string& name, const std::string& from, const std::string& to) {
    std::string text = folder_.read(name);
    folder_.write(name, text.replace(text.find(from), from.size(), to));
  }

  tests::Folder logs_;
  mutable int log_reads_ = 0;
};

TEST_F(Capturing, LeadsToVerifiedAdviceWithoutAnyPrivateValueOrAWrite) {
  run("SET enable_seqscan = off; SELECT id FROM errand ORDER BY due LIMIT 1");
  run("ALTER ROLE monitor SET log_statement = 'mod'");
  capture_work();
  EXPECT_THAT(log_so_far(), Not(ContainsRegex("monitor@postgres LOG: +(statement|execute)")));
  EXPECT_THAT(folder_.read("site/capture.toml"), HasSubstr("follows = \"errand_claimed\""));

  ASSERT_THAT(headroom({"tune", "--capture", "site", "--budget", "70s"}),
              exits_with(0, "stand-in"));
  const Json report = report_in(folder_);
  EXPECT_GE(report.at("fidelity").at("reproduced_share"), 0.9) << report.at("fidelity").dump(1);
  const Json finding = item_with(report.at("findings"), "rule", "missing-index");
  EXPECT_EQ(finding.at("status"), "verified");
  EXPECT_THAT(finding.at("caveats").dump(), HasSubstr("Verified on a stand-in"));
  // Production has used it, though the log never did.
  EXPECT_THAT(folder_.read("headroom-report/review.sql"), Not(HasSubstr("errand_due")));
  for (const char* value : {"marker-", "73917391", "10.73.91", "6d61726b6572", kPassword})
    EXPECT_THAT(files_with(value), IsEmpty()) << value;
}

TEST_F(Capturing, KeepsTheBacklogAtTenTimesTheSpeedAndOnALargerStore) {
  capture_work();
  ASSERT_THAT(headroom({"stress", "--capture", "site", "--speed", "10", "--store-scale", "2",
                        "--duration", "2s"}),
              exits_with(0));
  const Json report = report_in(folder_);
  EXPECT_EQ(report.at("fidelity").at("store_scale"), 2);
  EXPECT_TRUE(report.at("load").at("ran_dry_after").is_null());
  for (const Json& operation : report.at("operations"))
    EXPECT_EQ(operation.at("failed"), 0) << operation.dump();
  for (const Json& line : report.at("fidelity").at("statements")) {
    if (line.at("sql").get<std::string>().starts_with("UPDATE")) {
      EXPECT_EQ(line.at("here").at("rows"), 1) << line.dump();
    }
  }
}

TEST_F(Capturing, GatesAMigrationAndAnswersForCapacity) {
  capture_work();
  folder_.write("drop.sql", "DROP INDEX CONCURRENTLY errand_owner;");
  EXPECT_THAT(headroom({"check", "--capture", "site", "--migration", "drop.sql"}),
              exits_with(1, "select-errand takes"));
  EXPECT_THAT(headroom({"capacity", "--capture", "site", "--store-scale", "0.2", "--duration",
                        "300ms", "--only", "limit,growth", "--growth", "200%"}),
              exits_with(0, "times today's load"));
  EXPECT_EQ(report_in(folder_).at("capacity").at("answer").at("basis"), "projected");
}

TEST_F(Capturing, IsUnsureWhereTheStandInIsHealthierThanProduction) {
  capture_work();
  edit("site/schema.sql", "CREATE INDEX errand_due",
       "CREATE INDEX errand_next ON public.errand (lane, state, rank DESC, id);\nCREATE INDEX "
       "errand_due");
  headroom({"stress", "--capture", "site", "--duration", "1s"});
  const Json report = report_in(folder_);
  EXPECT_EQ(report.at("outcome"), "unsure");
  EXPECT_LT(report.at("fidelity").at("reproduced_share"), 0.5);
  EXPECT_THAT(report.at("fidelity").at("statements").at(0).at("difference").get<std::string>(),
              HasSubstr("buffers per call here"));
}

TEST_F(Capturing, IsUnsureOfAStoreWhoseStatementsFailWaitOrTakeFarLonger) {
  const auto expect_doubt = [&](const std::string& sql, const std::string& words) {
    {
      const std::jthread healthy = keep_sending("SELECT rank FROM errand WHERE id = 7");
      const std::jthread load = keep_sending(sql);
      ASSERT_THAT(headroom({"capture", url_for("monitor"), "--duration", "2s", "--out", "site"}),
                  exits_with(0));
    }
    EXPECT_THAT(
        headroom({"stress", "--capture", "site", "--store-scale", "0.1", "--duration", "500ms"}),
        exits_with(0, words));
    EXPECT_EQ(report_in(folder_).at("outcome"), "unsure");
  };
  expect_doubt("INSERT INTO lane VALUES ('marker-fast')", "statements failed");
  run("UPDATE lane SET secret = repeat('ab', 400000)");
  expect_doubt("SELECT max(md5(regexp_replace(secret, 'a', 'c', 'g'))) FROM lane",
               "Statements with only");
  const auto holder = session();
  tests::run(*holder, "BEGIN; SELECT FROM errand WHERE id = 9 FOR UPDATE");
  expect_doubt("SET lock_timeout = '3s'; UPDATE errand SET rank = 1 WHERE id = 9",
               "waited for locks");
}

TEST_F(Capturing, DrawsValuesOnlyInTheCombinationsThatProductionSent) {
  const auto client = session();
  tests::run(*client, "SET log_min_duration_statement = 0");
  for (int n = 0; n < 300; ++n) {
    client->run("SELECT 1 FROM errand a, lane b WHERE a.rank = $1 AND b.name = $2 LIMIT 1",
                n % 2 == 0 ? db::Row{"0", "marker-fast"} : db::Row{"1", "marker-slow"},
                db::Fetch::count);
  }
  ASSERT_THAT(capture(log_so_far()), exits_with(0));
  EXPECT_THAT(folder_.read("site/scripts/select-errand.sql"),
              HasSubstr("\\choose :rank, :name  '0' :name_1 150  '1' :name_2 150"));
}

TEST_F(Capturing, IsUnsureWhereAClientRollsBackAfterAnError) {
  {
    const std::jthread load([client = session()](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        for (const char* sql : {"BEGIN", "SELECT rank FROM errand WHERE id = 7",
                                "INSERT INTO lane VALUES ('marker-fast')", "ROLLBACK"}) {
          client->run(sql, {}, db::Fetch::count);
          std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
      }
    });
    run("INSERT INTO lane VALUES ('marker-third')");  // so the server has counted its like
    ASSERT_THAT(headroom({"capture", url_for("monitor"), "--duration", "2s", "--out", "site"}),
                exits_with(0));
  }
  EXPECT_THAT(folder_.read("site/shape.json"), HasSubstr("statements failed"));
}

TEST_F(Capturing, DoesNotRefillForAPollThatClaimsTheSameRowsAgain) {
  const auto client = session();
  tests::run(*client, "SET log_min_duration_statement = 0");
  for (int n = 0; n < 200; ++n) {
    tests::run(*client, "BEGIN");
    tests::run(*client,
               "SELECT id FROM errand WHERE state = 'ready' LIMIT 1 FOR UPDATE SKIP LOCKED");
    tests::run(*client,
               fmt::format("UPDATE errand SET state = 'ready' WHERE id = {}", 15000 + n % 10));
    tests::run(*client, "COMMIT");
    if (n % 10 == 0)
      tests::run(*client,
                 "INSERT INTO errand (lane, state, rank) VALUES ('marker-fast', 'ready', 1)");
  }
  ASSERT_THAT(capture(log_so_far()), exits_with(0));
  EXPECT_THAT(folder_.read("site/scripts/update-errand.sql"),
              testing::AllOf(HasSubstr("\\result"), Not(HasSubstr("\\refill"))));
}

TEST_F(Capturing, MasksArraysPathsAndIntervalsInTheirOwnSyntax) {
  {
    const std::jthread load = keep_sending(
        "UPDATE errand SET tags = '{marker-a,marker-b}', due = now() + interval '73917391 "
        "seconds', "
        "input = jsonb_set(input, '{marker-1234}', '1') "
        "WHERE id = 7 AND (input @? '$.n ? (@ == 73917391)' OR input ->> '73917391' IS NULL)");
    ASSERT_THAT(headroom({"capture", url_for("monitor"), "--duration", "1s", "--out", "site"}),
                exits_with(0));
  }
  for (const char* value : {"marker-", "73917391"})
    EXPECT_THAT(files_with(value), IsEmpty()) << value;
  ASSERT_THAT(
      headroom({"stress", "--capture", "site", "--store-scale", "0.1", "--duration", "500ms"}),
      exits_with(0, "none failed"));
}

TEST_F(Capturing, TakesTheLoadFromTheCountersWithoutALog) {
  {
    const std::jthread load = keep_sending(
        "SELECT id FROM errand WHERE account = 73917391 AND rank = 2 ORDER BY badge LIMIT 5");
    ASSERT_THAT(headroom({"capture", url_for("monitor"), "--duration", "1s", "--out", "site"}),
                exits_with(0, "Without --log"));
  }
  EXPECT_THAT(files_with("73917391"), IsEmpty());
  ASSERT_THAT(headroom({"stress", "--capture", "site", "--duration", "1s"}), exits_with(0));
  EXPECT_EQ(report_in(folder_).at("fidelity").at("reproduced_share"), 1);
}

TEST_F(Capturing, NamesTheGrantAndLeavesThatTablesStatementsUnjudged) {
  run("GRANT pg_monitor TO bare; GRANT SELECT ON lane TO bare");
  work(150);
  ASSERT_THAT(capture(log_so_far(), "bare"), exits_with(0, "GRANT SELECT"));
  headroom({"stress", "--capture", "site", "--duration", "1s"});
  const Json report = report_in(folder_);
  EXPECT_EQ(report.at("outcome"), "unsure");
  EXPECT_EQ(report.at("statements").at(0).at("assessment"), "unjudged");
}

TEST_F(Capturing, RefusesALogThatWillNotDoAndNamesTheSetting) {
  work(2);
  const std::size_t start = log_so_far().size();
  EXPECT_THAT(capture(log_so_far()), exits_with(2, "too short"));
  work(60, "1");
  EXPECT_THAT(capture(log_so_far().substr(start)), exits_with(2, "log_min_duration_statement = 0"));
  const std::size_t whole = log_so_far().size();
  work(150);
  std::string log = log_so_far().substr(whole);
  std::string bare;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);)
    bare += line.find("arameters: $1") == std::string::npos ? line + '\n' : "";
  EXPECT_THAT(capture(bare), exits_with(2, "log_parameter_max_length"));
  run("ALTER TABLE errand RENAME TO chore");
  EXPECT_THAT(capture(log), exits_with(2, "from another store"));
  EXPECT_FALSE(folder_.has("site"));
}

TEST_F(Capturing, RefusesAnEditedDamagedOrNewerFolderByName) {
  capture_work();
  const auto expect_refusal = [&](const std::string& name, const std::string& from,
                                  const std::string& to, const std::string& words) {
    const std::string before = folder_.read(name);
    edit(name, from, to);
    EXPECT_THAT(headroom({"stress", "--capture", "site"}), exits_with(2, words));
    folder_.write(name, before);
  };
  expect_refusal("site/capture.toml", "format = 1", "format = 2",
                 "capture.toml:2: format 2 needs a newer");
  expect_refusal("site/capture.toml", "connections =", "conections =", "capture.toml:5");
  expect_refusal("site/shape.json", "\"tables\"", "\"tabels\"",
                 "shape.json: top level: 'tables' is missing");
  expect_refusal("site/schema.sql", "-- End of the schema.", "", "schema.sql: it is damaged");
  expect_refusal("site/scripts/insert-errand.sql", "\n\\", "\n\\nwe\n\\", "insert-errand.sql:3");

  folder_.write("site/scripts/insert-errand.sql", "-- edited\n");
  ASSERT_THAT(capture(log_so_far()), exits_with(0));
  EXPECT_EQ(folder_.read("site/previous/scripts/insert-errand.sql"), "-- edited\n");
}

}  // namespace
}  // namespace headroom::cli
