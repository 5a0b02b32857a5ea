#include <fmt/core.h>

#include "tests/cli/program.h"
#include "tests/cli/report.h"

// What goes in which file of --out, and what stays there from an earlier run.
namespace headroom::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

class Files : public ProgramTest {
 protected:
  std::string out(const std::string& name) const { return folder_.read("headroom-report/" + name); }

  void expect_only_review_to_hold(const std::string& sql, const std::string& risk) {
    ASSERT_THAT(headroom({"tune", "--setup", "setup.sql", "--script", "load.sql", "-t", "200"}),
                exits_with(0, "your decision"));
    EXPECT_TRUE(has_printed(risk));
    EXPECT_THAT(out("apply.sql"), Not(HasSubstr(sql)));
    EXPECT_THAT(out("review.sql"), testing::ContainsRegex("Risk: .*-- SELECT .*" + sql));
    const Json finding = report_in(folder_).at("findings").at(0);
    EXPECT_EQ(finding.at("in_review_sql"), true);
    EXPECT_EQ(finding.at("in_apply_sql"), false);
    EXPECT_FALSE(report_in(folder_).contains("combined"));
  }
};

TEST_F(Files, ADropForDisuseIsLeftForReview) {
  folder_.write("setup.sql",
                "CREATE TABLE job (expires int NOT NULL);\n"
                "INSERT INTO job SELECT generate_series(1, 40000);\n"
                "CREATE INDEX job_expires ON job (expires);\nVACUUM ANALYZE;\n");
  folder_.write("load.sql", "\\set e random(1, 40000)\nINSERT INTO job VALUES (:e);\n");
  expect_only_review_to_hold("DROP INDEX", "drops");
  EXPECT_THAT(out("undo.sql"), HasSubstr("job_expires ON public.job"));
}

TEST_F(Files, ARewriteIsLeftForReview) {
  folder_.write(
      "setup.sql",
      "CREATE TABLE job (id int PRIMARY KEY, state int, pad text);\n"
      "INSERT INTO job SELECT n, n % 3, repeat('x', 200) FROM generate_series(1, 40000) n;\n"
      "DELETE FROM job WHERE id % 20 <> 0;\n"
      "VACUUM ANALYZE job;\n");
  folder_.write("load.sql", "SELECT state, max(length(pad)) FROM job GROUP BY state;\n");
  expect_only_review_to_hold("VACUUM FULL", "blocks");
}

TEST_F(Files, NoUndoIsEverLost) {
  for (const int run : {1, 2, 3, 3, 4}) {
    folder_.write("saved.json",
                  fmt::format(R"({{"format": 1, "command": "tune", "findings": [{{"apply": "A;",
                                  "undo": "UNDO {};", "in_review_sql": true}}]}})",
                              run));
    folder_.write("headroom-report/safe.sql", "stale");
    ASSERT_THAT(headroom({"report", "saved.json"}), exits_with(0));
  }
  EXPECT_THAT(out("undo.previous.1.sql"), HasSubstr("UNDO 1"));
  EXPECT_THAT(out("undo.previous.2.sql"), HasSubstr("UNDO 2"));
  EXPECT_THAT(out("undo.previous.sql"), HasSubstr("UNDO 3"));
  EXPECT_THAT(out("undo.sql"), HasSubstr("UNDO 4"));
  EXPECT_FALSE(folder_.has("headroom-report/safe.sql"));
}

TEST_F(Files, ARunThatCannotMeasureLeavesNoEarlierResult) {
  folder_.write("m.sql", "SELECT 1;\n");
  const Words names{"report.json", "report.md", "report.html", "junit.xml", "safe.sql"};
  const Words nowhere{"--target", "postgresql:///store?host=" + scratch_.path().string()};
  for (const Words& command : {Words{"check", "--migration", "m.sql"}, Words{"stress"}}) {
    for (const std::string& name : names) folder_.write("headroom-report/" + name, "passed");
    EXPECT_THAT(headroom(command + nowhere), exits_with(3));
    for (const std::string& name : names) EXPECT_FALSE(folder_.has("headroom-report/" + name));
  }
  folder_.write("headroom-report/safe.sql", "SELECT 1;\n");
  EXPECT_THAT(headroom(Words{"check", "--migration", "headroom-report/safe.sql"} + nowhere),
              exits_with(3));
  EXPECT_TRUE(folder_.has("headroom-report/safe.sql"));
}

}  // namespace
}  // namespace headroom::cli
