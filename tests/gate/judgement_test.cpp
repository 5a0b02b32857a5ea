#include <gmock/gmock.h>
#include <pugixml.hpp>

#include "reports/check/files.h"
#include "reports/reports.h"
#include "sql/mask.h"
#include "tests/support/folder.h"
#include "tests/support/refusal.h"
#include "trials/gate/harm/aftermath.h"
#include "trials/gate/waivers.h"

namespace headroom::gate {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using tests::refusal_of;

TEST(MigrationFiles, KeepTheirLinesAndHidePasswords) {
  const tests::Folder folder;
  const auto path = folder.write("m.sql", "\xEF\xBB\xBF-- why\r\nSELECT ';';\r\n\r\nSELECT 2");
  const Migration migration = read_migration({{path}}, {.single_transaction = true});
  std::vector<std::string> seen;
  seen.reserve(migration.statements.size());
  for (const auto& one : migration.statements) seen.push_back(std::to_string(one.line) + one.sql);
  EXPECT_THAT(seen, ElementsAre("2BEGIN", "2SELECT ';'", "4SELECT 2", "4COMMIT"));
  EXPECT_EQ(without_secrets("CREATE ROLE a PASSWORD 'x' VALID UNTIL 'infinity'", Dialect::postgres),
            "CREATE ROLE a PASSWORD '***' VALID UNTIL 'infinity'");
}

Finding failure(const char* rule, const char* subject, const char* file, int line) {
  return finding_at(
      {file, line, "SELECT 1"}, rule,
      {std::string(subject) == "the migration" ? About::migration : About::table, subject},
      "it does harm.");
}

TEST(Waivers, OfTheFirstFormatStillOpenAndMatchOnlyWhatTheyName) {
  const auto waivers = read_waivers(HEADROOM_SOURCE_DIR "/tests/gate/stored/waivers-1.toml");
  std::vector<Finding> findings{failure(kMigrationBlocks, "job", "db/V7__index.sql", 3),
                                failure(kMigrationBlocks, "job", "db/V7__index.sql", 4),
                                failure(kMigrationBlocks, "job", "db/xV7__index.sql", 3),
                                failure(kMigrationBlocks, "the migration", "V7__index.sql", 3),
                                failure(kMigrationRegresses, "heartbeat", "V8.sql", 1)};
  std::vector<Finding> later = findings;
  EXPECT_THAT(apply_waivers(waivers, "2030-01-31", findings), IsEmpty());
  std::vector<bool> fail;
  std::ranges::transform(findings, std::back_inserter(fail), fails_gate);
  EXPECT_THAT(fail, ElementsAre(false, true, true, true, false));
  EXPECT_THAT(*findings[0].waived_because, HasSubstr("maintenance window"));

  later.erase(later.begin());
  EXPECT_THAT(apply_waivers(waivers, "2030-02-01", later),
              ElementsAre(HasSubstr("waivers-1.toml:3: the waiver of migration-blocks is unused"),
                          HasSubstr("expired on 2030-01-31")));
  EXPECT_TRUE(std::ranges::all_of(later, fails_gate));
}

TEST(Waivers, AreRefusedWithTheirLine) {
  const tests::Folder folder;
  const std::string entry = "format = 1\n[[waiver]]\nrule = 'migration-blocks'\n";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {entry, "w.toml:2: this waiver has no reason"},
           {entry + "reason = ' '", "w.toml:4: reason must be text"},
           {entry + "reason = 'r'\nfiel = 'a'", "w.toml:5: unknown key 'fiel'."},
           {entry + "reason = 'r'\nline = 0", "w.toml:5: line must be"},
           {"[[waiver]]\nrule = 'blocks'\nreason = 'r'", "w.toml:1: a waiver's rule must be"},
           {"format = 2", "w.toml:1: format 2 needs a newer Headroom"},
           {"format = 1\n[waiver", "w.toml:2: "}}) {
    EXPECT_THAT(refusal_of([&, &bytes = text] { read_waivers(folder.write("w.toml", bytes)); }),
                HasSubstr(cause));
  }
}

Run run_with(double buffers, FailureCounts errors = {}, double rows = 100) {
  const Work work{.buffers = 100 * buffers, .rows = rows, .wal_bytes = 100};
  return {
      .operations =
          {{.name = "claim", .ok = 100, .errors = std::move(errors), .work = work * 0.01}},
      .statements = {{.sql = "UPDATE job", .operations = {"claim"}, .calls = 100, .work = work}}};
}

std::vector<Harm::Kind> kinds_in(const std::vector<Harm>& harms) {
  std::vector<Harm::Kind> kinds;
  std::ranges::transform(harms, std::back_inserter(kinds), &Harm::kind);
  return kinds;
}

