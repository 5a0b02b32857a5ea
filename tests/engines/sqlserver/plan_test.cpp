#include "engines/sqlserver/plan.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text_stream.h"
#include "tests/support/refusal.h"

namespace headroom::sqlserver {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

TEST(Plan, CountsTheRowsThatAScanDropsAndTheReadsBelowEachStep) {
  const PlanNode plan = plans_in(R"xml(
    <ShowPlanXML xmlns="http://schemas.microsoft.com/sqlserver/2004/07/showplan"><StmtSimple><QueryPlan>
    <RelOp PhysicalOp="Sort" EstimateRows="1"><RunTimeInformation>
      <RunTimeCountersPerThread ActualRows="1" ActualExecutions="1"/></RunTimeInformation>
     <TopSort><OrderBy><OrderByColumn Ascending="0"><ColumnReference Column="priority"/></OrderByColumn></OrderBy>
      <RelOp PhysicalOp="Index Scan" EstimateRows="40"><RunTimeInformation>
        <RunTimeCountersPerThread ActualRows="50" ActualRowsRead="9000" ActualExecutions="1" ActualLogicalReads="310"/>
       </RunTimeInformation>
       <IndexScan Ordered="1"><Object Schema="[dbo]" Table="[tasks]" Index="[tasks_job]"/></IndexScan>
      </RelOp></TopSort></RelOp></QueryPlan></StmtSimple></ShowPlanXML>)xml")
                            .at(0);
  EXPECT_EQ(plan.buffers, 310);
  EXPECT_THAT(plan.details, ElementsAre("Sort Key: priority DESC"));
  const PlanNode& scan = plan.children.at(0);
  EXPECT_EQ(scan.operation, "Seq Scan");
  EXPECT_EQ(scan.table, (Relation{"dbo", "tasks"}));
  EXPECT_EQ(scan.index, "tasks_job");
  EXPECT_EQ(scan.rows_removed, 8950);
  EXPECT_THAT(tests::refusal_of([] { plans_in("42"); }), HasSubstr("no plan"));
}

// The counts to agree with come from the files' text, without any parser.
TEST(Plan, FindsEveryStepAndEveryWholeScanOfThePublicPlans) {
  const std::filesystem::path folder = HEADROOM_SOURCE_DIR "/../shared/plans";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "../shared/plans is not there";
  int files = 0;
  std::size_t all_scans = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".sqlplan") continue;
    const std::string xml = read_small_file(entry.path(), 10'000'000);
    std::size_t steps = 0;
    std::size_t scans = 0;
    for (const PlanNode& plan : plans_in(xml)) {
      for (const PlanNode* step : steps_of(plan)) {
        ++steps;
        scans += step->operation == "Seq Scan" && step->table && !step->table->name.empty() ? 1 : 0;
      }
    }
    EXPECT_EQ(steps, occurrences(xml, "<RelOp ")) << entry.path();
    EXPECT_EQ(scans, occurrences(xml, "PhysicalOp=\"Table Scan\"") +
                         occurrences(xml, "PhysicalOp=\"Index Scan\"") +
                         occurrences(xml, "PhysicalOp=\"Clustered Index Scan\""))
        << entry.path();
    ++files;
    all_scans += scans;
  }
  EXPECT_GT(files, 50);
  RecordProperty("files", files);
  RecordProperty("scans", static_cast<int>(all_scans));
}

}  // namespace
}  // namespace headroom::sqlserver
