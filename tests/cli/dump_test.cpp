#include <fmt/core.h>

#include "db/require.h"
#include "engines/postgres/server/private_server.h"
#include "engines/postgres/server/programs.h"
#include "engines/postgres/session.h"
#include "tests/cli/program.h"

// Stores as their own tools dump them.
namespace headroom::cli {
namespace {

class Dumps : public ProgramTest {
 protected:
  Dumps() {
    folder_.write("load.sql",
                  "SELECT 1 AS one FROM job, pg_class WHERE id = 2000 AND relname = 'job_pkey' "
                  "\\gset\n");
  }

  // A server whose store has all that a dump can name and a copy lacks.
  void start_production() {
    const postgres::Conninfo& address =
        production_.emplace(postgres::PrivateServerOptions(), std::stop_token()).conninfo();
    const auto run = [&](const char* database, std::initializer_list<const char*> statements) {
      postgres::Conninfo conninfo = address;
      conninfo["dbname"] = database;
      const auto session = postgres::connect(conninfo, {}).session;
      for (const char* sql : statements) db::require(*session, "build the store", sql);
    };
    run("postgres", {"SET allow_in_place_tablespaces = on", "CREATE TABLESPACE fast LOCATION ''",
                     "CREATE ROLE worker", R"(CREATE DATABASE "our-jobs")",
                     R"(ALTER DATABASE "our-jobs" SET search_path = queue)",
                     R"(ALTER ROLE worker IN DATABASE "our-jobs" SET work_mem = '8MB')"});
    run("our-jobs",
        {"CREATE SCHEMA queue; CREATE TABLE public.version (n int);"
         "CREATE TABLE job (id serial PRIMARY KEY, pad text) TABLESPACE fast;"
         "INSERT INTO job SELECT n, repeat(md5(n::text), 9) FROM generate_series(1, 9000) n;"
         "ALTER TABLE job ENABLE ROW LEVEL SECURITY; GRANT ALL ON job TO worker;"
         "CREATE POLICY own ON job TO worker USING (true);"
         "COMMENT ON POLICY own ON job IS 'all'"});
  }

  std::string url(const std::string& database) const {
    const postgres::Conninfo& address = production_->conninfo();
    return fmt::format("postgresql://{}:{}@{}:{}/{}", address.at("user"), address.at("password"),
                       address.at("host"), address.at("port"), database);
  }

  void shell(const std::string& command) const {
    ASSERT_EQ(std::system(fmt::format("cd '{}' && {}", folder_.path().string(), command).c_str()),
              0);
  }

  void dump(const std::string& flags) const {
    shell(fmt::format("rm -rf dump && '{}/pg_dump' '{}' {}",
                      postgres::find_programs({}, "").string(), url("our-jobs"), flags));
  }

  Exited load(const Words& more = {}) {
    return headroom(Words{"stress", "--setup", "dump", "--script", "load.sql", "-t", "1"} + more);
  }

  std::optional<postgres::PrivateServer> production_;
};

TEST_F(Dumps, LoadInEveryForm) {
  start_production();
  for (const char* flags : {"-Fc -f dump", "-Fd -f dump", "-Ft | gzip > dump", "--clean -f dump",
                            "--clean --create --inserts -f dump"}) {
    dump(flags);
    EXPECT_THAT(load(), exits_with(0)) << flags;
  }
  dump("-Fc -f dump");
  EXPECT_THAT(load({"--engine", "sqlite"}), exits_with(2, "needs --engine postgres"));
}

TEST_F(Dumps, DropNothingOnTheServerThatTheyCameFrom) {
  start_production();
  dump("--clean --create | sed s/worker/stranger/ > dump");
  EXPECT_THAT(load({"--target", url("postgres")}), exits_with(0));
  dump("| grep -q job_pkey");
}

TEST_F(Dumps, AreRefusedWhereTheyAreCutOff) {
  start_production();
  dump("| sed '/Type: CONSTRAINT/,$d' > dump");
  EXPECT_THAT(load(), exits_with(2, "the dump is cut off"));
  dump("-Fc | head -c -1000 > dump");
  EXPECT_THAT(load(), exits_with(2, "dump: the archive is cut off or damaged"));
  dump("-Fd -f dump && rm dump/*.dat.gz");
  EXPECT_THAT(load(), exits_with(2, "dump: the archive is cut off or damaged"));
}

TEST_F(Dumps, GetNoSchemaThatTheLoadCouldNotHaveMeant) {
  folder_.write("dump",
                "SELECT pg_catalog.set_config('search_path', '', false);\nCREATE SCHEMA a;\n"
                "CREATE SCHEMA b;\nCREATE TABLE a.job (id int);\nCREATE TABLE b.job (id int);\n");
  EXPECT_THAT(load(), exits_with(2, "\"job\" does not exist"));
}

TEST_F(Dumps, MayBeASqliteFile) {
  shell("sqlite3 dump 'CREATE TABLE job (id int); INSERT INTO job VALUES (1)' && cp dump before");
  folder_.write("more.sql", "INSERT INTO job VALUES (2);\n");
  folder_.write("load.sql",
                "SELECT id FROM job WHERE id = 2 AND 1 IN (SELECT id FROM job) \\gset\n");
  EXPECT_THAT(load({"--setup", "more.sql"}), exits_with(0));
  EXPECT_THAT(load({"--engine", "sqlite", "--setup", "more.sql"}), exits_with(0));
  EXPECT_THAT(load({"--engine", "postgres"}), exits_with(2, "needs --engine sqlite"));
  EXPECT_EQ(folder_.read("dump"), folder_.read("before"));
}

}  // namespace
}  // namespace headroom::cli
