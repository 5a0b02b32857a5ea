#include <fmt/core.h>
#include <sched.h>
#include <sys/mount.h>

#include "engines/common/scratch.h"
#include "engines/mariadb/host.h"
#include "engines/postgres/server/private_server.h"
#include "engines/postgres/server/programs.h"
#include "engines/postgres/session.h"
#include "tests/cli/program.h"
#include "tests/cli/report.h"
#include "tests/support/eventually.h"
#include "tests/support/sql.h"

// Nothing is reached but the copy, and the copy behaves as production does.
namespace headroom::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string sample_store(const std::string& name) {
  return HEADROOM_SOURCE_DIR "/tests/stores/" + name;
}

// A second server, on a port and on a socket file, which trusts everyone and logs each connection.
class BesideProduction : public ProgramTest {
 protected:
  void SetUp() override {
    engines::hand_over(home_.path(), account_);
    engines::run_to_end(
        program({"initdb", "-D", data_, "--no-sync", "-A", "trust", "-U", "postgres"}));
    pid_ = engines::spawn(program({"postgres", "-D", data_, "-p", port_, "-k", home_.path(), "-h",
                                   "127.0.0.1", "-c", "log_connections=on", "-c", "fsync=off"}));
    ASSERT_TRUE(tests::eventually([&] {
      return home_.read("log").find("ready to accept") != std::string::npos;
    })) << home_.read("log");
    folder_.write("store.sql", "CREATE TABLE job AS SELECT generate_series(1, 200) AS id;\n");
    folder_.write("read.sql", "SELECT count(*) FROM job;\n");
  }

  void TearDown() override {
    if (pid_ <= 0) return;
    kill(pid_, SIGQUIT);
    waitpid(pid_, nullptr, 0);
  }

  engines::Command program(Words words) const {
    words[0] = postgres::find_programs("", "") / words[0];
    return {.arguments = words, .log = home_.path() / "log", .account = account_};
  }

  bool was_reached() const {
    return home_.read("log").find("connection received") != std::string::npos;
  }
  std::string url() const { return "postgresql://postgres@127.0.0.1:" + port_ + "/postgres"; }

  Exited migrate_with(const std::string& command, const Words& flags = {},
                      const Words& variables = {}) {
    start(Words{"check", "--setup", "store.sql", "--script", "read.sql", "-t", "20", "--max-stall",
                "3min", "--migration-timeout", "3min", "--migrate-with", command} +
              flags,
          variables);
    return wait();
  }

  // A file of tests/stores/outside, with this server's port.
  std::string aimed_here(const std::string& name) {
    std::string sql = folder_.read(sample_store("outside/" + name));
    sql.replace(sql.find("5499"), 4, port_);
    return folder_.write(name, sql);
  }

  const std::optional<engines::Account> account_ = engines::server_account("postgres");
  tests::Folder home_{"/tmp"};
  const std::string data_ = home_.path() / "data";
  const std::string port_ = std::to_string(engines::free_port());
  pid_t pid_ = 0;
};

TEST_F(BesideProduction, AToolReachesItByNeitherPortNorSocketFileUnlessThatIsAccepted) {
  const std::string by_port = "psql -X -c 'SELECT 1' " + url();
  const std::string by_file = fmt::format("psql -X -c 'SELECT 1' -h {} -p {} postgres postgres",
                                          home_.path().string(), port_);
  EXPECT_THAT(migrate_with(by_port), exits_with(3, "sent no statement to the copy"));
  EXPECT_THAT(migrate_with(by_file), exits_with(3, "sent no statement to the copy"));
  EXPECT_FALSE(was_reached());
  EXPECT_THAT(migrate_with(by_file, {"--no-isolation"}), exits_with(3));
  EXPECT_TRUE(was_reached());
}

