#include "tests/cli/program.h"
#include "tests/cli/report.h"

namespace headroom::cli {
namespace {

using testing::HasSubstr;

class Check : public ProgramTest {
 protected:
  Exited check(const std::string& migration, const Words& more = {}) {
    const std::string store = HEADROOM_SOURCE_DIR "/tests/migrations/queue/";
    folder_.write("m.sql", migration);
    return headroom(Words{"check", "--setup", store + "setup.sql", "--script",
                          store + "load-claim.sql", "--transactions", "50", "--migration", "m.sql",
                          "--max-stall", "1min"} +
                    more);
  }

  Json finding(const std::string& rule) const {
    return item_with(report_in(folder_).at("findings"), "rule", rule);
  }
};

TEST_F(Check, NamesTheLineOfEachFailureWithItsPlansAndSafeForm) {
  EXPECT_THAT(check("DROP INDEX job_next;\nALTER TABLE job ADD CHECK (attempts >= 0);",
                    {"--rows", "job=5M", "--annotations"}),
              exits_with(1, "::error file=m.sql,line=2,title=migration-blocks::"));
  EXPECT_THAT(finding("migration-blocks").at("apply"), HasSubstr("NOT VALID"));
  EXPECT_THAT(finding("migration-blocks").at("evidence").dump(), HasSubstr("Projection"));
  EXPECT_THAT(folder_.read("headroom-report/safe.sql"), HasSubstr("VALIDATE CONSTRAINT"));
  const Json regression = finding("migration-regresses");
  EXPECT_EQ(regression.at("line"), 1);
  EXPECT_THAT(regression.at("plan_before").dump(), HasSubstr("job_next"));
  EXPECT_THAT(regression.at("plan_after").dump(), HasSubstr("Sort"));
  EXPECT_THAT(folder_.read("headroom-report/junit.xml"), HasSubstr("failures=\"2\""));
}

TEST_F(Check, PassesWithTheNextReleaseAndAWaivedRollback) {
  folder_.write("next.sql", "UPDATE job SET tries = tries + 1 WHERE job_id = 7;");
  folder_.write("down.sql", "ALTER TABLE job RENAME tries TO attempts; DROP INDEX job_attempts;");
  folder_.write(
      "w.toml",
      "[[waiver]]\nrule = 'migration-breaks'\nsubject = 'the rollback'\nreason = 'unused'\n"
      "[[waiver]]\nrule = 'migration-blocks'\nreason = 'left over'\n");
  EXPECT_THAT(
      check("ALTER TABLE job RENAME attempts TO tries;",
            {"--script-after", "next.sql", "--rollback", "down.sql", "--waivers", "w.toml"}),
      exits_with(0, "w.toml:5: the waiver of migration-blocks is unused"));
  EXPECT_THAT(finding("migration-breaks").at("summary"),
              HasSubstr("index public.job_attempts is missing"));
  EXPECT_THAT(report_in(folder_).at("not_checked").dump(), HasSubstr(":scale"));
}

TEST_F(Check, RefusesBadUsageBeforeItStartsAServer) {
  EXPECT_THAT(headroom({"check"}), exits_with(2, "--migration FILE or --migrate-with"));
  EXPECT_THAT(headroom({"check", "--migration", "absent.sql"}), exits_with(2, "absent.sql"));
  EXPECT_THAT(check("", {"--max-regression", "25"}), exits_with(2, "such as 25%"));
  EXPECT_THAT(check("", {"--migrate-with", "true"}), exits_with(2, "does not go with"));
}

}  // namespace
}  // namespace headroom::cli
