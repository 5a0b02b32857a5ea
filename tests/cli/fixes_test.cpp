#include "tests/cli/program.h"
#include "tests/cli/report.h"

// `tune` from end to end, for each kind of fix that is not a plain index.
namespace headroom::cli {
namespace {

using testing::HasSubstr;
using testing::Not;

class Fixes : public ProgramTest {
 protected:
  void tune(const std::string& setup, const std::string& script, const Words& flags = {}) {
    ASSERT_THAT(headroom(Words{"tune", "--setup", setup, "--script", script, "--duration", "2s",
                               "--quiet"} +
                         flags),
                exits_with(0));
  }

  void tune_store(const std::string& name, const Words& flags = {}) {
    const std::string folder = HEADROOM_SOURCE_DIR "/tests/" + name;
    tune(folder + "/setup.sql", folder + "/workload.sql", flags);
  }

  std::string file(const std::string& name) const {
    return folder_.read("headroom-report/" + name);
  }
  Json finding(const std::string& rule) const {
    return item_with(report_in(folder_).at("findings"), "rule", rule);
  }
};

TEST_F(Fixes, ARewriteKeepsItsValuesOnlyInTheScript) {
  folder_.write(
      "setup.sql",
      "CREATE TABLE job (id serial PRIMARY KEY, lane text NOT NULL); CREATE INDEX ON job (lane);"
      "INSERT INTO job (lane) SELECT 'lane' || n % 5 FROM generate_series(1, 60000) n; VACUUM "
      "ANALYZE;");
  folder_.write("poll.sql",
                "-- The poll.\nSELECT DISTINCT lane FROM job WHERE lane <> 'private-lane';\n");
  std::filesystem::create_directories(folder_.path() / "headroom-report/rewrites");
  folder_.write("headroom-report/rewrites/functions-undo.sql", "kept");
  tune("setup.sql", "poll.sql");
  EXPECT_EQ(finding("statement-rewrite").at("status"), "verified");
  EXPECT_THAT(
      file("rewrites/poll.sql"),
      testing::AllOf(HasSubstr("-- The poll."), HasSubstr("RECURSIVE"), HasSubstr("private-lane")));
  EXPECT_THAT(file("rewrites/note.txt"), HasSubstr("RECURSIVE"));
  EXPECT_THAT(file("apply.sql"), Not(HasSubstr("RECURSIVE")));
  EXPECT_EQ(file("rewrites.previous/functions-undo.sql"), "kept");
  for (const char* name :
       {"rewrites/note.txt", "report.json", "report.md", "report.html", "../output"})
    EXPECT_THAT(file(name), Not(HasSubstr("private-lane"))) << name;
}

TEST_F(Fixes, AGenericPlanIsSeenAsTheLoadRanIt) {
  tune_store("stores/generic-plan-skips-partial-index");
  EXPECT_EQ(finding("misled-planner").at("status"), "verified");
  EXPECT_THAT(finding("misled-planner").at("apply").get<std::string>(),
              HasSubstr("force_custom_plan"));
}

TEST_F(Fixes, TimeThatGoesToCompilingIsNotEfficient) {
  tune_store("fixes/lane-health-snapshot");
  EXPECT_EQ(report_in(folder_).at("outcome"), "faults");
  EXPECT_THAT(finding("misled-planner").at("apply").get<std::string>(), HasSubstr("jit"));
}

TEST_F(Fixes, CorrelatedColumnsGetStatistics) {
  tune_store("stores/latest-run-by-two-labels", {"-M", "simple"});
  EXPECT_THAT(file("apply.sql"), HasSubstr("CREATE STATISTICS"));
  EXPECT_THAT(file("undo.sql"), HasSubstr("DROP STATISTICS"));
}

TEST_F(Fixes, ContainmentGetsGinAndItsCostToWriters) {
  tune_store("stores/dedupe-by-json-containment");
  EXPECT_THAT(file("apply.sql"), HasSubstr("USING gin"));
  EXPECT_THAT(file("report.md"), HasSubstr("per write to the table"));
}

TEST_F(Fixes, AHintThatForcesAScanIsTakenOut) {
  tune_store("stores/mariadb-hint-on-key-lookup", {"--engine", "mariadb"});
  EXPECT_EQ(finding("misled-planner").at("status"), "verified");
  EXPECT_THAT(file("rewrites/workload.sql"), Not(HasSubstr("step.body FROM step USE INDEX")));
}

}  // namespace
}  // namespace headroom::cli
