#include "tests/support/mysql.h"

#include "cli/console.h"
#include "engines/mariadb/host.h"
#include "engines/mariadb/private_server.h"
#include "engines/mariadb/url.h"
#include "tests/cli/program.h"
#include "tests/support/refusal.h"

namespace headroom::cli {
namespace {

constexpr const char* kMysqlDump =
    HEADROOM_SOURCE_DIR "/tests/engines/mariadb/cases/mysql-dump.sql";

TEST(MysqlUrl, GivesEachPartToTheDriver) {
  const auto target = mariadb::target_of_url(
      "mysql+pymysql://o%40s:p@s/s%25;}@[::1]:3307/my%20db?ssl-mode=VERIFY_CA&ssl_ca=/ca.pem");
  ASSERT_TRUE(target);
  EXPECT_EQ(target->find(odbc::kUser), "o@s");
  EXPECT_EQ(target->find(odbc::kPassword), "p@s/s%;}");
  EXPECT_EQ(target->find(odbc::kServer), "::1");
  EXPECT_EQ(target->find(odbc::kPort), "3307");
  EXPECT_EQ(target->find(odbc::kDatabase), "my db");
  EXPECT_EQ(target->find({"SSLVERIFY"}), "1");
  EXPECT_EQ(target->find({"SSLCA"}), "/ca.pem");
  EXPECT_EQ(mariadb::target_of_url("MySQL:///jobs?socket=/a/b").value().find({"Socket"}), "/a/b");
  // An option file may give it.
  EXPECT_FALSE(mariadb::target_of_url("mysql://localhost/jobs").value().find(odbc::kPort));
  EXPECT_FALSE(mariadb::target_of_url("postgresql://db/mysql"));
}

TEST(MysqlUrl, ABadOneIsRefusedWithAWholeHintAndNoPassword) {
  for (const auto& [url, cause] : {std::pair{"mysql://u:secret@h:port/d", "port"},
                                   {"mysql://u:secret@h:70000/d", "port"},
                                   {"mysql://u:secret/d", "port"},
                                   {"mysql://u:secret%@h/d", "has a %"},
                                   {"mysql://u:secret%00@h/d", "has a %"},
                                   {"mysql://h/d?password=secret", "an option other than"},
                                   {"mysql://h/d?ssl-mode=secret", "ssl-mode"}}) {
    const std::string refusal = tests::refusal_of([given = url] { mariadb::target_of_url(given); });
    EXPECT_THAT(refusal, testing::AllOf(testing::HasSubstr(cause),
                                        testing::Not(testing::HasSubstr("secret"))));
    EXPECT_EQ(without_passwords(refusal), refusal);
  }
  EXPECT_EQ(without_passwords("mysql://u@h:1/d or mysql://u@s:12/secret@h"),
            "mysql://u@h:1/d or mysql://u@s:***@h");
}

class OnMysqlOrMariadb : public ProgramTest {
 protected:
  // With the store `jobs`, and the login `reader`, who may only read it. Returns HOST:PORT.
  std::string serve(Dialect dialect) {
    server_.emplace(mariadb::PrivateServerOptions{.dialect = dialect});
    mariadb::Host host(server_->connection_string(), server_->files());
    for (const char* sql : {"CREATE DATABASE jobs", "CREATE TABLE jobs.`jöb` (id int PRIMARY KEY)",
                            "CREATE USER reader@'127.0.0.1' IDENTIFIED BY 'se@cr/et#1'",
                            "GRANT SELECT ON jobs.* TO reader@'127.0.0.1'"}) {
      host.probe().run(sql);
    }
    return "127.0.0.1:" + std::to_string(host.address().port);
  }

  void expect_to_inspect(Dialect dialect, const std::string& product) {
    const std::string address = serve(dialect);
    const auto inspect = [&](const std::string& start) {
      Exited exited =
          headroom({"inspect", start + address + "/jobs", "--duration", "200ms", "--out", "out"});
      EXPECT_THAT(exited.output + folder_.read("out/report.json"),
                  testing::Not(testing::HasSubstr("cr/et")));
      return exited;
    };
    // The server says what it is, whatever the scheme.
    EXPECT_THAT(inspect("mysql://reader:se%40cr%2Fet%231@"), exits_with(0, "jobs on " + product));
    EXPECT_THAT(inspect("mariadb://reader@"), exits_with(3, "Access denied"));
    folder_.write(
        ".my.cnf",
        "[client]\nuser = reader\npassword = \"se@cr/et#1\"\ndefault-character-set = latin1\n");
    EXPECT_THAT(inspect("mariadb://"), exits_with(0, "jobs on " + product));
    EXPECT_THAT(folder_.read("out/report.json"), testing::HasSubstr("jöb"));
    EXPECT_THAT(inspect("mysql://reader:wrong@"), exits_with(3, "Access denied"));
    folder_.write(".my.cnf", folder_.read(".my.cnf") +
                                 "port = " + address.substr(address.find(':') + 1) + "\n");
    EXPECT_THAT(headroom({"inspect", "mysql://127.0.0.1/jobs", "--duration", "200ms"}),
                exits_with(0, "jobs on " + product));
    // This server has no certificate.
    EXPECT_THAT(headroom({"inspect", "mysql://" + address + "/jobs?ssl-mode=REQUIRED"}),
                exits_with(3, "TLS"));
  }

