#include <algorithm>

#include "model/commands/capacity.h"
#include "model/json/json.h"
#include "model/server/host_usage.h"
#include "tests/cli/program.h"

namespace headroom::cli {
namespace {

using testing::HasSubstr;

class CapacityCommand : public ProgramTest {
 protected:
  Report report() const { return report_from_json(folder_.read("headroom-report/report.json")); }
};

TEST_F(CapacityCommand, RefusesNonsenseByName) {
  for (const Words& flag : std::vector<Words>{{"--disk", "lots"},
                                              {"--disk", "500"},
                                              {"--retention", "90"},
                                              {"--growth", "20"},
                                              {"--nodes", "0"},
                                              {"--task-time", "0s"},
                                              {"--jobs-per-day", "nan"},
                                              {"--only", "limits"},
                                              {"--duration", "1ms"},
                                              {"--threshold", "load.ok>5"},
                                              {"--inspection", "one.json"}}) {
    EXPECT_THAT(headroom(Words{"capacity"} + flag), exits_with(2, flag[0])) << flag[1];
  }
  EXPECT_FALSE(folder_.has("headroom-report"));
}

TEST_F(CapacityCommand, FitsTheUsersOwnPoints) {
  folder_.write("points.csv", "clients,tps\n1,100\n2,182\n4,308\n8,471\n16,640\n32,780\n");
  ASSERT_THAT(headroom({"capacity", "--points", "points.csv"}), exits_with(0, "A pool of"));
  EXPECT_NEAR(report().capacity->scaling.value().law.value().sigma, 0.1, 0.005);
  EXPECT_FALSE(report().capacity->search);
}

TEST_F(CapacityCommand, SaysWhyNoRateMeetsAnObjective) {
  folder_.write("ping.sql", "SELECT pg_sleep(0.005)");
  ASSERT_THAT(headroom({"capacity", "--script", "ping.sql", "--clients", "1", "--only", "limit",
                        "--duration", "300ms", "--threshold", "load.p99<1ms"}),
              exits_with(0, "No rate meets the objective"));
  const Report saved = report();
  EXPECT_EQ(saved.capacity->tasks_per_second(), 0);
  EXPECT_TRUE(saved.capacity->limit);
  EXPECT_THAT(saved.capacity->search->runs.at(0).misses.at(0), HasSubstr("load.p99<1ms"));
  EXPECT_EQ(saved.run->host->server, HostUsage::Server::own);
}

TEST_F(CapacityCommand, SizesForTheClusterOrThePeakThatIsGiven) {
  folder_.write("ping.sql", "SELECT pg_sleep(0.005)");
  // An objective that no rate meets keeps the search short.
  const Words sizing{"capacity", "--script",   "ping.sql", "--clients",   "1",           "--only",
                     "sizing",   "--duration", "300ms",    "--threshold", "load.p99<1ms"};
  const Words cluster{"--nodes", "20", "--slots", "6", "--task-time", "4s"};
  ASSERT_THAT(headroom(sizing + cluster), exits_with(0));
  EXPECT_EQ(report().capacity->sizing.value().peak_rate, 30);
  const Words peak{"--peak-rate", "75"};
  ASSERT_THAT(headroom(sizing + peak), exits_with(0));
  EXPECT_EQ(report().capacity->sizing.value().peak_rate, 75);
  EXPECT_THAT(headroom(sizing + cluster + peak), exits_with(2, "does not go with --peak-rate"));
}

TEST_F(CapacityCommand, MeasuresGrowthAndScoresTheIncludedSchema) {
  ASSERT_THAT(headroom({"capacity", "--only", "growth,scorecard", "--duration", "1500ms", "--set",
                        "history=500", "--set", "backlog=0", "--set", "task_time=50ms",
                        "--jobs-per-day", "100k", "--disk", "10GB"}),
              exits_with(0, "disk"));
  const Report saved = report();
  const Growth& growth = saved.capacity->growth.value();
  const auto& tables = growth.footprint.tables;
  EXPECT_NE(std::ranges::find(tables, "events", &Footprint::Table::name), tables.end());
  EXPECT_GT(growth.footprint.log_bytes, growth.footprint.bytes());
  const auto disk = std::ranges::find(growth.deadlines, "disk", &Growth::Deadline::what);
  EXPECT_NEAR(disk->days.value() * 800'000 * growth.footprint.bytes(), 10e9, 1e8);
  EXPECT_EQ(saved.scorecard->conformance.size(), 3);
  EXPECT_THAT(saved.scorecard->conditions, testing::Contains(Condition{"Seed", "1"}));
  EXPECT_THAT(folder_.read("headroom-report/report.md"), HasSubstr("Slot time lost to a wide job"));
}

TEST_F(CapacityCommand, ProjectsTheStoreThatIsDescribed) {
  ASSERT_THAT(
      headroom({"capacity", "--only", "growth", "--duration", "1500ms", "--set", "history=500",
                "--set", "task_time=50ms", "--jobs-per-day", "1000", "--tasks-per-job", "50",
                "--store-size", "4GB", "--size-cap", "10GB", "--horizon", "100d"}),
      exits_with(0));
  const Growth growth = report().capacity->growth.value();
  const double daily = 50'000 * growth.footprint.bytes();
  EXPECT_EQ(growth.sizes.back().days, 100);
  EXPECT_NEAR(growth.sizes.back().bytes, 4e9 + 100 * daily, daily);
  const auto cap = std::ranges::find(growth.deadlines, "size cap", &Growth::Deadline::what);
  ASSERT_NE(cap, growth.deadlines.end());
  EXPECT_NEAR(cap->days.value() * daily, 6e9, 6e7);
}

}  // namespace
}  // namespace headroom::cli
