#include "sql/files/guard.h"

#include <utility>
#include <vector>

#include <gtest/gtest.h>

namespace headroom::loadgen {
namespace {

using Examples = std::vector<std::pair<std::string, std::string>>;

void expect_named(const Examples& examples) {
  for (const auto& [sql, name] : examples) {
    EXPECT_EQ(reaches_outside(sql, Dialect::postgres).value_or("nothing"), name) << sql;
  }
}

TEST(Guard, NamesCommandsOnWhatTheServerShares) {
  expect_named({
      {"alter /* x */ System set work_mem = '1GB'", "ALTER SYSTEM"},
      {"SELECT 1; DROP DATABASE other", "DROP DATABASE"},
      {"ALTER DATABASE other SET work_mem = 1", "ALTER DATABASE"},
      {"CREATE USER app PASSWORD 'secret'", "CREATE USER"},
      {"CREATE USER MAPPING FOR app SERVER s", "CREATE USER MAPPING"},
      {"COMMENT ON ROLE app IS 'x'", "COMMENT ON ROLE"},
      {"CREATE TABLESPACE fast LOCATION '/mnt'", "CREATE TABLESPACE"},
      {"CREATE SUBSCRIPTION s CONNECTION '' PUBLICATION p", "CREATE SUBSCRIPTION"},
      {"CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw", "CREATE SERVER"},
      {"GRANT admin TO app", "GRANT of a role"},
      {"REVOKE CONNECT ON DATABASE other FROM app", "REVOKE ON DATABASE"},
      {"REASSIGN OWNED BY a TO b", "REASSIGN OWNED"},
      {"PREPARE TRANSACTION 'x'", "PREPARE TRANSACTION"},
      {"UPDATE pg_catalog.pg_database SET datallowconn = false", "a change to pg_database"},
      {"LOAD 'auto_explain'", "LOAD"},
  });
}

TEST(Guard, NamesFilesProgramsAndFunctions) {
  expect_named({
      {"COPY t (a, b) FROM '/rows.csv'", "COPY with a file on the server"},
      {"COPY (SELECT a FROM t) TO :file", "COPY with a file on the server"},
      {"COPY t FROM PROGRAM 'true'", "COPY with a program on the server"},
      {"SELECT pg_catalog.PG_TERMINATE_BACKEND (pid) FROM pg_stat_activity",
       "pg_terminate_backend()"},
      {"SELECT * FROM \"dblink\"('', 'SELECT 1') AS t (a int)", "dblink()"},
  });
}

TEST(Guard, LooksIntoBodiesAndWhatTheyExecute) {
  expect_named({
      {"DO $$ BEGIN IF true THEN CREATE ROLE app; END IF; END $$", "CREATE ROLE"},
      {"DO LANGUAGE plpgsql 'BEGIN EXECUTE ''DROP ROLE app''; END'", "DROP ROLE"},
      {"DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET a = 1', name); END $$", "ALTER DATABASE"},
      {"DO $$ DECLARE q text := 'DROP ROLE ' || r; BEGIN EXECUTE q; END $$", "DROP ROLE"},
      {"CREATE FUNCTION f() RETURNS bool AS $f$ SELECT pg_reload_conf() $f$", "pg_reload_conf()"},
      {"CREATE FUNCTION f() RETURNS text BEGIN ATOMIC SELECT pg_read_file('a'); END",
       "pg_read_file()"},
  });
}

TEST(Guard, KeepsQuietOnOrdinarySql) {
  for (const char* sql : {
           "",
           "SELECT 'open",
           "-- ALTER SYSTEM\nSELECT 1 /* ; DROP DATABASE x */",
           "INSERT INTO log VALUES ('; DROP ROLE x', $$pg_terminate_backend(1)$$)",
           "COMMENT ON TABLE t IS 'ALTER SYSTEM'",
           "ALTER TABLE t DROP role, ALTER server TYPE text, DROP database",
           "CREATE TABLE dblink (role text, \"user\" text) TABLESPACE pg_default",
           "SELECT CASE WHEN a THEN copy ELSE load END FROM (SELECT 1) t",
           "COPY t (program) FROM stdin",
           "COPY (SELECT 1 FROM t) TO STDOUT",
           "GRANT SELECT ON database TO app",
           "CREATE EXTENSION IF NOT EXISTS dblink WITH SCHEMA public",
           "SELECT pg_catalog.set_config('search_path', '', false), datname FROM pg_database",
           "DO $$ BEGIN RAISE NOTICE 'drop database x'; note := 'create role'; END $$",
           "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET a = 1', current_database()); END $$",
           "DO $$ BEGIN EXECUTE 'ALTER DATABASE ' || current_database() || ' SET a = 1'; END $$",
       }) {
    EXPECT_EQ(reaches_outside(sql, Dialect::postgres).value_or("nothing"), "nothing") << sql;
  }
}

}  // namespace
}  // namespace headroom::loadgen