  Words load_of_dump() {
    folder_.write("work.sql", "SELECT state FROM job WHERE id = 1;");
    return {"stress", "--setup", kMysqlDump, "--script", "work.sql", "-t", "20"};
  }

  std::optional<mariadb::PrivateServer> server_;
};

TEST_F(OnMysqlOrMariadb, InspectTakesAUrlAndAnOptionFileOnMariadb) {
  expect_to_inspect(Dialect::mariadb, "MariaDB");
}

TEST_F(OnMysqlOrMariadb, InspectTakesAUrlAndAnOptionFileOnMysql) {
  if (!tests::has_mysql()) GTEST_SKIP() << tests::kNoMysql;
  expect_to_inspect(Dialect::mysql, "MySQL 8");
}

TEST_F(OnMysqlOrMariadb, ADumpOfMysqlLoadsOnAMysqlTarget) {
  if (!tests::has_mysql()) GTEST_SKIP() << tests::kNoMysql;
  serve(Dialect::mysql);
  const Words target{"--target", "odbc:" + server_->connection_string().text()};
  EXPECT_THAT(headroom(load_of_dump() + target), exits_with(0, "on MySQL 8"));
  EXPECT_THAT(headroom(load_of_dump() + target + Words{"--engine", "mariadb"}),
              exits_with(2, "--target is MySQL"));
}

TEST_F(OnMysqlOrMariadb, ADumpForAnotherEngineNamesItsOwn) {
  for (const char* engine : {"postgres", "mariadb", "sqlite"}) {
    EXPECT_THAT(headroom(load_of_dump() + Words{"--engine", engine}),
                exits_with(2, "needs --engine mysql"));
  }
  for (const auto& [head, engine] :
       {std::pair{"-- MySQL dump 10.19\n-- Server version\t10.3.39-MariaDB\r\n", "mariadb"},
        {"--\n-- PostgreSQL database dump\n--\n", "postgres"}}) {
    folder_.write("dump.sql", std::string(head) + "CREATE TABLE job (id int, state int);");
    EXPECT_THAT(
        headroom({"stress", "--engine", "sqlite", "--setup", "dump.sql", "--script", "work.sql"}),
        exits_with(2, std::string("needs --engine ") + engine));
  }
}

TEST_F(OnMysqlOrMariadb, AMigrationThatNamesItsDatabaseIsToldToLeaveItOut) {
  folder_.write("store.sql", "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2);");
  folder_.write("work.sql", "SELECT id FROM t WHERE id = 1;");
  const auto check = [&](const char* migration) {
    return headroom({"check", "--engine", "mariadb", "--setup", "store.sql", "--script", "work.sql",
                     "--transactions", "20", "--migration", folder_.write("m.sql", migration)});
  };
  EXPECT_THAT(check("ALTER TABLE `Acct`.t ADD n int;"), exits_with(1, "leave 'Acct.' out"));
  EXPECT_THAT(check("UPDATE gone SET gone.n = 1;").output,
              testing::Not(testing::HasSubstr("is not called")));
}

TEST_F(OnMysqlOrMariadb, SaysWhatIsWrongWithAUrlOrAFolder) {
  EXPECT_THAT(headroom({"inspect", "oracle://u:secret@h/d"}),
              exits_with(2, "user@host:5432/postgres. In a password"));
  create_symlink(folder_.write("mariadbd", "#!/bin/sh\n"), folder_.path() / "mysqld");
  permissions(folder_.path() / "mariadbd", std::filesystem::perms(0755));
  EXPECT_THAT(headroom({"stress", "--engine", "mysql", "--mysql-bin", "."}),
              exits_with(2, "holds no mysqld"));
  EXPECT_THAT(headroom({"stress", "--mysql-bin", "."}), exits_with(2, "needs --engine mysql"));
}

}  // namespace
}  // namespace headroom::cli
