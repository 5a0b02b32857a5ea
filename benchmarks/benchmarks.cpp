// What the generator itself costs, on one core and with no server.

#include <array>
#include <cmath>

#include <benchmark/benchmark.h>
#include <pg_query.h>

#include "loadgen/cluster/cluster.h"
#include "loadgen/cluster/cluster_driver.h"
#include "loadgen/scenario/scenario_file.h"
#include "sql/mask.h"
#include "tests/support/fake_database.h"

namespace headroom::loadgen {
namespace {

void record_a_sample(benchmark::State& state) {
  std::array<double, 1024> samples{};  // from 10 µs to 10 s, in no order
  for (std::size_t n = 0; n < samples.size(); ++n) {
    samples[n] = 0.01 * std::pow(1e6, ratio(n * 389 % samples.size(), samples.size()));
  }
  Histogram histogram;
  std::size_t next = 0;
  for ([[maybe_unused]] auto pass : state) histogram.record(samples[next++ % samples.size()]);
  benchmark::DoNotOptimize(histogram);
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(record_a_sample);

// An item is one of the included schema's statements, in turn.
template <class Normalize>
void normalize_statements(benchmark::State& state, const Normalize& normalize) {
  const StatementTexts texts = statement_texts("postgres");
  for ([[maybe_unused]] auto pass : state) {
    for (const auto& [name, sql] : texts) normalize(sql);
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(texts));
}

void normalize_a_statement(benchmark::State& state) {
  normalize_statements(state, [](const std::string& sql) {
    benchmark::DoNotOptimize(normalize(sql, Dialect::postgres));
  });
}
BENCHMARK(normalize_a_statement);

void normalize_a_statement_with_libpg_query(benchmark::State& state) {
  normalize_statements(state, [](const std::string& sql) {
    pg_query_free_normalize_result(pg_query_normalize(sql.c_str()));
  });
}
BENCHMARK(normalize_a_statement_with_libpg_query);

// Runs `churn` on as many nodes as the argument says, skipping idle time. An item is one operation,
// taken from the cluster, performed and completed.
template <class Perform>
void run_cluster(benchmark::State& state, const Perform& perform) {
  Scenario scenario = load_scenario("churn");
  scenario.jobs_per_second *= ratio(state.range(0), scenario.nodes);
  scenario.nodes = state.range(0);
  scenario.phases = {{.duration = std::chrono::seconds(1)}};
  scenario.cancel_rate = 1;  // no store keeps their tasks, so only this ends a job
  Cluster cluster(scenario, nullptr, 1);
  Duration now{};
  for ([[maybe_unused]] auto pass : state) {
    std::optional<Request> request;
    while (!(request = cluster.take(now))) now = cluster.next_due();
    const Reply reply = perform(*request);
    if (!reply.ok || (request->op == Op::claim && !reply.found)) {
      return state.SkipWithError("an operation failed");
    }
    cluster.complete(*request, reply, now);
  }
  state.SetItemsProcessed(state.iterations());
}

void generate_an_event(benchmark::State& state) {
  std::int32_t task = 0;
  run_cluster(state, [&](const Request& request) {
    return Reply{.ok = true, .found = request.op == Op::claim, .job = 1, .task = ++task};
  });
}
BENCHMARK(generate_an_event)->ArgName("nodes")->Arg(16)->Arg(10'000);

// Also binds, times and records each statement. The session does nothing but hand claims a task.
void generate_and_send_an_event(benchmark::State& state) {
  Meter meter({}, [](const Tick&) {});
  const Statements statements(statement_texts("postgres"), meter, Dialect::postgres);
  const std::string& claim = statements.parts(Statements::claim).front().part.sql;
  std::int32_t task = 0;
  tests::FakeDatabase database([&](const std::string& sql) {
    db::Result result{.row_count = 1};
    if (&sql == &claim) result.rows.push_back({"1", std::to_string(++task), "0"});
    return result;
  });
  Retries retries({});
  Caller caller(database, {}, meter, retries);
  caller.open();
  caller.recorder().measuring = true;
  StoreClient store(statements, caller);
  run_cluster(state,
              [&](const Request& request) { return store.perform(request, Clock::now(), false); });
}
BENCHMARK(generate_and_send_an_event)->ArgName("nodes")->Arg(16)->Arg(10'000);

}  // namespace
}  // namespace headroom::loadgen
