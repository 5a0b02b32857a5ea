#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/advisors/runs.h"

namespace headroom::advisors::samples {
namespace {

using testing::HasSubstr;

Observed keyed(const std::string& type, double last) {
  Observed run = healthy_run();
  run.catalog.tables[0].columns[0] = {.name = "id",
                                      .type = type,
                                      .last_key = last,
                                      .largest_key = type == "integer" ? 2'147'483'647 : 9.2e18,
                                      .keys_used = 50'000};
  return run;
}

TEST(KeyExhaustion, GoesByTheShareUsedAndNotByATestsRate) {
  EXPECT_EQ(worst(kKeyExhaustion.advise(keyed("integer", 1e6))), Severity::note);
  EXPECT_EQ(worst(kKeyExhaustion.advise(keyed("integer", 1.5e9))), Severity::warning);
  EXPECT_EQ(worst(kKeyExhaustion.advise(keyed("integer", 2.1e9))), Severity::critical);
}

TEST(KeyExhaustion, KeepsQuietOnAWideKey) {
  EXPECT_TRUE(kKeyExhaustion.advise(keyed("bigint", 2.1e9)).proposals.empty());
}

TEST(KeyExhaustion, FindsANarrowColumnThatRefersToAWideKey) {
  Observed run = keyed("bigint", 2.1e9);
  const Relation child{"public", "part"};
  run.catalog.tables.push_back(
      {.name = child, .columns = {{.name = "item_id", .type = "integer"}}});
  run.catalog.foreign_keys = {{"part_item", child, {"item_id"}, kItem, {"id"}}};
  const Advice advice = kKeyExhaustion.advise(run);
  EXPECT_EQ(worst(advice), Severity::critical);
  EXPECT_THAT(text_of(advice), HasSubstr("Widen part.item_id to bigint"));
}

}  // namespace
}  // namespace headroom::advisors::samples
