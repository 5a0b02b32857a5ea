#include "loadgen/cluster/cluster.h"

#include <random>

#include <gtest/gtest.h>
#include <malloc.h>
#include <rapidcheck.h>

#include "loadgen/scenario/scenario_file.h"
#include "tests/loadgen/cluster/reference_store.h"

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;
using State = ReferenceStore::State;

// In percent of all requests. Half of those that go wrong take effect all the same.
struct Trouble {
  unsigned given_up = 0;
  unsigned skipped = 0;
};

// A cluster and a reference store on a simulated clock. Requests and replies each take a random
// while, so they overtake one another.
class Simulation {
 public:
  Simulation(Scenario given, std::uint64_t seed)
      : scenario(std::move(given)), cluster(scenario, nullptr, seed), random_(seed) {
    cluster.start_measuring({});
  }

  void run_until(Duration end, Trouble trouble = {}) {
    while (true) {
      const Duration arrival = messages_.empty() ? Duration::max() : messages_.begin()->first;
      const Duration now = std::max(now_, std::min(arrival, cluster.next_due()));
      if (now >= end) return;
      now_ = now;
      if (arrival <= now) deliver(messages_.extract(messages_.begin()).mapped(), trouble);
      while (const std::optional<Request> request = cluster.take(now)) {
        ++sent[request->op];
        send({*request});
      }
    }
  }

  const Scenario scenario;
  Cluster cluster;
  ReferenceStore store;
  std::map<Op, std::int64_t> sent;

 private:
  struct Message {
    Request request;
    std::optional<Reply> reply;
  };

  void send(const Message& message) {
    messages_.emplace(now_ + 100us * (random_() % 100), message);
  }

  void deliver(const Message& message, Trouble trouble) {
    if (message.reply) return cluster.complete(message.request, *message.reply, now_);
    const auto luck = random_() % 100;
    const bool ok = luck >= trouble.given_up + trouble.skipped;
    const Reply answer = ok || random_() % 2 == 0 ? store.apply(message.request) : Reply();
    send({message.request, ok ? answer : Reply{.gave_up = luck < trouble.given_up}});
  }

  std::mt19937_64 random_;
  Duration now_{};
  std::multimap<Duration, Message> messages_;
};

// Jobs arrive for `busy`, and then no more.
Scenario small_cluster(Duration busy) {
  static const Scenario base = parse_scenario(
      "nodes = 4\nslots = 4\ntask_time = '50ms'\njobs_per_second = 10\nburstiness = 1\n"
      "tasks_per_job = 5\nskew = 0.5\nfailure_rate = 0.2\ncancel_rate = 0.1",
      "small");
  Scenario scenario = base;
  scenario.phases = {{"busy", busy, 1}, {"drain", 1s, 0}};
  return scenario;
}

Scenario pipelines(std::int64_t count) {
  Scenario scenario = small_cluster(1s);
  scenario.jobs_per_second = scenario.failure_rate = 0;
  scenario.pipelines = count;
  scenario.stages = 3;
  scenario.stage_tasks = 4;
  return scenario;
}

template <class Number>
Number any_below(Number limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Number>(0, limit));
}

Scenario with_any_batches(Scenario scenario) {
  scenario.batch_size = any_below(4);
  scenario.validate_batch = any_below(4);
  return scenario;
}

// What a copy of it takes from the heap.
std::size_t bytes_held_by(const Cluster& cluster) {
  const auto in_use = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = in_use();
  const auto copy = std::make_unique<Cluster>(cluster);
  return in_use() - before;
}

TEST(Cluster, RunsEveryTaskOfEveryJobOnAHealthyStore) {
  Scenario scenario = small_cluster(10s);
  scenario.failure_rate = scenario.cancel_rate = 0;
  std::int64_t jobs = 0;
  std::int64_t tasks = 0;
  Arrivals arrivals(scenario, nullptr, 1);
  for (; const std::optional<JobSpec> job = arrivals.next(); ++jobs) tasks += job->tasks;
  ASSERT_GT(jobs, 50);

  Simulation simulation(scenario, 1);
  simulation.run_until(20s);
  const ClusterFigures figures = simulation.cluster.figures(20s);
  EXPECT_EQ(simulation.store.count(State::finished), tasks);
  EXPECT_EQ(simulation.cluster.ledger().tasks_added, tasks);
  EXPECT_EQ(figures.tasks_finished, tasks);
  EXPECT_EQ(figures.user_waits.at(0).name, "validation");
  EXPECT_EQ(figures.user_waits.at(0).ms.count(), jobs);
  EXPECT_EQ(simulation.sent[Op::heartbeat], 4 * 20);
}

TEST(Cluster, SendsAGiantJobInBatchesOfTheSizesSet) {
  Scenario scenario = pipelines(0);
  scenario.giant_tasks = 250;
  scenario.batch_size = 100;
  scenario.validate_batch = 50;
  Simulation simulation(scenario, 1);
  simulation.run_until(10s);
  EXPECT_EQ(simulation.sent[Op::add_tasks], 3);
  EXPECT_EQ(simulation.sent[Op::validate], 5);
  EXPECT_EQ(simulation.store.count(State::finished), 250);
}

