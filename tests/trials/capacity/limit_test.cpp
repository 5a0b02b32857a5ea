#include <algorithm>
#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "advisors/bottleneck/bottleneck.h"
#include "model/server/host_usage.h"
#include "tests/support/refusal.h"
#include "trials/capacity/objective.h"
#include "trials/capacity/rate_search.h"

namespace headroom::trials {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using Purpose = RateRun::Purpose;

// A server whose speed differs from run to run. A long run averages three short ones.
struct NoisyServer {
  double capacity = 0;
  double noise = 0;           // standard deviation, as a share
  double when_sustained = 1;  // of its capacity, in a long run
  std::mt19937 random{1};

  RateLimit search(double first_guess, bool has_time = true) {
    std::vector<RateRun> runs;
    search_rates(first_guess,
                 {[&](double rate, Purpose purpose, int) { return run(rate, purpose); },
                  [=] { return has_time; }},
                 runs);
    return limit_of(runs);
  }

  RateRun run(double rate, Purpose purpose) {
    const bool is_long = purpose == Purpose::confirm;
    const double luck = std::normal_distribution<>()(random) * noise / (is_long ? std::sqrt(3) : 1);
    const double speed = capacity * (1 + luck) * (is_long ? when_sustained : 1);
    RateRun result{.rate = rate, .seconds = is_long ? 3.0 : 1.0};
    if (rate > speed) result.misses = {"the backlog grew"};
    result.near_the_line = rate > 0.99 * speed && rate < 1.14 * speed;
    return result;
  }
};

TEST(RateSearch, ResolvesFivePercentFromAnyGuess) {
  for (const double guess : {3.0, 90.0, 600.0, 700.0, 50'000.0}) {
    const RateLimit limit = NoisyServer{640}.search(guess);
    EXPECT_TRUE(limit.confirmed);
    EXPECT_LE(limit.rate, 640) << guess;
    EXPECT_GT(limit.rate * 1.05, 640) << guess;
    EXPECT_LE(limit.resolution.value(), 0.05);
    EXPECT_GT(limit.high.value(), 640);
  }
}

TEST(RateSearch, ALongRunOverrulesShortOnes) {
  const RateLimit limit = NoisyServer{.capacity = 1000, .when_sustained = 0.6}.search(850);
  EXPECT_LE(limit.rate, 600);
  EXPECT_GT(limit.rate * 1.05, 600);
  EXPECT_GT(limit.high.value(), 950) << "short runs met the objective up there";
}

TEST(RateSearch, GivesZeroWhereNoRateMeetsTheObjective) {
  const RateLimit limit = NoisyServer{0}.search(500);
  EXPECT_EQ(limit.rate, 0);
  EXPECT_FALSE(limit.confirmed);
  EXPECT_LT(limit.runs.back().rate, 1.05);
  EXPECT_LE(limit.runs.size(), 8);
}

TEST(RateSearch, WithoutTimeStillConfirmsARate) {
  const RateLimit limit = NoisyServer{640}.search(2000, false);
  EXPECT_TRUE(limit.confirmed);
  EXPECT_LE(limit.rate, 640);
  EXPECT_GT(limit.resolution.value(), 0.05);
}

// Identical runs on a shared machine range over about 18% either way.
TEST(RateSearch, TwoSearchesOfANoisyServerAgree) {
  NoisyServer server{640, 0.09};
  constexpr int kPairs = 200;
  int agreeing = 0;
  int covering = 0;
  double lengths = 0;
  for (int pair = 0; pair < kPairs; ++pair) {
    const RateLimit one = server.search(500);
    const RateLimit other = server.search(590);
    agreeing += std::max(one.rate, other.rate) <= 1.2 * std::min(one.rate, other.rate);
    covering += one.low <= 640 && 640 <= one.high.value();
    for (const RateRun& run : one.runs) lengths += run.seconds;
  }
  EXPECT_GE(agreeing, 0.97 * kPairs);
  EXPECT_GE(covering, 0.8 * kPairs);
  EXPECT_LE(3 * lengths / kPairs, 60) << "seconds of measuring, with short runs of 3 s";
}

// Four seconds of 1,000 operations a second, each with a round trip and a commit.
struct Made {
  Run run{
      .client = {.connections = 8, .pooled = true, .open_loop = true},
      .load = {.seconds = 4, .per_second = 1000},
      .operations =
          {{.name = "claim", .scheduled = 4000, .ok = 4000, .round_trips = 4000, .commits = 4000}},
      .connection = Connection{.round_trip_ms = 0.05, .flush_ms = 0.2},
      .activity = {.looks = 100}};

  Made& busy(double connections, int of = 8) {
    run.load.mean_busy_connections = connections;
    run.client.connections = of;
    return *this;
  }
  Made& sessions(WaitKind kind, double mean) {
    run.activity.waits.push_back({kind, "event", static_cast<std::uint64_t>(mean * 100)});
    return *this;
  }
  Made& cores(double server, double generator, double other) {
    run.host = std::make_shared<HostUsage>(HostUsage{.server = HostUsage::Server::own,
                                                     .cores = 2,
                                                     .busy_cores = {server + generator + other},
                                                     .server_cores = {server},
                                                     .generator_cores = {generator},
                                                     .other_cores = {other}});
    return *this;
  }
  Made& link(double round_trip_ms, double flush_ms, std::uint64_t per_second) {
    run.connection = {.round_trip_ms = round_trip_ms, .flush_ms = flush_ms};
    run.operations[0].round_trips = run.operations[0].commits = 4 * per_second;
    return *this;
  }
  Made& validator(double share_of_time) {
    run.operations.push_back({.name = "validate", .serial = true});
    run.operations.back().latency_ms.record(4000 * share_of_time);
    return *this;
  }
  Made& backlog(const std::vector<std::uint64_t>& ticks, double latency_ms = 5) {
    for (const std::uint64_t operations : ticks) {
      const auto nth = static_cast<double>(run.load.timeline.size() + 1);
      run.load.timeline.push_back(
          {.at_seconds = 4 * nth / static_cast<double>(ticks.size()), .backlog = operations});
    }
    run.operations[0].latency_ms.record(latency_ms);
    return *this;
  }
  Bottleneck verdict() const { return advisors::find_bottleneck(run); }
  std::string_view limit() const { return name_of(verdict().limit); }
};

TEST(Objective, AStallIsNotAGrowingBacklog) {
  const Objective objective;
  EXPECT_TRUE(objective.judge(Made().backlog({0, 0, 0, 400, 90, 0, 0, 2, 300}).run, 1000).met());
  const RateRun overloaded =
      objective.judge(Made().backlog({30, 60, 90, 120, 150, 180, 210, 240, 270}).run, 1070);
  EXPECT_THAT(overloaded.misses, ElementsAre(HasSubstr("backlog grew")));
  EXPECT_TRUE(overloaded.near_the_line);
}

TEST(Objective, ThresholdsReplaceOnlyTheDefaultOfTheirKind) {
  const auto with = [](const char* rule) {
    return Objective({parse_threshold(rule, {"claim"}, {})});
  };
  Made failing = Made().backlog({0, 0, 0, 0, 0, 0}, 80);
  failing.run.operations[0].failed = 40;
  const RateRun tight = with("claim.p99<10ms").judge(failing.run, 1000);
  EXPECT_THAT(tight.misses, ElementsAre(HasSubstr("claim.p99<10ms"), HasSubstr("40 of 4000")));
  EXPECT_FALSE(tight.near_the_line);
  EXPECT_TRUE(with("load.failure_rate<5%").judge(failing.run, 1000).met());
  EXPECT_THAT(with("load.failure_rate<5%").words(), Contains("load.p99<1s"));
  EXPECT_THAT(tests::refusal_of([&] { with("load.per_second>5"); }), HasSubstr("upper limit"));
}

TEST(Objective, WorkThatNeverGetsDoneMissesIt) {
  Made stuck = Made().backlog({9, 9, 9, 9, 9, 9});
  stuck.run.load.tasks_finished = 4;
  EXPECT_THAT(Objective().judge(stuck.run, 100).misses, ElementsAre(HasSubstr("only 1 a second")));
}

using enum WaitKind;

TEST(Bottleneck, TellsABusyServerFromABusyHost) {
  const Bottleneck own =
      Made().busy(8).sessions(processor, 4).sessions(lock, 3.5).cores(1.7, 0.2, 0.05).verdict();
  EXPECT_EQ(own.limit, Resource::processor);
  EXPECT_FALSE(own.host_is_shared);
  EXPECT_EQ(own.why_it_looks_idle, "");

  const Bottleneck shared = Made()
                                .busy(8)
                                .sessions(log_flush, 2.7)
                                .sessions(lock, 2.6)
                                .sessions(processor, 1.1)
                                .cores(0.4, 0.1, 1.5)
                                .verdict();
  EXPECT_EQ(shared.limit, Resource::processor);
  EXPECT_TRUE(shared.host_is_shared);
  EXPECT_THAT(shared.summary, HasSubstr("other work takes 1.5"));
}

TEST(Bottleneck, OtherWorkOnTheHostDoesNotHideTheCause) {
  for (const double other : {0.0, 1.5}) {
    const auto on_host = [&](Made& made) { return made.cores(0.4, 0.1, other).limit(); };
    EXPECT_EQ(on_host(Made().busy(8).sessions(lock, 6.8).sessions(log_flush, 0.7)), "locks");
    EXPECT_EQ(on_host(Made().busy(8).link(20, 0.2, 150).sessions(lock, 4.5)), "network");
    EXPECT_EQ(
        on_host(Made().busy(8).link(0.05, 10, 300).sessions(lock, 4.5).sessions(log_flush, 2)),
        "flush");
    EXPECT_EQ(on_host(Made().busy(1, 1).sessions(processor, 0.4).sessions(log_flush, 0.5)),
              "connections");
    EXPECT_EQ(on_host(Made().busy(1.2).sessions(processor, 1.1).validator(0.95)), "serial-client");
  }
}

TEST(Bottleneck, AValidatorThatOnlyQueuesForTheFullPoolIsNotTheCause) {
  Made made = Made().busy(8).link(20, 0.2, 350).validator(1).cores(0.1, 0.1, 0);
  EXPECT_EQ(made.limit(), "network");
  EXPECT_THAT(made.verdict().why_it_looks_idle, HasSubstr("waits for the next"));
}

TEST(Bottleneck, FindsMissesConnectingAndOurOwnGenerator) {
  Made misses = Made().busy(8).sessions(data_io, 6).sessions(processor, 1).cores(0.6, 0.1, 0);
  misses.run.statements = {{.work = {.buffers = 1000, .buffers_read = 300}}};
  EXPECT_EQ(misses.limit(), "memory");

  Made connecting = Made().busy(8).sessions(processor, 1).cores(1.6, 0.3, 0);
  connecting.run.operations[0].connecting_ms = 6 * 4000;
  EXPECT_THAT(connecting.verdict().summary, HasSubstr("connections: opening"));

  EXPECT_EQ(Made().busy(8).sessions(processor, 0.5).cores(0.5, 1.45, 0).limit(), "generator");
  EXPECT_EQ(Made().busy(8).sessions(sleep, 7.5).cores(0.2, 0.1, 0).limit(), "connections");
}

TEST(Bottleneck, SaysWhatItCouldNotSee) {
  const Bottleneck remote = Made().busy(8).verdict();
  EXPECT_THAT(remote.caveats,
              ElementsAre(HasSubstr("machine was not seen"), HasSubstr("No wait events")));
  EXPECT_THAT(remote.in_use, testing::SizeIs(1));
}

TEST(Bottleneck, ALightLoadReachesNoLimit) {
  const Bottleneck light = Made().busy(1).sessions(processor, 0.6).cores(0.5, 0.1, 0).verdict();
  EXPECT_FALSE(light.reached);
  EXPECT_THAT(light.summary, HasSubstr("No resource ran out"));
  EXPECT_EQ(light.fix, "");
}

}  // namespace
}  // namespace headroom::trials
