#include <cstdlib>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "engines/odbc/session.h"
#include "engines/odbc/sql_text.h"
#include "engines/postgres/engine.h"
#include "engines/postgres/odbc_session.h"
#include "tests/support/folder.h"
#include "tests/support/postgres_target.h"
#include "tests/support/refusal.h"
#include "tests/support/sql.h"

namespace headroom::odbc {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using tests::refusal_of;

// unixODBC reads this variable once, so it is set before any test runs.
const tests::Folder kSettings;
const int kUsesOurDataSources = setenv("ODBCINI", kSettings.write("odbc.ini", "").c_str(), 1);

TEST(ConnectionString, ReadsBracesSpacesAndOtherSpellings) {
  const auto target = ConnectionString::parse(
      " driver={PostgreSQL Unicode}; ServerName = db ;;Password={a;b}}c{'\"} ;uid=it's;UID=second");
  EXPECT_EQ(target.find(kDriver), "PostgreSQL Unicode");
  EXPECT_EQ(target.find(kServer), "db");
  EXPECT_EQ(target.find(kPassword), "a;b}c{'\"");
  EXPECT_EQ(target.find(kUser), "it's");
  EXPECT_EQ(target.find(kPort), std::nullopt);
  EXPECT_EQ(target.without_password("no: a;b}c{'\"!"), "no: ***!");
  EXPECT_EQ(ConnectionString::parse("jobs").find(kDataSource), "jobs");
}

RC_GTEST_PROP(ConnectionString, KeepsAnyPassword, ()) {
  const auto password =
      *rc::gen::container<std::string>(rc::gen::elementOf(std::string("{};='\" a%")));
  const auto again = ConnectionString::parse(
      ConnectionString().set(kPassword, password).set(kServer, "db").text());
  RC_ASSERT(again.find(kPassword).value() == password);
  RC_ASSERT(again.find(kServer).value() == "db");
}

TEST(ConnectionString, DoublesABraceForEveryDriverButFreeTds) {
  EXPECT_THAT(ConnectionString::parse("Driver=FreeTDS;PWD={a}}b;c}").text(),
              HasSubstr("PWD={a}b;c};"));
  EXPECT_THAT(ConnectionString::parse("Driver=Other;PWD={a}}b;c}").text(),
              HasSubstr("PWD={a}}b;c};"));
}

TEST(ConnectionString, RefusesWhatItCannotSplitWithoutQuotingIt) {
  for (const char* text :
       {"PWD={secret;Server=db", "PWD=a;secret;Server=db", "PWD={a}secret", "=secret"}) {
    EXPECT_THAT(refusal_of([&] { ConnectionString::parse(text); }),
                AllOf(HasSubstr("braces"), Not(HasSubstr("secret"))))
        << text;
  }
}

TEST(Drivers, AMissingOneNamesItsPackage) {
  const auto refusal = [](const char* text) {
    return refusal_of([&] { dialect_of_server(ConnectionString::parse(text)); });
  };
  EXPECT_THAT(refusal("Driver=MariaDB 99"), HasSubstr("odbc-mariadb"));
  EXPECT_THAT(refusal("Driver={ODBC Driver 99 for SQL Server}"), HasSubstr("msodbcsql18"));
  EXPECT_THAT(refusal("Driver=/absent/libsqlite3odbc.so"), HasSubstr("libsqliteodbc"));
  EXPECT_THAT(refusal("Driver=PostgreSQL 99 PWD=secret"),
              AllOf(HasSubstr("odbc-postgresql"), Not(HasSubstr("secret"))));
  EXPECT_THAT(refusal("DSN=absent"), HasSubstr("no data source"));
  EXPECT_THAT(refusal("UID=ops"), HasSubstr("Driver=NAME"));
}

TEST(SqlText, ReplacesOnlyWhatTheEngineWouldTakeForAParameter) {
  const SqlText text =
      translate("SELECT $2, a$1, '$1''$1', E'\\'$1', $f$ $1 $f$, /* /* */ $1 */ x[$1], $2",
                Dialect::postgres, true);
  EXPECT_EQ(text.sql, "SELECT ?, a$1, '$1''$1', E'\\'$1', $f$ $1 $f$, /* /* */ $1 */ x[?], ?");
  EXPECT_THAT(text.markers, ElementsAre(1, 0, 1));
  EXPECT_EQ(translate("SELECT '\\'$1', `$1`, 1--$1 # $1", Dialect::mariadb, true).sql,
            "SELECT '\\'$1', `$1`, 1--? # $1");
  EXPECT_EQ(translate("SELECT [a]]$1], '\\', $1", Dialect::sqlserver, true).sql,
            "SELECT [a]]$1], '\\', ?");
  EXPECT_EQ(translate("PREPARE p AS SELECT $1", Dialect::postgres, false).sql,
            "PREPARE p AS SELECT $1");
}

TEST(SqlText, FollowsTransactions) {
  struct Case {
    Dialect dialect;
    const char* sql;
    bool was_open;
    bool is_open;
  };
  using enum Dialect;
  for (const Case& one :
       {Case{postgres, "begin; SELECT 'commit'", false, true},
        {postgres, "BEGIN; SELECT CASE WHEN true THEN 1 END; END", false, false},
        {postgres, "ROLLBACK TO SAVEPOINT s", true, true},
        {postgres, "COMMIT AND CHAIN", true, true},
        {mariadb, "START TRANSACTION READ ONLY", false, true},
        {mariadb, "BEGIN NOT ATOMIC SELECT 1; END", false, false},
        {mariadb, "CREATE PROCEDURE p() BEGIN DO 1; START TRANSACTION; END", false, false},
        {sqlserver, "IF 1 = 1 BEGIN SELECT 1 END", false, false},
        {sqlserver, "SET NOCOUNT ON BEGIN TRAN UPDATE t SET a = 1", false, true},
        {sqlserver, "IF @@TRANCOUNT > 0 ROLLBACK", true, false}}) {
    EXPECT_EQ(translate(one.sql, one.dialect, false).transaction.leaves_open(one.was_open, true),
              one.is_open)
        << one.sql;
  }
  EXPECT_TRUE(
      translate("BEGIN; oops; COMMIT", postgres, false).transaction.leaves_open(false, false));
  EXPECT_FALSE(translate("COMMIT", postgres, false).transaction.leaves_open(true, false));
}

TEST(PostgresThroughOdbc, TakesADataSourceAndMeasuresItsDriver) {
  ASSERT_EQ(kUsesOurDataSources, 0);
  const tests::PostgresTarget server;
  const postgres::Conninfo& login = server.conninfo();
  kSettings.write("odbc.ini",
                  "[jobs]\nDriver=" + installed_driver(Dialect::postgres) +
                      "\nServername=127.0.0.1\nPort=" + login.at("port") +
                      "\nDatabase=postgres\nUsername=" + login.at("user") +
                      "\nPassword=a%3bb%7dc%7bd%27e%22f%3dg+%2541%2b%c3%a9%7d%7d%3bPWD%3dx\n");
  ConnectionString target = ConnectionString::parse("jobs");
  EXPECT_EQ(dialect_of_server(target), Dialect::postgres);
  EXPECT_EQ(postgres::conninfo_of(target).at("password"), tests::PostgresTarget::kPassword);

  const auto engine = postgres::use_server_through_odbc(target);
  const auto database = engine->create_database();
  EXPECT_THAT(database->probes()->server().driver, HasSubstr("psqlodbc"));
  EXPECT_GT(database->probes()->driver_cost().value().library_statement_ms, 0);
  // The driver would take this operator for a parameter, so files of SQL go round it.
  EXPECT_EQ(tests::value_of(*db::open_session(*database), "SELECT '{\"a\": 1}'::jsonb ? 'a'"), "t");

  const Failure refused =
      postgres::connect_through_odbc(target.set(kPassword, "wrong;secret"), "postgres", {})
          .failure.value();
  EXPECT_THAT(refused.message, AllOf(HasSubstr("password"), Not(HasSubstr("secret"))));
}

}  // namespace
}  // namespace headroom::odbc
