#include "trials/search/risk.h"

#include <gmock/gmock.h>

#include "model/capture/fidelity.h"

namespace headroom::trials {
namespace {

TEST(Risk, AReplacementHasNoneOnlyIfItServesAllAndNoStatementNamesTheOld) {
  using testing::HasSubstr;
  const Relation job{"public", "job"};
  const Index old{.name = {"public", "by_lane"}, .table = job, .keys = {{"lane"}}};
  headroom::Run run{.catalog = {.indexes = {old}}};
  const auto replacing_by = [&](const CreateIndex& added) {
    return risk_of({{added, DropIndex{old.name}}}, run, run.catalog);
  };
  const CreateIndex wider{job, {{"lane"}, {"id"}}};
  EXPECT_EQ(replacing_by(wider), "");
  EXPECT_THAT(replacing_by({job, {{"id"}, {"lane"}}}), HasSubstr("may need"));
  EXPECT_THAT(replacing_by({job, {{"lane"}}, {}, {{"ended", Comparison::is_null}}}),
              HasSubstr("may need"));
  EXPECT_THAT(risk_of({{DropIndex{old.name}, wider}}, run, run.catalog), HasSubstr("may need"));
  EXPECT_THAT(risk_of({{wider}, {.blocks = true}}, run, run.catalog), HasSubstr("blocks"));

  run.statements = {{.sql = "SELECT by_lanes FROM job"}};
  EXPECT_EQ(replacing_by(wider), "");
  run.statements = {{.sql = "SELECT id FROM job FORCE INDEX (`BY_LANE`)"}};
  EXPECT_THAT(replacing_by(wider), HasSubstr("a statement names"));
}

TEST(Risk, AnIndexThatCanMakeAWriteFailHasOne) {
  const Relation job{"public", "job"};
  const headroom::Run run{
      .catalog = {
          .tables = {{job, {{"lane", "text"}, {"last_error", "text"}, {"input", "jsonb"}}}}}};
  const auto risk_on = [&](const Key& key) {
    return risk_of({{CreateIndex{job, {key}}}}, run, run.catalog);
  };
  EXPECT_EQ(risk_on({"lane"}), "");
  EXPECT_EQ(risk_on({.expression = "lower(input ->> 'kind')"}), "");
  EXPECT_THAT(risk_on({"last_error"}), testing::HasSubstr("2,700 bytes"));
  EXPECT_THAT(risk_on({.expression = "(input ->> 'rank')::int4"}),
              testing::HasSubstr("a write fails"));
}

TEST(Risk, AnIndexOnTextThatACaptureSawOnlyInPartHasOne) {
  const Relation job{"public", "job"};
  headroom::Run run{.catalog = {.tables = {{job, {{"lane", "text"}}}}}};
  run.fidelity = std::make_shared<Fidelity>(Fidelity{.unknown_widths = {{"public.job", "lane"}}});
  EXPECT_THAT(risk_of({{CreateIndex{job, {{"lane"}}}}}, run, run.catalog),
              testing::HasSubstr("2,700 bytes"));
}

}  // namespace
}  // namespace headroom::trials
