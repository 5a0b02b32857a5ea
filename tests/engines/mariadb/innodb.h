#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "db/migration.h"
#include "engines/mariadb/database.h"
#include "sql/files/sql_file.h"
#include "tests/support/mysql.h"
#include "tests/support/sql.h"

// A small store on a private MariaDB or MySQL.
namespace headroom::mariadb {

inline constexpr const char* kStore = R"(
  CREATE TABLE job (id int AUTO_INCREMENT PRIMARY KEY, lane int NOT NULL, body varchar(200),
                    twice int AS (lane * 2), KEY by_body (body(10), lane DESC));
  INSERT INTO job (lane, body) SELECT 1 + 2 * (seq % 2), repeat('x', 150)
    FROM json_table(concat('[', repeat('0,', 7999), '0]'), '$[*]' COLUMNS (seq FOR ORDINALITY)) series;
  CREATE TABLE `the log` (job int, FOREIGN KEY (job) REFERENCES job (id) ON DELETE CASCADE);
  CREATE VIEW inner_view AS SELECT id FROM job;
  CREATE VIEW a_view AS SELECT id FROM inner_view;
  CREATE TRIGGER logged AFTER INSERT ON job FOR EACH ROW BEGIN INSERT INTO `the log` VALUES (new.id); END;
  CREATE PROCEDURE count_lane(n int) BEGIN SELECT count(*) FROM job WHERE lane = n; END;
  INSERT INTO job (lane) VALUES (1);
  ANALYZE TABLE job;
)";

class OnInnodb : public testing::Test {
 protected:
  static void TearDownTestSuite() { servers.clear(); }

  void open(Dialect dialect) {
    if (!is_mariadb(dialect) && !tests::has_mysql()) GTEST_SKIP() << tests::kNoMysql;
    server = &servers
                  .try_emplace(dialect,
                               PrivateServerOptions{
                                   .settings = {{"performance_schema_digests_size", "1000"}},
                                   .dialect = dialect})
                  .first->second;
    host_.emplace(server->connection_string(), server->files());
    users_host_.emplace(server->connection_string(), std::nullopt);
    database_ = create_database(*host_);
    session_ = db::open_session(*database_);
    fill(*session_);
  }

  static bool is_mariadb(Dialect dialect) { return dialect == Dialect::mariadb; }
  bool is_mariadb() const { return is_mariadb(host_->flavour().dialect); }

  void fill(db::Session& session) const {
    for (const std::string& sql : statements_of(kStore, host_->flavour().dialect))
      tests::run(session, sql);
  }

  static db::StatementCounters counted(db::Database& database, std::string_view words) {
    for (const db::StatementCounters& one : database.probes()->statements()) {
      if (one.sql.find(words) != std::string::npos) return one;
    }
    return {};
  }

  // Its lock, and whether it is held during work on the table.
  std::string traced(db::MigrationProbes& probes, const std::string& sql) {
    MigrationStep step{.sql = sql};
    const db::Result result = probes.trace(
        *session_, [&] { return session_->run(sql, {}, db::Fetch::count); }, step);
    if (!result.ok()) return result.failure->message;
    return (step.locks.empty() ? "no lock" : step.locks[0].mode) +
           (step.work.empty() ? "" : " at work");
  }

  static inline std::map<Dialect, PrivateServer> servers;
  PrivateServer* server = nullptr;
  std::optional<Host> host_;
  std::optional<Host> users_host_;  // as --target would see it
  std::unique_ptr<db::Database> database_;
  std::unique_ptr<db::Session> session_;
};

class OnMariadb : public OnInnodb {
  void SetUp() override { open(Dialect::mariadb); }
};

class OnMysql : public OnInnodb {
  void SetUp() override { open(Dialect::mysql); }
};

class OnEither : public OnInnodb, public testing::WithParamInterface<Dialect> {
  void SetUp() override { open(GetParam()); }
};

}  // namespace headroom::mariadb