TEST_F(BesideProduction, AToolIsRefusedWhereItCannotBeIsolated) {
  // As on a machine that forbids user namespaces.
  const auto refusing =
      folder_.write("bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions'; exit 1\n");
  permissions(refusing, std::filesystem::perms::owner_all);
  const std::string path = std::getenv("PATH");
  setenv("PATH", (refusing.parent_path().string() + ":" + path).c_str(), 1);
  const std::string command = "touch ran; psql -X -c 'CREATE TABLE note ()'";
  EXPECT_THAT(migrate_with(command), exits_with(3, "--no-isolation"));
  EXPECT_TRUE(has_printed("No permissions"));
  EXPECT_FALSE(folder_.has("ran"));
  EXPECT_THAT(migrate_with(command, {"--no-isolation"}), exits_with(0));
  setenv("PATH", path.c_str(), 1);
}

TEST_F(BesideProduction, AToolGetsTheVariableOfAKnownScheduler) {
  EXPECT_THAT(
      migrate_with("psql -X -c 'CREATE TABLE dag ()' \"$AIRFLOW__DATABASE__SQL_ALCHEMY_CONN\"", {},
                   {"AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=" + url()}),
      exits_with(0));
  EXPECT_FALSE(was_reached());
}

// Empty unless HEADROOM_AIRFLOW names an installation of Airflow, which has Alembic too.
std::string airflow_program(const std::string& name) {
  const char* prefix = std::getenv("HEADROOM_AIRFLOW");
  return prefix == nullptr ? "" : std::string(prefix) + "/bin/" + name;
}

TEST_F(BesideProduction, StockAlembicMigratesOnlyTheCopy) {
  const std::string alembic = airflow_program("alembic");
  if (alembic.empty()) GTEST_SKIP() << "HEADROOM_AIRFLOW is not set";
  engines::run_to_end(
      {.arguments = {"/bin/sh", "-c",
                     fmt::format("cd {} && {} init db && sed -i "
                                 "'s|^sqlalchemy.url.*|sqlalchemy.url = {}|' alembic.ini",
                                 folder_.path().string(), alembic, url())},
       .log = folder_.path() / "log"});
  folder_.write("db/versions/a.py",
                "from alembic import op\nrevision = 'a'\ndown_revision = None\n"
                "def upgrade():\n    op.execute('ALTER TABLE job ADD note text')\n");
  EXPECT_THAT(migrate_with(alembic + " upgrade head"), exits_with(3, "sent no statement"));
  EXPECT_THAT(
      migrate_with("sed \"s|^sqlalchemy.url.*|sqlalchemy.url = $DATABASE_URL|\" alembic.ini "
                   ">copy.ini && " +
                   alembic + " -c copy.ini upgrade head"),
      exits_with(0));
  EXPECT_THAT(report_in(folder_).at("gate").dump(), HasSubstr("ADD note"));
  EXPECT_FALSE(was_reached());
}

TEST_F(BesideProduction, StockAirflowMigratesOnlyTheCopy) {
  const std::string airflow = airflow_program("airflow");
  if (airflow.empty()) GTEST_SKIP() << "HEADROOM_AIRFLOW is not set";
  folder_.write("store.sql", "CREATE TABLE ledger AS SELECT generate_series(1, 200) AS id;\n");
  folder_.write("read.sql", "SELECT count(*) FROM ledger;\n");
  folder_.write("airflow/airflow.cfg", "[database]\nsql_alchemy_conn = " + url() + "\n");
  EXPECT_THAT(migrate_with(airflow + " db migrate", {},
                           {"AIRFLOW__CORE__LOAD_EXAMPLES=False", "SCARF_ANALYTICS=False",
                            "DO_NOT_TRACK=1", "AIRFLOW__USAGE_DATA_COLLECTION__ENABLED=False"}),
              exits_with(0));
  EXPECT_THAT(report_in(folder_).at("gate").dump(), HasSubstr("CREATE TABLE task_instance"));
  EXPECT_FALSE(was_reached());
}

