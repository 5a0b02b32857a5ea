#include "model/commands/merge.h"

#include <random>

#include <gtest/gtest.h>

namespace headroom {
namespace {

TEST(Merge, GivesWhatOneRunOfAllTheSamplesWouldHave) {
  std::mt19937 random(1);
  std::vector<headroom::Run> runs(4);
  std::map<std::string, Histogram> whole;
  for (headroom::Run& run : runs) {
    for (const std::string name : {"claim", "finish", "purge"}) {
      if (random() % 3 == 0) continue;
      Operation& operation = run.operations.emplace_back(Operation{.name = name, .ok = 200});
      for (std::uint64_t n = 0; n < operation.ok; ++n) {
        const double ms = static_cast<double>(1 + random() % 5000) / 8;
        operation.latency_ms.record(ms);
        whole[name].record(ms);
      }
    }
  }
  const headroom::Run sum = merged(runs);
  ASSERT_EQ(sum.operations.size(), whole.size());
  for (const Operation& operation : sum.operations) {
    EXPECT_EQ(operation.ok, whole[operation.name].count());
    EXPECT_EQ(operation.latency_ms.bins(), whole[operation.name].bins());
    EXPECT_EQ(operation.latency_ms.sum(), whole[operation.name].sum());
  }
}

TEST(Merge, WeighsWorkByOperationsAndAddsViolations) {
  const headroom::Run sum =
      merged({{.operations = {{.name = "claim", .ok = 30, .work = Work{.buffers = 10}}},
               .invariants = {{"no task ran twice", 1}}},
              {.operations = {{.name = "claim", .ok = 10, .work = Work{.buffers = 50}}},
               .invariants = {{"no task ran twice", 2}}}});
  EXPECT_DOUBLE_EQ(sum.operations.at(0).work->buffers, 20);
  EXPECT_EQ(sum.violations(), 3);
}

}  // namespace
}  // namespace headroom
