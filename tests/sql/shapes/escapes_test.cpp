#include <gtest/gtest.h>

#include "sql/quote.h"

namespace headroom::analyzer {
namespace {

TEST(WithoutControls, EscapesNamesAndStringsThatHoldOne) {
  EXPECT_EQ(without_controls("DELETE FROM\"a\a\" WHERE \"b\\\" = '\x1b\\'", Dialect::postgres),
            R"(DELETE FROM U&"a\0007" WHERE "b\" = U&'\001B\\')");
}

TEST(WithoutControls, IsNotMisledByAQuoteInACommentOrABody) {
  const std::string sql = "DO -- it's\n$$ BEGIN PERFORM '\n'; END $$ LANGUAGE 'plpgsql'";
  EXPECT_EQ(without_controls(sql, Dialect::postgres), sql);
}

}  // namespace
}  // namespace headroom::analyzer