TEST_F(BesideProduction, ThePrivateServerReachesItByNoForeignServerSubscriptionOrDblink) {
  const Words stress{"stress", "--script", "read.sql", "-t", "1", "--setup"};
  EXPECT_THAT(
      headroom(stress + Words{aimed_here("store.sql"), "--age", sample_store("outside/age.sql"),
                              "--apply", sample_store("outside/cut.sql")}),
      exits_with(2, "could not connect to server"));
  EXPECT_THAT(headroom(stress + Words{aimed_here("subscribed.sql")}),
              exits_with(2, "could not connect to the publisher"));
  folder_.write("link.sql",
                fmt::format("CREATE EXTENSION dblink;\nSELECT dblink_connect('host={} port={}');",
                            home_.path().string(), port_));
  EXPECT_THAT(headroom(stress + Words{"link.sql"}),
              exits_with(2, "could not establish connection"));
  EXPECT_FALSE(was_reached());
}

class LikeProduction : public ProgramTest {
 protected:
  Exited drop_the_pattern_index(const Words& flags = {}) {
    return headroom(Words{"check", "--migration", sample_store("locale/V2__drop_like.sql"),
                          "--max-stall", "1min"} +
                    store_ + find_ + flags);
  }

  Words store_{"--setup", sample_store("locale/store.sql")};
  const Words find_{"--script", sample_store("locale/find.sql"), "-t", "40"};
};

TEST_F(LikeProduction, ALikeNeedsItsPatternIndexUnlessTheLocaleIsC) {
  EXPECT_THAT(drop_the_pattern_index(), exits_with(1));
  EXPECT_NO_THROW(item_with(report_in(folder_).at("findings"), "rule", "migration-regresses"));
  EXPECT_THAT(drop_the_pattern_index({"--locale", "C"}), exits_with(0));
}

TEST_F(LikeProduction, ADumpGivesItsLocale) {
  const auto dump_in = [&](const std::string& locale) {
    folder_.write(
        "dump.sql",
        fmt::format(
            "--\n-- PostgreSQL database dump\n--\n"
            "CREATE DATABASE jobs WITH TEMPLATE = template0 ENCODING = 'UTF8' LOCALE = '{}';\n"
            "ALTER DATABASE jobs OWNER TO ops;\n\\connect jobs\n{}"
            "-- PostgreSQL database dump complete\n",
            locale, folder_.read(sample_store("locale/store.sql"))));
    return Words{"--setup", "dump.sql"};
  };
  store_ = dump_in("C");
  EXPECT_THAT(drop_the_pattern_index(), exits_with(0));
  store_ = dump_in("en_US.UTF-8");
  EXPECT_THAT(drop_the_pattern_index(), exits_with(1));
}

TEST_F(LikeProduction, ADumpGivesItsDatabasesSettings) {
  folder_.write("dump.sql",
                "--\n-- PostgreSQL database dump\n--\nCREATE DATABASE jobs;\n"
                "ALTER DATABASE jobs SET search_path TO 'queue';\n\\connect jobs\n"
                "CREATE SCHEMA queue;\nCREATE TABLE queue.job (id int);\n"
                "-- PostgreSQL database dump complete\n");
  folder_.write("read.sql", "SELECT count(*) FROM job;\n");
  EXPECT_THAT(headroom({"stress", "--setup", "dump.sql", "--script", "read.sql", "-t", "5"}),
              exits_with(0));
}

TEST_F(LikeProduction, ADumpInAnotherEncodingIsDecodedOnce) {
  const auto loaded = [&](const std::string& declared, const Words& flags) {
    folder_.write("dump.sql", "SET client_encoding = '" + declared +
                                  "';\nCREATE TABLE job (name text CHECK (name = U&'caf\\00E9'));\n"
                                  "INSERT INTO job VALUES ('caf\xE9');\n");
    folder_.write("read.sql", "SELECT count(*) FROM job;\n");
    return headroom(Words{"stress", "--setup", "dump.sql", "--script", "read.sql", "-t", "1"} +
                    flags);
  };
  EXPECT_THAT(loaded("LATIN1", {}), exits_with(0));
  EXPECT_THAT(loaded("LATIN1", {"--encoding", "CP1252"}), exits_with(0));
  EXPECT_THAT(loaded("UTF8", {"--encoding", "CP1252"}), exits_with(2, "says that it is UTF-8"));
}

