#include <thread>

#include "base/text.h"
#include "db/require.h"
#include "engines/mariadb/database.h"
#include "engines/mariadb/host.h"
#include "engines/mariadb/private_server.h"
#include "engines/odbc/drivers.h"
#include "engines/postgres/server/private_server.h"
#include "engines/postgres/session.h"
#include "engines/sqlite/session.h"
#include "sql/files/sql_file.h"
#include "tests/cli/program.h"
#include "tests/cli/report.h"
#include "tests/support/sql.h"

// A marker is planted wherever a value can sit, and must reach nothing but the SQL files.
namespace headroom::cli {
namespace {

class Privacy : public ProgramTest {
 protected:
  // In a string of the engine's own style too.
  static std::string marked_store(const std::string& engine) {
    std::string sql =
        "CREATE TABLE digit (d int);\n"
        "INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);\n"
        "CREATE TABLE job (id int PRIMARY KEY, n int,\n"
        "  email varchar(80) DEFAULT 'CANARY-default' CHECK (email <> 'CANARY-check'));\n"
        "INSERT INTO job SELECT n, n, 'CANARY-row' FROM (SELECT a.d + 10 * b.d + 100 * c.d +\n"
        "  1000 * e.d AS n FROM digit a, digit b, digit c, digit e) s;\n"
        "CREATE VIEW v AS SELECT id FROM job WHERE email <> 'CANARY-view';\n";
    if (engine == "mariadb") {
      return sql +
             "CREATE INDEX job_a ON job (email) COMMENT 'CANARY-comment';\n"
             "CREATE INDEX job_b ON job (email) COMMENT 'CANARY-comment';\nANALYZE TABLE job;";
    }
    return sql +
           "CREATE INDEX job_a ON job (n) WHERE email <> 'CANARY-predicate';\n"
           "CREATE INDEX job_b ON job (n) WHERE email <> 'CANARY-predicate';\n"
           "CREATE INDEX job_c ON job (replace(email, 'CANARY-key', 'x'), n);\nANALYZE;";
  }

  static std::string own_string(const std::string& engine, const std::string& text) {
    return engine == "postgres" ? "$x$" + text + "$x$" : '"' + text + '"';
  }

  Words marked_load(const std::string& engine) {
    folder_.write("store.sql", marked_store(engine));
    folder_.write("work.sql",
                  "\\set id random(0, 9999)\n"
                  "UPDATE job SET n = n + 1, email = :token WHERE id = :id; -- CANARY-remark\n"
                  "SELECT n FROM job WHERE id = :id AND email <> 'CANARY-literal' AND email <> " +
                      own_string(engine, "CANARY-own") + ";");
    folder_.write("fail.sql", failing(engine));
    return {
        "--engine", engine,        "--setup",        "store.sql", "-D", "token=CANARY-parameter",
        "--script", "work.sql@20", "--transactions", "100"};
  }

  static std::string failing(const std::string& engine) {
    if (engine == "postgres") return "SELECT email::int FROM job WHERE id = 1;";
    if (engine == "mariadb") return "UPDATE job SET n = email WHERE id = 1;";
    return "SELECT json_extract('{}', email) FROM job WHERE id = 1;";
  }

  void expect_no_marker(const Words& command, int code) {
    std::filesystem::remove_all(folder_.path() / "headroom-report");
    const Exited exited = headroom(command);
    EXPECT_THAT(exited, exits_with(code));
    EXPECT_EQ(marker_in(exited.output), "") << command[0];
    std::error_code none;
    for (const auto& file :
         std::filesystem::directory_iterator(folder_.path() / "headroom-report", none)) {
      if (file.path().extension() == ".sql") continue;
      EXPECT_EQ(marker_in(folder_.read(file)), "") << command[0] << " " << file.path().filename();
    }
  }

