#include "tests/engines/contract/subjects.h"

#include <cstdlib>

#include "engines/mariadb/engine.h"
#include "engines/odbc/session.h"
#include "engines/postgres/engine.h"
#include "engines/sqlite/engine.h"
#include "engines/sqlserver/engine.h"
#include "tests/support/mysql.h"
#include "tests/support/postgres_target.h"

namespace headroom::contract {
namespace {

Running postgres_through_odbc() {
  auto server = std::make_shared<tests::PostgresTarget>();
  return {server, postgres::use_server_through_odbc(server->target())};
}

std::vector<EngineUnderTest> all_subjects() {
  return {
      {.name = "postgres",
       .start = [] { return Running{.engine = postgres::start_private_server({}, {})}; },
       .text_type = "text",
       .begin = "BEGIN",
       .endless = "SELECT pg_sleep(600)"},
      {.name = "postgres_odbc",
       .start = postgres_through_odbc,
       .use = postgres::use_server_through_odbc,
       .text_type = "text",
       .begin = "BEGIN",
       .endless = "SELECT pg_sleep(600)"},
      {.name = "mariadb",
       .dialect = Dialect::mariadb,
       .start = [] { return Running{.engine = mariadb::start_private_server({})}; },
       .use = mariadb::use_server,
       .text_type = "longtext CHARACTER SET utf8mb4",
       .begin = "START TRANSACTION",
       .endless = "SELECT sum(crc32(seq)) FROM seq_1_to_100000000000"},
      {.name = "mysql",
       .dialect = Dialect::mysql,
       .start =
           [] {
             if (!tests::has_mysql()) return Running{.why_absent = tests::kNoMysql};
             return Running{.engine = mariadb::start_private_server({.dialect = Dialect::mysql})};
           },
       .use = mariadb::use_server,
       .text_type = "longtext CHARACTER SET utf8mb4",
       .begin = "START TRANSACTION",
       .endless = "SELECT /*+ SET_VAR(cte_max_recursion_depth = 4294967295) */ count(*) FROM (WITH "
                  "RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1e9) "
                  "SELECT i FROM n) counted"},
      {.name = "sqlite",
       .dialect = Dialect::sqlite,
       .start = [] { return Running{.engine = sqlite::start_private_engine({})}; },
       .use = sqlite::use_place,
       .text_type = "text",
       .begin = "BEGIN IMMEDIATE",
       .endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1e10) "
                  "SELECT count(*) FROM n"},
      {.name = "sqlserver",
       .dialect = Dialect::sqlserver,
       .use = sqlserver::use_server,
       .text_type = "nvarchar(max)",
       .begin = "BEGIN TRANSACTION",
       .endless = "WAITFOR DELAY '00:10:00'"},
  };
}

std::optional<odbc::ConnectionString> users_target() {
  const char* given = std::getenv("HEADROOM_CONTRACT_TARGET");
  if (!given) return std::nullopt;
  const std::string_view text = given;
  return odbc::ConnectionString::parse(text.substr(text.starts_with("odbc:") ? 5 : 0));
}

}  // namespace

const std::vector<EngineUnderTest>& subjects() {
  static const std::vector<EngineUnderTest> chosen = [] {
    std::vector<EngineUnderTest> all = all_subjects();
    const std::optional<odbc::ConnectionString> target = users_target();
    const Dialect dialect = target ? odbc::dialect_of_server(*target) : Dialect::postgres;
    std::erase_if(all, [&](const EngineUnderTest& subject) {
      return target ? !subject.use || subject.dialect != dialect : !subject.start;
    });
    return all;
  }();
  return chosen;
}

Running start(const EngineUnderTest& subject) {
  const std::optional<odbc::ConnectionString> target = users_target();
  return target ? Running{.engine = subject.use(*target)} : subject.start();
}

}  // namespace headroom::contract