TEST_F(LikeProduction, ALogInAnotherEncodingIsRefusedUntilThatIsNamed) {
  const std::string prefix = "2024-03-14 10:00:00.000 CET [11] LOG:  ";
  folder_.write("log", prefix + "Dauer: 900.000 ms  Ausf\xFChren <unnamed>: SELECT 1 FROM job\n");
  EXPECT_THAT(headroom({"digest", "log"}), exits_with(2, "--encoding"));
  EXPECT_THAT(headroom({"digest", "log", "--encoding", "CP1252"}), exits_with(0, "900 ms"));
  folder_.write("log", prefix + "duration: 900.000 ms  statement: SELECT 'caf\xE9'\n");
  EXPECT_THAT(headroom({"digest", "log"}), exits_with(0, "900 ms"));
}

TEST_F(LikeProduction, TuneKeepsThePatternIndexAndBuildsOneThatIsMissing) {
  const Words tune =
      Words{"tune", "--script", sample_store("locale/enqueue.sql@4")} + store_ + find_;
  ASSERT_THAT(headroom(tune), exits_with(0));
  for (const char* file : {"headroom-report/apply.sql", "headroom-report/review.sql"}) {
    EXPECT_THAT(folder_.read(file), Not(testing::ContainsRegex("DROP INDEX[^;]*task_name_like")));
  }
  ASSERT_THAT(headroom(tune + Words{"--apply", sample_store("locale/V2__drop_like.sql")}),
              exits_with(0));
  EXPECT_THAT(folder_.read("headroom-report/apply.sql"), HasSubstr("COLLATE \"C\""));
}

TEST_F(LikeProduction, ABackupInDebiansLayoutSaysWhatIsMissingAndTakesItFromAFile) {
  const auto account = engines::server_account("postgres");
  const tests::Folder home("/tmp");
  engines::hand_over(home.path(), account);
  const std::string backup = home.path() / "backup";
  engines::run_to_end(
      {.arguments = {postgres::find_programs("", "") / "initdb", "--no-sync", backup},
       .log = home.path() / "log",
       .account = account});
  std::filesystem::remove(backup + "/postgresql.conf");
  home.write("backup/postgresql.auto.conf", "work_mem = '9MB'\n");
  folder_.write("etc/postgresql.conf",
                "work_mem = 7MB\ndata_directory = '/absent'\ninclude_dir = 'conf.d'\n");
  folder_.write("etc/conf.d/disk.conf", "random_page_cost = 1.25\n");
  folder_.write("one.sql", "SELECT 1;\n");
  const Words stress{"stress", "--from-backup", backup, "--script", "one.sql", "-t", "5"};

  ASSERT_THAT(headroom(stress), exits_with(0, "--server-config"));
  EXPECT_THAT(report_in(folder_).at("not_checked").dump(), HasSubstr("random_page_cost"));
  ASSERT_THAT(headroom(stress + Words{"--server-config", "etc/postgresql.conf"}), exits_with(0));
  const Json settings = report_in(folder_).at("server").at("settings");
  EXPECT_EQ(settings.at("random_page_cost"), "1.25");
  EXPECT_EQ(settings.at("work_mem"), "9MB");
  EXPECT_THAT(headroom(stress + Words{"--server-config", "absent"}), exits_with(2, "absent"));
}

class LeftBehind : public ProgramTest {
 protected:
  LeftBehind() {
    folder_.write("setup.sql", "CREATE TABLE ledger (n int);\n");
    folder_.write("add.sql", "INSERT INTO ledger VALUES (1);\n");
  }

  const Words stress_{"stress", "--setup", "setup.sql", "--script", "add.sql"};
};

