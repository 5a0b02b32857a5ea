#include <gmock/gmock.h>

#include "loadgen/script/script.h"
#include "sql/files/guard.h"
#include "sql/files/sql_file.h"
#include "tests/loadgen/script/folder.h"

namespace headroom::loadgen {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using enum Dialect;

std::string refusal(const std::string& text, Dialect dialect) {
  return refusal_of([&] { statements_of(text, dialect); });
}

TEST(MariadbFile, KnowsItsQuotesAndComments) {
  EXPECT_THAT(
      statements_of("# it's; a comment\nINSERT INTO `a;b` VALUES ('it\\'s;', \"x\\\";\");\n"
                    "SELECT 5--1; /* not /* nested */ SELECT $a$; -- it's over",
                    mariadb),
      ElementsAre("INSERT INTO `a;b` VALUES ('it\\'s;', \"x\\\";\")", "SELECT 5--1", "SELECT $a$"));
}

TEST(MariadbFile, EndsABodyAtItsDelimiterOrElseAtItsEnd) {
  const std::string body =
      "CREATE PROCEDURE p() BEGIN IF a THEN SET b = CASE c WHEN 1 THEN new.end END; END IF;\n"
      "  CASE d WHEN 1 THEN BEGIN DO 1; END; END CASE; END";
  EXPECT_THAT(statements_of("delimiter $$\n" + body + "$$\nDELIMITER ;\nBEGIN; DO 2", mariadb),
              ElementsAre(body, "BEGIN", "DO 2"));
  EXPECT_THAT(statements_of(body + "; DO 2;", mariadb), ElementsAre(body, "DO 2"));
  EXPECT_THAT(refusal("DO 1;\nCREATE PROCEDURE p() BEGIN DO 1;", mariadb),
              HasSubstr(":2: this BEGIN has no END"));
}

TEST(MariadbFile, LeavesOutWhatADumpSaysOfItsServer) {
  const std::string dump =
      "/*M!999999\\- enable the sandbox mode */ \n-- MariaDB dump 10.19\n"
      "/*!40101 SET NAMES utf8mb4 */;\nCREATE DATABASE /*!32312 IF NOT EXISTS*/ `prod`;\nUSE "
      "`prod`;\n"
      "DELIMITER ;;\n/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`localhost`*/ /*!50003 TRIGGER t\n"
      "BEFORE INSERT ON a FOR EACH ROW BEGIN DO 1; END */;;\nDELIMITER ;\nUSE `prod`;\n";
  EXPECT_THAT(statements_of(dump, mariadb),
              ElementsAre("/*!40101 SET NAMES utf8mb4 */",
                          AllOf(HasSubstr("DO 1; END */"), Not(HasSubstr("root")))));
  EXPECT_THAT(refusal(dump + "USE `other`;", mariadb), HasSubstr(":11: USE is refused"));
  EXPECT_THAT(refusal("USE prod;", mariadb), HasSubstr(":1: USE is refused"));
}

TEST(SqliteFile, ReadsADumpWithATrigger) {
  const std::string trigger =
      "CREATE TRIGGER t AFTER INSERT ON a BEGIN UPDATE b SET n = CASE WHEN 1 THEN 2 END; END";
  EXPECT_THAT(
      statements_of(".bail on\nBEGIN TRANSACTION;\nINSERT INTO [a;b] VALUES ('\\');\n" + trigger +
                        ";\nCOMMIT;",
                    sqlite),
      ElementsAre("BEGIN TRANSACTION", "INSERT INTO [a;b] VALUES ('\\')", trigger, "COMMIT"));
  EXPECT_THAT(refusal("SELECT 1;\n.shell ls\n", sqlite),
              HasSubstr(":2: the client command .shell"));
}

TEST(SqlServerFile, SplitsOnlyAtGo) {
  EXPECT_THAT(
      statements_of("USE [prod]\nGO\nDECLARE @a int; SELECT '\nGO\n', [it's];\n  go -- next\n"
                    "SELECT 1\nGOTO done",
                    sqlserver),
      ElementsAre("DECLARE @a int; SELECT '\nGO\n', [it's];", "SELECT 1\nGOTO done"));
}

TEST(ScriptInADialect, FindsItsVariablesAndTimeouts) {
  const Script script = parse_script(
      "# don't :stop\nSET @@session.max_statement_time = 0.5;\nSELECT 'it\\'s', @n := :client_id "
      "FROM `t`;",
      "s.sql", mariadb);
  ASSERT_EQ(script.statements().size(), 2);
  EXPECT_EQ(script.statements()[0].sets, ScriptStatement::Sets::statement_timeout);
  EXPECT_EQ(script.statements()[1].sql, "SELECT 'it\\'s', @n := $1 FROM `t`");
  EXPECT_EQ(builtin_script("tpcb", mariadb).statements().back().text, "COMMIT");
}

TEST(GuardInADialect, NamesWhatLeavesTheDatabase) {
  for (const char* sql : {"DROP DATABASE prod",
                          "/*!40000 DROP SCHEMA prod */",
                          "SET GLOBAL read_only = 1",
                          "SET a = 1, @@global.b = 2",
                          "SET a = 1, GLOBAL b = 2",
                          "KILL 7",
                          "INSERT IGNORE INTO `prod`.jobs VALUES (1)",
                          "UPDATE a, prod.jobs SET n = 1",
                          "UPDATE a JOIN b ON a.id = b.id, prod.jobs SET n = 1",
                          "DELETE FROM prod.jobs",
                          "TRUNCATE prod.jobs",
                          "DROP TABLE IF EXISTS a, prod.jobs",
                          "RENAME TABLE a TO prod.a",
                          "CREATE INDEX i ON prod.jobs (n)",
                          "SELECT prod.purge(1)",
                          "SELECT 1 INTO OUTFILE 'x'",
                          "UPDATE :db.jobs SET n = 1",
                          "SET STATEMENT max_statement_time=1 FOR UPDATE prod.jobs SET n = 1",
                          "CREATE TABLE t (n int) ENGINE=FEDERATED",
                          "CREATE TRIGGER t AFTER INSERT ON a FOR EACH ROW DELETE FROM prod.jobs",
                          "CREATE PROCEDURE p() BEGIN IF a THEN FLUSH LOGS; END IF; END",
                          "EXECUTE IMMEDIATE 'DROP TABLE prod.jobs'"}) {
    EXPECT_TRUE(reaches_outside(sql, mariadb)) << sql;
  }
  EXPECT_EQ(reaches_outside("ATTACH 'x.db' AS x", sqlite), "ATTACH");
  for (const char* sql :
       {"SELECT 1 USE master", "DELETE prod.dbo.jobs", "UPDATE prod..jobs SET n = 1",
        "UPDATE TOP (1) prod.dbo.jobs SET n = 1", "DELETE TOP (5) PERCENT prod.dbo.jobs",
        "EXEC @rc = prod.dbo.purge", "UPDATE STATISTICS prod.dbo.jobs",
        "EXEC ('DROP DATABASE prod')", "EXEC master..xp_cmdshell 'dir'"}) {
    EXPECT_TRUE(reaches_outside(sql, sqlserver)) << sql;
  }
}

TEST(GuardInADialect, PassesWhatOnlyLooksLikeThat) {
  for (const char* sql :
       {"SELECT a.n, extract(YEAR FROM a.due), @@global.port FROM a ORDER BY a.n, b.n",
        "SELECT 1 FROM a JOIN b ON a.id = b.id AND (a.n, b.n) = (1, 2)",
        "UPDATE a, b SET a.n = b.n, a.m = replace(b.m, 'x', 'y') WHERE a.s LIKE b.s",
        "INSERT INTO a (n) SELECT b.n FROM b ON DUPLICATE KEY UPDATE a.n = 1, a.m = 2",
        "DELETE a.* FROM a USE INDEX (i) WHERE n = 1",
        "INSERT INTO a VALUES ('DROP DATABASE prod')",
        "CREATE TRIGGER t BEFORE UPDATE ON a FOR EACH ROW SET new.n = old.n, new.m = 1",
        "CREATE VIEW v AS SELECT a.n, a.m FROM a JOIN b ON a.id = b.id",
        "SELECT 1 FROM information_schema.tables"}) {
    EXPECT_EQ(reaches_outside(sql, mariadb), std::nullopt) << sql;
  }
  EXPECT_EQ(
      reaches_outside("ALTER DATABASE CURRENT SET QUERY_STORE = ON; UPDATE dbo.jobs SET n = 1",
                      sqlserver),
      std::nullopt);
}

}  // namespace
}  // namespace headroom::loadgen