  // With the text around it.
  static std::string marker_in(const std::string& text) {
    const std::size_t at = lower_case(text).find("canary");
    return at == std::string::npos ? "" : text.substr(at - std::min<std::size_t>(at, 150), 200);
  }

  void expect_none_from_runs(const std::string& engine) {
    const Words load = marked_load(engine);
    expect_no_marker(Words{"stress", "--script", "fail.sql", "--threshold", "fail.p99<1h"} + load,
                     1);
    expect_no_marker(Words{"tune", "--budget", "10s"} + load, 0);
    expect_no_marker(Words{"stress", "--apply", "fail.sql"} + load, 2);
    folder_.write("m.sql",
                  "UPDATE job /* CANARY-remark */ SET email = 'CANARY-set' WHERE email <> " +
                      own_string(engine, "CANARY-where") + ";\n" + failing(engine));
    expect_no_marker(Words{"check", "--annotations", "--migration", "m.sql"} + load, 1);
  }

  void expect_none_from_inspect(db::Session& session, const std::string& engine,
                                const std::string& url) {
    const Dialect dialect = engine == "mariadb" ? Dialect::mariadb : Dialect::postgres;
    for (const std::string& sql : statements_of(marked_store(engine), dialect))
      tests::run(session, sql);
    const std::jthread load([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        session.run("UPDATE job SET n = n + 1 WHERE n % 9 = 0 AND email <> " +
                        own_string(engine, "CANARY-own"),
                    {}, db::Fetch::count);
      }
    });
    expect_no_marker({"inspect", url, "--duration", "2s"}, 0);
  }
};

TEST_F(Privacy, NoRunShowsAValueOnPostgres) { expect_none_from_runs("postgres"); }
TEST_F(Privacy, NoRunShowsAValueOnMariadb) { expect_none_from_runs("mariadb"); }
TEST_F(Privacy, NoRunShowsAValueOnSqlite) { expect_none_from_runs("sqlite"); }

TEST_F(Privacy, TheCauseOfAPartialReportShowsNoValue) {
  marked_load("postgres");
  expect_no_marker({"stress", "--setup", "store.sql", "--script", "fail.sql", "-t", "5"}, 3);
}

TEST_F(Privacy, OnlyTheSafeFormsFileKeepsAMigrationsValues) {
  folder_.write("m.sql",
                "ALTER TABLE job ADD CONSTRAINT c CHECK (email <> 'CANARY-new');\n"
                "ALTER TABLE job ALTER email SET DEFAULT 'CANARY-later';\n"
                "CREATE TABLE word (w text);\nCOPY word FROM stdin;\nCANARY-copied\n\\.\n");
  folder_.write("down.sql", "DROP TABLE word;");
  const Words check = Words{"check",      "--annotations", "--migration", "m.sql",
                            "--rollback", "down.sql",      "--max-stall", "1min"} +
                      marked_load("postgres");
  expect_no_marker(check, 1);
  const std::string safe = folder_.read("headroom-report/safe.sql");
  EXPECT_THAT(safe, testing::HasSubstr("'CANARY-new') NOT VALID"));
  EXPECT_THAT(headroom({"report", "headroom-report"}), exits_with(0, "hides values"));
  EXPECT_EQ(folder_.read("headroom-report/safe.sql"), safe);
  EXPECT_THAT(headroom(check + Words{"--show-literals"}), exits_with(1, "CANARY-new"));
}

TEST_F(Privacy, AToolsOutputIsShownOnlyWhenAskedFor) {
  const Words check = Words{"check", "--annotations"} + marked_load("postgres");
  const Words mute{"--migrate-with", "echo DB_PASS=CANARY; exit 1"};
  expect_no_marker(check + mute, 3);
  expect_no_marker(check + Words{"--migrate-with",
                                 "psql -X -c \"ALTER TABLE job ALTER n SET DEFAULT 'CANARY'\""},
                   1);
  EXPECT_THAT(headroom(check + mute + Words{"--show-literals"}), exits_with(3, "DB_PASS=CANARY"));
}

TEST_F(Privacy, APasswordInDoubleQuotesIsNeverShown) {
  folder_.write("store.sql", "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2);");
  folder_.write("work.sql", "SELECT id FROM t WHERE id = 1;");
  folder_.write("m.sql", "CREATE USER reporter IDENTIFIED BY \"CANARY-password\";");
  expect_no_marker({"check", "--engine", "mariadb", "--setup", "store.sql", "--script", "work.sql",
                    "--transactions", "20", "--migration", "m.sql", "--show-literals"},
                   0);
}

TEST_F(Privacy, InspectShowsNoValueOnPostgres) {
  const postgres::PrivateServer server({}, {});
  const auto session = postgres::connect(server.conninfo(), {}).session;
  tests::run(*session, "CREATE EXTENSION IF NOT EXISTS pg_stat_statements");
  expect_none_from_inspect(*session, "postgres", postgres::to_string(server.conninfo()));
  const Json findings = report_in(folder_).at("findings");
  const auto drop = std::ranges::find_if(findings, [](const Json& finding) {
    return finding.at("undo").get<std::string>().starts_with("-- Not to be run");
  });
  ASSERT_NE(drop, findings.end());
  tests::run(*session, drop->at("apply").get<std::string>() + "\nSELECT 1");
  EXPECT_THAT(drop->at("apply").get<std::string>(), testing::HasSubstr("\n-- DROP INDEX"));
  EXPECT_EQ(
      tests::value_of(*session, "SELECT count(*) FROM pg_indexes WHERE indexname ~ '^job_.$'"),
      "3");
}

TEST_F(Privacy, InspectShowsNoValueOnMariadb) {
  const mariadb::PrivateServer server({});
  mariadb::Host host(server.connection_string(), server.files());
  const auto database = mariadb::create_database(host);
  const auto session = db::open_session(*database);
  const std::string name = tests::value_of(*session, "SELECT database()");
  expect_none_from_inspect(*session, "mariadb", "odbc:" + host.connection_string(name).text());
}

TEST_F(Privacy, InspectShowsNoValueOnSqlite) {
  const std::filesystem::path file = scratch_.write("store.db", "");
  const auto session =
      sqlite::connect({.driver = odbc::installed_driver(Dialect::sqlite), .file = file}, {})
          .session;
  ASSERT_TRUE(session);
  for (const std::string& sql : statements_of(marked_store("sqlite"), Dialect::sqlite))
    tests::run(*session, sql);
  expect_no_marker({"inspect", "sqlite:" + file.string(), "--duration", "1s"}, 0);
}

TEST_F(Privacy, DigestShowsNoValue) {
  folder_.write(
      "postgres.log",
      "2025-01-01 10:00:00 UTC [7] LOG:  duration: 900.0 ms  execute s: SELECT * FROM job WHERE "
      "email = $1 AND owner = 'CANARY-literal'\n"
      "2025-01-01 10:00:00 UTC [7] DETAIL:  parameters: $1 = 'CANARY-parameter'\n"
      "2025-01-01 10:00:01 UTC [7] ERROR:  no job for CANARY-raised\n"
      "2025-01-01 10:00:01 UTC [7] STATEMENT:  SELECT claim($$CANARY-own$$)\n");
  expect_no_marker({"digest", "postgres.log"}, 0);
  folder_.write("slow.log",
                "# Time: 250101 10:00:00\n# User@Host: app[app] @ localhost []\n"
                "# Thread_id: 7  Schema: app  QC_hit: No\n"
                "# Query_time: 0.9  Lock_time: 0.0  Rows_sent: 1  Rows_examined: 9000\n"
                "SET timestamp=1735725600;\nSELECT * FROM job WHERE email = \"CANARY-own\";\n");
  expect_no_marker({"digest", "slow.log"}, 0);
}

}  // namespace
}  // namespace headroom::cli