TEST(Harms, AreRisesOfAQuarterNewErrorsAndStatementsThatFindNothing) {
  using enum Harm::Kind;
  const auto after = [](const headroom::Run& run, const headroom::Run& before = run_with(20)) {
    return kinds_in(harms_in(before, run, {}));
  };
  EXPECT_THAT(after(run_with(24.9)), IsEmpty());
  EXPECT_THAT(after(run_with(25)), ElementsAre(more_work));
  EXPECT_THAT(after(run_with(2.9), run_with(2)), IsEmpty());
  EXPECT_THAT(after(run_with(20, {{FailureKind::other, 1}})), ElementsAre(fails));
  EXPECT_THAT(after(run_with(20, {{FailureKind::deadlock, 2}})), IsEmpty());
  EXPECT_THAT(after(run_with(20, {{FailureKind::deadlock, 30}})), ElementsAre(fails));
  EXPECT_THAT(
      after(run_with(20, {{FailureKind::other, 9}}), run_with(20, {{FailureKind::other, 5}})),
      IsEmpty());
  EXPECT_THAT(after(run_with(3, {}, 0)), ElementsAre(finds_nothing));
}

TEST(Harms, IncludeGrowthOnlyWhereItIsNew) {
  const auto growth = [](double small_before, double small_after, double before, double after) {
    return growth_in({run_with(small_before), run_with(small_after)},
                     {run_with(before), run_with(after)}, 4);
  };
  EXPECT_EQ(growth(10, 11, 11, 30).size(), 1U);
  EXPECT_THAT(growth(10, 11, 11, 12), IsEmpty());
  EXPECT_THAT(growth(10, 10, 40, 40), IsEmpty());
}

TEST(Harms, CountOnlyIfEveryPairShowsThem) {
  const auto pairs_taken = [](std::vector<double> afters, std::size_t confirmed) {
    std::size_t taken = 0;
    EXPECT_EQ(
        confirm([&] { return harms_in(run_with(20), run_with(afters.at(taken++)), {}); }).size(),
        confirmed);
    return taken;
  };
  EXPECT_EQ(pairs_taken({21}, 0), 1U);
  EXPECT_EQ(pairs_taken({90, 90, 90}, 1), 3U);
  EXPECT_EQ(pairs_taken({26, 26, 26, 26, 26}, 1), 5U);
  EXPECT_EQ(pairs_taken({26, 26, 26, 22}, 0), 4U);
}

Report report_of(std::vector<Finding> findings) {
  Report report{.command = "check", .findings = std::move(findings)};
  report.gate = std::make_shared<Gate>(Gate{.passed = false, .stall_ms = 3});
  return report;
}

TEST(GateOutputs, KeepOddNamesAsText) {
  const std::string name = "a<b>&\"c'`d|%";
  const Report report = report_of({finding_at({"x,y:z.sql", 2, "```\nLOCK"}, kMigrationBlocks,
                                              {About::table, name}, name + "\n::error::")});
  pugi::xml_document junit;
  ASSERT_TRUE(junit.load_string(reports::junit(report).c_str()));
  EXPECT_THAT(junit.select_node("//failure").node().attribute("message").value(), HasSubstr(name));
  EXPECT_EQ(junit.select_nodes("//testcase").size(), 3U);
  EXPECT_EQ(reports::annotations(report),
            "::error file=x%2Cy%3Az.sql,line=2,title=migration-blocks::x,y:z.sql:2: "
            "a<b>&\"c'`d|%25%0A::error::\n");
  EXPECT_THAT(reports::gate_summary(report), HasSubstr("a&lt;b&gt;&amp;\"c'\\`d\\|%"));
  EXPECT_THAT(reports::gate_summary(report), HasSubstr("````\n```\nLOCK\n````"));
}

TEST(GateOutputs, FitAComment) {
  Finding finding = failure(kMigrationBlocks, "job", "m.sql", 1);
  finding.apply = std::string(15'000, 'x');
  const std::string summary = reports::gate_summary(report_of(std::vector(200, finding)));
  EXPECT_LT(summary.size(), 65'536U);
  EXPECT_THAT(summary, HasSubstr("of 200 are shown"));
}

TEST(GateOutputs, NeverPassACheckThatWasCutShort) {
  Report report = report_of({});
  report.gate->passed.reset();
  report.partial = "interrupted";
  EXPECT_THAT(reports::junit(report), HasSubstr("errors=\"1\""));
  EXPECT_THAT(reports::junit(report), Not(HasSubstr("nothing found")));
  EXPECT_THAT(reports::gate_summary(report), HasSubstr("this is not a pass"));
  EXPECT_THAT(reports::annotations(report), HasSubstr("::error title=could not measure"));
}

TEST(ShownMessage, NamesAMissingColumnOnlyWhereTheStoreHadIt) {
  const Catalog before{.tables = {{.name = {"public", "job"}, .columns = {{.name = "owner"}}}}};
  for (const char* message : {R"(column "owner" does not exist)", "column j.owner does not exist",
                              R"(column "owner" of relation "job" does not exist)"}) {
    EXPECT_EQ(shown_message(message, before), message);
  }
  EXPECT_EQ(shown_message(R"(column "a secret" does not exist)", before),
            "column … does not exist (--show-literals shows all of it)");
  EXPECT_THAT(shown_message(R"(relation "secret" does not exist)", before),
              testing::StartsWith("relation … does not exist"));
  EXPECT_THAT(shown_message(R"(relation "public.job" does not exist)", before),
              testing::StartsWith(R"(relation "public.job")"));
}

}  // namespace
}  // namespace headroom::gate
