#include "sql/mask.h"

#include <random>

#include <gmock/gmock.h>

#include "sql/shapes/shape.h"

namespace headroom::shapes {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(Normalize, NumbersLiteralsAfterTheParameters) {
  EXPECT_EQ(normalize("SELECT a -- why\n FROM t WHERE b = $2 AND c = 'x''y' AND d = -1.5e3;",
                      Dialect::postgres),
            "SELECT a FROM t WHERE b = $2 AND c = $3 AND d = $4");
}

TEST(Normalize, KeepsNumbersThatAreGrammar) {
  EXPECT_EQ(normalize("SELECT a::numeric(9, 2), true FROM t ORDER BY 1 LIMIT 5", Dialect::postgres),
            "SELECT a::numeric(9, 2), true FROM t ORDER BY 1 LIMIT $1");
}

TEST(Normalize, HidesEveryStyleOfString) {
  for (const char* sql :
       {"SELECT E'a\\'secret'", "SELECT $x$ secret $x$", "SELECT 'secret", "SELECT 'it\\'s secret'",
        "ALTER ROLE a PASSWORD \"secret\"", "SELECT 1 /* a /* b */ secret */"}) {
    EXPECT_THAT(normalize(sql, Dialect::postgres), Not(HasSubstr("secret"))) << sql;
  }
}

TEST(Normalize, HidesTheBareWordsThatExecTakesForStrings) {
  const auto shown = [](const char* sql) { return normalize(sql, Dialect::sqlserver); };
  EXPECT_EQ(shown("EXEC @r = jobs..p secret, @a = [secret], @b = @c OUTPUT, -1, NULL, secret"),
            "EXEC @r = jobs..p $1, @a = $2, @b = @c OUTPUT, $3, NULL, $4");
  EXPECT_EQ(shown("EXEC dbo.p SELECT a, b FROM t"), "EXEC dbo.p SELECT a, b FROM t");
}

TEST(Normalize, HidesTsqlsMoneyAndItsStringsInDoubleQuotes) {
  const auto shown = [](const char* sql) { return normalize(sql, Dialect::sqlserver); };
  EXPECT_EQ(shown(R"(UPDATE t SET a = "secret", b = $12.50, c = £3)"),
            "UPDATE t SET a = $1, b = $2, c = $3");
  EXPECT_EQ(shown("UPDATE t SET a = $500, b = $98765432109 WHERE c = $1"),
            "UPDATE t SET a = $2, b = $3 WHERE c = $1");
  EXPECT_EQ(shown(R"(SELECT "a" FROM "t")"), R"(SELECT "a" FROM "t")");
}

TEST(Normalize, TakesAnyBytesAndLeavesOneLine) {
  const std::string_view alphabet = "'\"`$\\-/*;()[], \n\r\t1e.aU&?\xEF\xBB\xBF";
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string sql(random() % 24, ' ');
    for (char& c : sql) c = alphabet[random() % alphabet.size()];
    EXPECT_EQ(normalize(sql, Dialect::postgres).find_first_of("\r\n"), std::string::npos) << sql;
  }
}

TEST(ClassKey, MatchesTheClientsTextToTheServers) {
  const std::string sent = "update T set a = -1, b = NULL where c in (1, 2, 3) and d is null";
  EXPECT_EQ(
      class_key(sent, Dialect::postgres),
      class_key("UPDATE t SET a = $1, b = $2 WHERE c IN ($3) AND d IS NULL", Dialect::postgres));
  EXPECT_EQ(class_key(sent, Dialect::postgres),
            class_key(normalize(sent, Dialect::postgres), Dialect::postgres));
  EXPECT_NE(class_key("SELECT a FROM t1", Dialect::postgres),
            class_key("SELECT a FROM t2", Dialect::postgres));
}

TEST(WithoutLiterals, MasksAPlansCondition) {
  EXPECT_EQ(without_literals("((lane = 3) AND (owner = 'kim'::text))", Dialect::postgres),
            "((lane = ?) AND (owner = ?::text))");
}

std::vector<std::string> sql_in(const Definition& function) {
  std::vector<std::string> all;
  for (const Embedded& one : statements_in(function)) all.push_back(one.sql);
  return all;
}

TEST(StatementsIn, FindsTheQueriesOfAPlpgsqlBody) {
  EXPECT_THAT(sql_in({.sql = R"(CREATE FUNCTION f(q int) RETURNS int LANGUAGE plpgsql AS $f$
    DECLARE n int := (SELECT count(*) FROM a); r record;
    BEGIN
      SELECT id INTO STRICT n FROM t WHERE state = 'ready';
      IF EXISTS (SELECT FROM b) THEN UPDATE t SET x = 1 RETURNING id INTO n; END IF;
      FOR r IN SELECT * FROM c LOOP PERFORM g(r.id); END LOOP;
      EXECUTE 'DELETE FROM d';
      n := n + 1;
      RETURN n;
    END $f$)"}),
              ElementsAre("(SELECT count(*) FROM a)", "SELECT id FROM t WHERE state = 'ready'",
                          "EXISTS (SELECT FROM b)", "UPDATE t SET x = 1 RETURNING id",
                          "SELECT * FROM c", "SELECT g(r.id)"));
}

TEST(StatementsIn, ReadsSqlBodiesAndNoOthers) {
  EXPECT_THAT(sql_in({.sql = "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS "
                             "$$ DELETE FROM t; SELECT 1 $$"}),
              ElementsAre("DELETE FROM t", "SELECT 1"));
  EXPECT_THAT(sql_in({.sql = "CREATE FUNCTION f() RETURNS void LANGUAGE sql "
                             "BEGIN ATOMIC DELETE FROM t; END"}),
              ElementsAre("DELETE FROM t"));
  EXPECT_THAT(sql_in({.sql = "CREATE FUNCTION f() RETURNS int LANGUAGE c AS 'select'"}), IsEmpty());
}

}  // namespace
}  // namespace headroom::shapes
