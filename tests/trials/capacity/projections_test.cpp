#include <cmath>

#include <gmock/gmock.h>

#include "tests/support/folder.h"
#include "tests/support/refusal.h"
#include "trials/capacity/footprint.h"
#include "trials/capacity/points_file.h"
#include "trials/capacity/projection.h"
#include "trials/capacity/scaling_fit.h"
#include "trials/capacity/sizing.h"

namespace headroom::trials {
namespace {

using testing::HasSubstr;
using tests::refusal_of;

// Every other point is off by `error`, up and down in turn.
Scaling fit_of(const ScalingLaw& law, const std::vector<double>& clients, double error = 0) {
  std::vector<Scaling::Point> points;
  points.reserve(clients.size());
  for (const double count : clients) {
    points.push_back({count, law.at(count) * (1 + (points.size() % 2 == 0 ? error : -error))});
  }
  return fit_scaling(points, "made up");
}

TEST(ScalingFit, RecoversTheLawBehindThePoints) {
  for (const ScalingLaw law : {ScalingLaw{500, 0.05, 0.002}, {0.3, 0.6, 0.01}, {9e4, 0, 1e-5}}) {
    const ScalingLaw found = fit_of(law, {2, 4, 8, 16, 64, 256}).law.value();
    EXPECT_NEAR(found.lambda / law.lambda, 1, 1e-6);
    EXPECT_NEAR(found.sigma, law.sigma, 1e-6);
    EXPECT_NEAR(found.kappa / law.kappa, 1, 1e-6);
  }
}

TEST(ScalingFit, MatchesThePublishedFit) {
  const std::filesystem::path file =
      HEADROOM_SOURCE_DIR "/../shared/capacity/threads-vs-throughput.txt";
  if (!exists(file)) GTEST_SKIP() << file << " is absent";
  const Scaling scaling = fit_scaling(read_points(file), "");
  EXPECT_NEAR(scaling.law.value().lambda / 995.6486, 1, 0.001);
  EXPECT_NEAR(scaling.law->sigma / 0.02671591, 1, 0.001);
  EXPECT_NEAR(scaling.law->kappa / 0.0007690945, 1, 0.001);
  EXPECT_EQ(scaling.peak.value().clients, 35);
}

TEST(ScalingFit, ProjectsNoFurtherThanTwiceWhatWasMeasured) {
  const Scaling scaling = fit_of({100, 0.01, 1e-4}, {1, 2, 3, 4, 6, 8});
  EXPECT_EQ(scaling.reach, 16);
  EXPECT_FALSE(scaling.peak);
  EXPECT_EQ(scaling.pool.value().clients, 16);
}

TEST(ScalingFit, ALevelCurveNeedsOneConnection) {
  EXPECT_EQ(fit_of({100, 1, 0}, {1, 2, 3, 5, 8, 16}, 0.02).pool.value().clients, 1);
}

TEST(ScalingFit, RefusesWhatThePointsDoNotSupport) {
  const ScalingLaw law{100, 0.1, 0.001};
  EXPECT_THAT(fit_of(law, {1, 2, 4, 8, 16, 16}).refusal, HasSubstr("there is at 5"));
  const Scaling noisy = fit_of(law, {1, 2, 4, 8, 12, 16, 24}, 0.3);
  EXPECT_THAT(noisy.refusal, HasSubstr("too noisy"));
  EXPECT_FALSE(noisy.law || noisy.pool);
  EXPECT_FALSE(fit_scaling({{1, 1}, {2, 4}, {3, 9}, {4, 16}, {5, 25}, {6, 36}}, "").law);
}

TEST(PointsFile, ReadsFilesAsPeopleSaveThem) {
  const tests::Folder folder;
  for (const char* text :
       {"size tput\n1 955.5\n2\t1800", "\xEF\xBB\xBF\"n\",\"tps\"\r\n1,955.5\r\n2, 1.8k\r\n",
        "# by hand\nN;X\n\n1;955,5\n2;1800 # warm\n", "TPS,note,Threads\n955.5,a,1\n1800,b,2\n"}) {
    const std::vector<Scaling::Point> points = read_points(folder.write("p", text));
    ASSERT_EQ(points.size(), 2) << text;
    EXPECT_EQ(points[0].per_second, 955.5);
    EXPECT_EQ(points[1].per_second, 1800);
  }
  const auto refusal = [&](const char* text) {
    return refusal_of([&] { read_points(folder.write("p", text)); });
  };
  EXPECT_THAT(refusal("1 10\n2 fast\n"), HasSubstr("p:2: throughput: 'fast'"));
  EXPECT_THAT(refusal("1 10 3\n"), HasSubstr("p:1: expected two numbers"));
  EXPECT_THAT(refusal("0 10\n"), HasSubstr("p:1: clients must be"));
  EXPECT_THAT(refusal(""), HasSubstr("no line"));
  EXPECT_THAT(refusal("1 955\n2 1.878\n"), HasSubstr("p:2: the mark in the throughput could part"));
  EXPECT_THAT(refusal("4;3.548\n8;6.531\n"), HasSubstr("as 3548 or 3.5480"));
  EXPECT_EQ(refusal("1 0.95\n2 1.878\n"), "accepted");
}

// 1,000 tasks in 100 jobs. A task's row of 100 bytes leaves two dead versions.
Run growing_run() {
  Run run{.load = {.tasks_finished = 1000}, .operations = {{.name = "submit", .ok = 100}}};
  run.catalog.tables = {
      {.name = {"", "tasks"},
       .columns = {{.name = "id", .last_key = 2000, .largest_key = 1'002'000, .keys_used = 1000}},
       .autovacuum = {.vacuum_scale_factor = 0.2},
       .before = {1e5, 1000, 0, 0.0},
       .after = {4e5, 2000, 2000, 0.0},
       .activity = {.inserts = 1000, .updates = 2000}},
      {.name = {"", "jobs"}, .after = {5000, 100}},
      {.name = {"", "nodes"},
       .before = {8000, 16},
       .after = {64000, 16},
       .activity = {.updates = 900}}};
  run.catalog.indexes = {{.table = {"", "tasks"}, .before = {2e4}, .after = {5e4}}};
  return run;
}

TEST(Footprint, CountsOnlyWhatOutlastsAVacuum) {
  const Footprint each = footprint_of(growing_run()).value();
  ASSERT_EQ(each.tables.size(), 2) << "nodes gained no rows";
  EXPECT_DOUBLE_EQ(each.tables[0].table_bytes, 120);
  EXPECT_DOUBLE_EQ(each.index_bytes(), 30);
  EXPECT_DOUBLE_EQ(each.bytes(), 155);
  EXPECT_DOUBLE_EQ(each.with_tasks_per_job(1).bytes(), 200);
  EXPECT_FALSE(each.log_bytes);
}

TEST(Footprint, ChargesFewDeadRowsWhereFewAreLeft) {
  headroom::Run run = growing_run();
  run.catalog.tables[0].after = {2.25e5, 2000, 250, 0.0};
  EXPECT_DOUBLE_EQ(footprint_of(run).value().tables[0].table_bytes, 105);
}

TEST(Projection, DatesWhatRunsOut) {
  const Footprint each = footprint_of(growing_run()).value();  // starts at 128 kB
  Demand demand{.tasks_per_day = 1000, .tasks_per_job = 10};
  const Outlook outlook{.disk_bytes = 128e3 + 155e3 * 40.5};
  const Growth kept = project(each, outlook, demand, {.cache_bytes = 1e5}, 0);
  ASSERT_EQ(kept.deadlines.size(), 3);
  EXPECT_EQ(kept.deadlines[0].what, "cache");
  EXPECT_EQ(kept.deadlines[0].days, 0);
  EXPECT_EQ(kept.deadlines[1].date, "1970-02-10");
  EXPECT_EQ(kept.deadlines[2].what, "tasks.id");
  EXPECT_NEAR(kept.deadlines[2].days.value(), 1000, 1e-3);
  EXPECT_DOUBLE_EQ(kept.purge.value().per_day, 100);

  demand.retention_days = 30;
  const double lasting = 128e3 * (1 - each.history_share);  // today's history is purged too
  EXPECT_LT(lasting, 10e3);
  const Growth purged = project(each, outlook, demand, {}, 0);
  EXPECT_NEAR(purged.sizes.back().bytes, lasting + 155e3 * 30, 1);
  EXPECT_EQ(purged.deadlines[0].what, "tasks.id") << "a purge gives no key back";
  EXPECT_FALSE(purged.deadlines[1].days);

  const Server vacuumed{
      .settings = {{"autovacuum", "on"}, {"autovacuum_vacuum_scale_factor", "0.5"}}};
  EXPECT_NEAR(project(each, outlook, demand, vacuumed, 0).sizes.back().bytes, lasting + 155e3 * 45,
              1);

  const Growth doubling = project(each, {.yearly_growth = 1}, demand, {}, 0);
  EXPECT_NEAR(doubling.purge.value().per_day, 800, 1e-6);
  EXPECT_NEAR((doubling.sizes.back().bytes - lasting) / (155e3 * 30), 8 * std::exp2(-15.0 / 365),
              0.01);
}

TEST(Footprint, OfALiveStoreComesFromTwoInspections) {
  Report earlier{.command = "inspect", .started_at = "2025-03-01T00:00:00Z", .run = growing_run()};
  Report later = earlier;
  later.started_at = "2025-03-11T00:00:00Z";
  later.run->catalog.tables[0].after.bytes += 1e6;
  later.run->catalog.tables[0].columns[0].last_key = 502'000;
  later.run->catalog.indexes[0].after.bytes += 2e5;
  const Growth growth = project(footprint_between(earlier, later), {}, {}, {}, inspected_at(later));
  EXPECT_DOUBLE_EQ(growth.footprint.bytes(), 1.2e5);
  EXPECT_EQ(growth.deadlines.at(0).date, "2025-03-21");

  EXPECT_THAT(refusal_of([&] { footprint_between(earlier, earlier); }), HasSubstr("same time"));
  later.run->catalog.tables = {{.name = {"", "other"}}};
  EXPECT_THAT(refusal_of([&] { footprint_between(earlier, later); }),
              HasSubstr("not of one store"));
  later.command = "tune";
  EXPECT_THAT(refusal_of([&] { inspected_at(later); }), HasSubstr("not of `inspect`"));
}

TEST(Demand, TheUsersWordComesBeforeTheTracesAndTheScenarios) {
  const std::map<std::string, std::string> scenario{
      {"nodes", "16"}, {"slots", "8"}, {"task_time", "800ms"}, {"tasks_per_job", "8"}};
  const TraceSummary trace{
      .jobs_per_second = 0.5, .peak_jobs_in_a_minute = 120, .tasks_per_job = Spread{3}};
  EXPECT_EQ(demand_of({}, scenario, 100, {}).peak_rate, 160);
  EXPECT_EQ(demand_of({}, scenario, {}, trace).peak_rate, 6);
  EXPECT_EQ(demand_of({}, scenario, {}, trace).tasks_per_day, 1.5 * 86400);
  EXPECT_EQ(demand_of({.nodes = 100, .task_seconds = 20}, scenario, {}, trace).peak_rate, 40);
  EXPECT_FALSE(demand_of({}, {}, {}, {}).peak_rate);
  EXPECT_THAT(refusal_of([] { demand_of({.nodes = 4}, {}, {}, {}); }), HasSubstr("all three"));
}

TEST(Sizing, MarksWhatLiesBeyondTheRatesThatRan) {
  const Capacity capacity{.search = RateLimit{.rate = 500,
                                              .runs = {{.rate = 100, .server_cores = 0.5},
                                                       {.rate = 500, .server_cores = 1.5}}}};
  const headroom::Run run{.load = {.seconds = 10, .tasks_finished = 5000},
                          .operations = {{.commits = 12'500}}};
  const auto figure = [&](double peak, const char* id) {
    const Sizing sizing = size_for({.peak_rate = peak}, {}, capacity, run, 0);
    return *std::ranges::find(sizing.figures, id, &Figure::id);
  };
  EXPECT_EQ(figure(125, "headroom").value, 4);
  EXPECT_EQ(figure(400, "cores").value, 2);
  EXPECT_EQ(figure(400, "cores").basis, Figure::Basis::measured);
  EXPECT_EQ(figure(2000, "flushes_per_second").value, 5000);
  EXPECT_EQ(figure(2000, "cores").basis, Figure::Basis::projected);
  EXPECT_THAT(figure(2000, "cores").note, HasSubstr("lower bound"));
  EXPECT_FALSE(figure(400, "disk_bytes").value);
}

}  // namespace
}  // namespace headroom::trials