TEST_F(LeftBehind, CopiesOnATargetThatWentDownAreNamedAndThenRemoved) {
  postgres::PrivateServer server({}, {});
  const postgres::Conninfo& login = server.conninfo();
  const Words on_target = stress_ + Words{"--target", postgres::to_string(login)};
  const auto admin = postgres::connect(login, {}).session;
  const auto copies = [&] {
    return tests::column_of(
        *admin, "SELECT datname FROM pg_database WHERE datname ^@ 'headroom_' ORDER BY 1");
  };
  const std::string unmarked = "headroom_0123456789ab_1";
  tests::run(*admin, "CREATE DATABASE " + unmarked);
  const std::string hba = tests::value_of(*admin, "SHOW hba_file");
  const std::string welcome = folder_.read(hba);

  start(on_target + Words{"--duration", "3min", "--rate", "20"});
  ASSERT_TRUE(tests::eventually([&] { return has_printed("ops/s"); })) << folder_.read("output");
  const Words in_use = copies();
  int status = -1;
  waitpid(spawn(on_target + Words{"-t", "1", "--out", "other"}, {}, "other.log"), &status, 0);
  EXPECT_EQ(status, 0) << folder_.read("other.log");
  EXPECT_EQ(copies(), in_use);

  // To the run, the server is gone.
  std::ofstream(hba) << "host all all 127.0.0.1/32 reject\n";
  tests::run(*admin, "SELECT pg_reload_conf()");
  ASSERT_TRUE(tests::eventually([&] { return postgres::connect(login, {}).failure.has_value(); }));
  tests::run(*admin,
             "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE pid <> "
             "pg_backend_pid() AND backend_type = 'client backend'");
  const Exited failed = stop_with(SIGINT);
  ASSERT_GT(copies().size(), 1U);
  for (const std::string& name : copies()) {
    if (name != unmarked) {
      EXPECT_THAT(failed, exits_with(3, name));
    }
  }

  std::ofstream(hba) << welcome;
  tests::run(*admin, "SELECT pg_reload_conf()");
  ASSERT_TRUE(tests::eventually([&] { return !postgres::connect(login, {}).failure; }));
  EXPECT_THAT(headroom(on_target + Words{"-t", "1"}), exits_with(0, "an earlier run left"));
  EXPECT_EQ(copies(), Words{unmarked});
}

TEST_F(LeftBehind, OnMariadbOnlyTheMarkedCopyOfARunThatEndedIsRemoved) {
  mariadb::PrivateServer server({});
  mariadb::Host live(server.connection_string(), std::nullopt);
  const std::string in_use = live.create_database();
  const std::string unmarked = "headroom_0123456789ab_1";
  live.probe().run("CREATE DATABASE " + unmarked);
  mariadb::Host(server.connection_string(), std::nullopt).create_database();
  const auto copies = [&] {
    return tests::column_of(live.probe().session(), "SHOW DATABASES LIKE 'headroom%'");
  };
  ASSERT_EQ(copies().size(), 3U);
  server.restart();
  live.probe().run("SELECT 1");

  mariadb::Host(server.connection_string(), std::nullopt).drop_abandoned();
  EXPECT_THAT(copies(), testing::UnorderedElementsAre(in_use, unmarked));
}

TEST_F(LeftBehind, AFullTmpdirIsNamedAsTheCause) {
  if (unshare(CLONE_NEWNS) != 0 ||
      mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      mount("small", scratch_.path().c_str(), "tmpfs", 0, "size=160m,mode=755") != 0) {
    GTEST_SKIP() << "this user cannot mount a small disk";
  }
  folder_.write("setup.sql", "CREATE TABLE ledger (body text);\n");
  folder_.write("add.sql",
                "INSERT INTO ledger SELECT repeat('x', 1500) FROM generate_series(1, 2000);\n");
  EXPECT_THAT(headroom(stress_ + Words{"--duration", "3min"}),
              exits_with(3, "is full. Set TMPDIR"));
  EXPECT_TRUE(is_empty(scratch_.path()));
  folder_.write("setup.sql",
                "CREATE TABLE ledger AS SELECT repeat('x', 1500) FROM generate_series(1, 1e6);\n");
  EXPECT_THAT(headroom(stress_), exits_with(3, "is full. Set TMPDIR"));
  umount2(scratch_.path().c_str(), MNT_DETACH);
}

}  // namespace
}  // namespace headroom::cli