TEST(Cluster, LosesNoTaskWhateverGoesWrong) {
  EXPECT_TRUE(rc::check([] {
    const Trouble trouble{any_below(30U), any_below(30U)};
    Simulation simulation(with_any_batches(small_cluster(2s)), any_below(1'000'000));
    simulation.run_until(3s, trouble);
    simulation.run_until(10s);

    const ReferenceStore& store = simulation.store;
    const Ledger ledger = simulation.cluster.ledger();
    RC_ASSERT(store.count(State::ready) == 0);
    RC_ASSERT(store.count(State::running) == 0);
    RC_ASSERT(ledger.attempts_ended == store.attempts_ended);
    RC_ASSERT(ledger.tasks_added <= store.count(State::configuring) + store.count(State::finished) +
                                        store.count(State::given_up));
    for (const UserWait& wait : simulation.cluster.figures(1h).user_waits) {
      RC_ASSERT(wait.unfinished == 0U);
    }
  }));
}

TEST(Cluster, KeepsAsManyPipelinesGoingAsWereAskedFor) {
  EXPECT_TRUE(rc::check([] {
    Simulation simulation(with_any_batches(pipelines(2)), any_below(1'000'000));
    simulation.run_until(3s, {.skipped = any_below(30U)});
    const std::size_t after_the_trouble = simulation.store.jobs().size();
    simulation.run_until(6s);

    RC_ASSERT(simulation.store.jobs().size() > after_the_trouble);
    int under_way = 0;
    for (const auto& [id, tasks] : simulation.store.jobs()) {
      RC_ASSERT(tasks.size() <= 12U);
      under_way += tasks.size() < 12 || ReferenceStore::unfinished(tasks) > 0 ? 1 : 0;
    }
    RC_ASSERT(under_way <= 2);
  }));
}

TEST(Cluster, ItsMemoryFollowsTheJobsInProgress) {
  for (const Scenario& scenario : {small_cluster(1h), pipelines(4)}) {
    Simulation simulation(scenario, 1);
    const Trouble trouble{3, 3};
    simulation.run_until(20s, trouble);
    const std::size_t early = bytes_held_by(simulation.cluster);
    if (early == 0) GTEST_SKIP() << "this allocator keeps no statistics";
    simulation.run_until(200s, trouble);
    EXPECT_GT(simulation.store.jobs().size(), 500U);
    EXPECT_LT(bytes_held_by(simulation.cluster), early + 20'000)
        << "with " << scenario.pipelines << " pipelines";
  }
}

TEST(Cluster, ASteadyLoadDeliversItsRateWhateverTheBurstsAndSlots) {
  Scenario scenario = small_cluster(1s);
  scenario.burstiness = 8;
  scenario.task_time = 30s;
  scenario.cancel_rate = scenario.dependency_rate = 0;
  make_steady(scenario, 400);
  Simulation simulation(scenario, 1);
  simulation.run_until(5s);
  const ClusterFigures figures = simulation.cluster.figures(5s);
  EXPECT_NEAR(static_cast<double>(figures.tasks_submitted), 2000, 20);
  EXPECT_NEAR(static_cast<double>(figures.tasks_finished), 1950, 50);
}

TEST(Cluster, AValidatorThatFallsBehindASteadyLoadShowsAsBacklog) {
  Scenario scenario = small_cluster(1s);
  scenario.tasks_per_job = 1;
  make_steady(scenario, 200);  // a call takes 10 ms, so it validates 100 jobs a second
  Simulation simulation(scenario, 1);
  simulation.run_until(3s);
  EXPECT_NEAR(static_cast<double>(simulation.cluster.operations_held_back(3s)), 600, 60);
}

TEST(Cluster, FlatOutItSubmitsNoMoreThanItRuns) {
  Scenario scenario = small_cluster(1s);
  scenario.cancel_rate = scenario.dependency_rate = 0;
  make_steady(scenario, 0);
  Simulation simulation(scenario, 1);
  simulation.run_until(3s);
  const ClusterFigures figures = simulation.cluster.figures(3s);
  EXPECT_GT(figures.tasks_finished, 700);
  EXPECT_LT(figures.tasks_submitted - figures.tasks_finished, 80);
}

TEST(Cluster, AWideJobHoldsItsSlotsUntilItHasThemAll) {
  Scenario scenario = small_cluster(1s);
  scenario.wide_tasks = 16;
  Simulation simulation(scenario, 1);
  simulation.run_until(4s);
  const UserWait gathering = simulation.cluster.figures(4s).user_waits.back();
  EXPECT_EQ(gathering.name, "gathering");
  EXPECT_EQ(gathering.ms.count(), 16);
  EXPECT_EQ(gathering.unfinished, 0);
  EXPECT_GT(gathering.ms.max(), 10) << "the slots start up over 50 ms";
  EXPECT_EQ(simulation.store.count(State::running), 0);
}

}  // namespace
}  // namespace headroom::loadgen
