#include "sql/fingerprint.h"

#include <gtest/gtest.h>

namespace headroom {
namespace {

TEST(Fingerprint, IgnoresValuesAndKeepsStructure) {
  const auto same = [](std::string_view one, std::string_view other) {
    return fingerprint(one, Dialect::postgres) == fingerprint(other, Dialect::postgres);
  };
  EXPECT_TRUE(same("select a from t where b = -1.5e-3;", "SELECT a /* c */ FROM t\nWHERE b=$1"));
  EXPECT_TRUE(same("SELECT E'\\'', $x$'$x$, true", "SELECT 'it''s', 1, NULL"));
  EXPECT_TRUE(same("WHERE a IN (1) AND b = ANY(ARRAY[1])",
                   "WHERE a IN (1, -2, '3') AND b = ANY(ARRAY[1,2])"));
  EXPECT_TRUE(
      same("INSERT INTO t VALUES (1, now())", "INSERT INTO t VALUES (1, now()), (NULL, now())"));
  EXPECT_FALSE(same("SELECT f(1)", "SELECT f(1, 2)"));
  EXPECT_FALSE(same("SELECT * FROM t1", "SELECT * FROM t2"));
  EXPECT_FALSE(same("SELECT a, b", "SELECT a b"));
  EXPECT_FALSE(same("WHERE a IS NULL", "WHERE a IS TRUE"));
  EXPECT_EQ(class_text("INSERT INTO t VALUES (1,'a'),(2,'b') RETURNING a IN (1, 2, 3)",
                       Dialect::postgres),
            "INSERT INTO t VALUES ($1,$2), … RETURNING a IN ($3, …)");
}

}  // namespace
}  // namespace headroom
