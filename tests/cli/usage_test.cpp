#include "cli/console.h"
#include "tests/cli/program.h"

namespace headroom::cli {
namespace {

using testing::HasSubstr;
using testing::Not;
using Usage = ProgramTest;

TEST_F(Usage, ExplainsItself) {
  EXPECT_THAT(headroom({}), exits_with(2, "Usage"));
  EXPECT_THAT(headroom({"--help"}), exits_with(0, "tune"));
  EXPECT_THAT(headroom({"--version"}), exits_with(0, "headroom "));
  for (const std::string command : {"tune", "stress", "trace", "scenario"}) {
    EXPECT_THAT(headroom({command, "--help"}), exits_with(0, "Usage: headroom " + command));
  }
  EXPECT_THAT(headroom({"scenario"}), exits_with(0, "fan-out"));
  EXPECT_THAT(headroom({"scenario", "churn"}), exits_with(0, "jobs_per_second = "));
}

TEST_F(Usage, NamesTheCauseOfBadInputBeforeStartingAServer) {
  folder_.write("good.sql", "SELECT 1;\n");
  folder_.write("bad.sql", "SELECT 1;\n\\set n random(1,\n");
  folder_.write("bad.toml", "nodes = 2\nslots = 0\n");
  const std::vector<std::pair<Words, std::string>> cases{
      {{"tuen"}, "tune"},
      {{"tune", "--duraton", "1s"}, "--duration"},
      {{"tune", "--duration"}, "--duration"},
      {{"tune", "--duration", "0s"}, "--duration"},
      {{"tune", "--duration", "soon"}, "soon"},
      {{"tune", "--seed", "1", "--seed", "2"}, "--seed"},
      {{"tune", "stray"}, "stray"},
      {{"tune", "--set", "histroy=5"}, "history"},
      {{"tune", "--set", "nodes"}, "NAME=VALUE"},
      {{"tune", "--set", "nodes=-1"}, "nodes"},
      {{"tune", "--scenario", "chrun"}, "churn"},
      {{"tune", "--scenario", "bad.toml"}, "bad.toml:2: "},
      {{"tune", "--script", "absent.sql"}, "absent.sql"},
      {{"tune", "--script", "bad.sql"}, "bad.sql:2: "},
      {{"tune", "--script", "good.sql", "--setup", "absent.sql"}, "absent.sql"},
      {{"tune", "--script", "good.sql", "--clients", "0"}, "--clients"},
      {{"tune", "--script", "good.sql", "--set", "nodes=2"}, "for scenarios"},
      {{"tune", "--script", "good.sql@0"}, "weight"},
      {{"tune", "--setup", "good.sql"}, "--script"},
      {{"tune", "--builtin", "tpcc"}, "tpcb-like"},
      {{"tune", "--statement", "grab=good.sql"}, "claim"},
      {{"tune", "--engine", "abacus"}, "abacus"},
      {{"tune", "--rtt", "2"}, "2ms"},
      {{"tune", "--out", "good.sql/below"}, "--out"},
      {{"stress", "--threshold", "clam.p99<1ms"}, "claim"},
      {{"stress", "--fault", "flood"}, "restart"},
      {{"stress", "--fault", "drop@1h"}, "lasts only"},
      {{"trace"}, "needs a file"},
      {{"trace", "absent.swf"}, "absent.swf"},
      {{"trace", "good.sql"}, "good.sql"}};
  for (const auto& [arguments, cause] : cases) {
    SCOPED_TRACE(testing::PrintToString(arguments));
    EXPECT_THAT(headroom(arguments), exits_with(2, cause));
    EXPECT_FALSE(has_printed("Starting"));
    EXPECT_FALSE(folder_.has("headroom-report"));
  }
}

TEST(WithoutPasswords, HidesThemInUrlsAndConnectionStrings) {
  EXPECT_EQ(without_passwords("bad 'postgresql://ops:secret@db:5432/jobs'"),
            "bad 'postgresql://ops:***@db:5432/jobs'");
  for (const char* text :
       {"postgresql://ops:se@cr/et:secret@db/jobs", "host=db password='a secret'",
        "postgresql://db/jobs?user=ops&password=secret", "odbc:PWD={a;secret}",
        "host=db password = secret"}) {
    EXPECT_THAT(without_passwords(text), Not(HasSubstr("secret")));
  }
}

TEST(WithoutPasswords, LeavesOtherTextAlone) {
  for (const char* text : {"postgresql://ops@db:5432/jobs", "a.sql:3: bad weight in b.sql@x", ""}) {
    EXPECT_EQ(without_passwords(text), text);
  }
}

}  // namespace
}  // namespace headroom::cli
