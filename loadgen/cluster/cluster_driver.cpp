#include "loadgen/cluster/cluster_driver.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "db/require.h"
#include "loadgen/cluster/dispatcher.h"
#include "loadgen/cluster/invariants.h"
#include "schema/schema.h"
#include "sql/files/sql_file.h"

namespace headroom::loadgen {
namespace {

constexpr std::int64_t kMostSlots = 1'000'000;

// An operation whose calls a scenario key sizes.
struct BatchKey {
  Op op;
  const char* name;
  std::int64_t Scenario::*size;
  Batch ClusterFigures::*figures;
};

constexpr std::array kBatchKeys{
    BatchKey{Op::add_tasks, "batch_size", &Scenario::batch_size, &ClusterFigures::added},
    BatchKey{Op::validate, "validate_batch", &Scenario::validate_batch, &ClusterFigures::validated},
    BatchKey{Op::purge, "purge_batch", &Scenario::purge_batch, &ClusterFigures::purged}};

Scenario adjusted(Scenario scenario, const Plan& plan) {
  const Adjustments& change = plan.adjustments;
  for (const auto& [key, value] : change.scenario_keys) set_key(scenario, key, value, "a trial");
  // Each rank has the same share of the work, so the smallest pool would set the limit.
  const std::int64_t pool = change.pool_size.value_or(scenario.pool_size);
  scenario.pool_size = (pool + plan.share.ranks - 1) / plan.share.ranks;
  if (plan.share.ranks > 1) scenario.wide_tasks = 0;  // no rank would see all its claims
  if (change.reuse_connections || plan.skips_idle_time) scenario.reconnect = false;
  for (const BatchKey& key : kBatchKeys) {
    const auto size = change.batch_sizes.find(std::string(name_of(key.op)));
    if (size != change.batch_sizes.end()) scenario.*key.size = size->second;
  }
  if (plan.warm_up) {
    std::erase_if(scenario.phases, [](const Phase& phase) { return !phase.measured; });
    scenario.phases.insert(scenario.phases.begin(),
                           {.name = "warm-up", .duration = *plan.warm_up, .measured = false});
  }
  if (plan.duration) scenario.stretch_to(*plan.duration);
  if (change.rate) make_steady(scenario, *change.rate);
  return scenario;
}

void add_figures(Measured& measured, const Scenario& scenario, const ClusterFigures& figures) {
  measured.client = {.connections = static_cast<int>(scenario.pool_size),
                     .pooled = true,
                     .reconnects = scenario.reconnect,
                     .open_loop = true,
                     .connect_delay_ms = to_ms(scenario.connect_delay),
                     .retry_limit = scenario.retry_policy().limit,
                     .retry_backoff_ms = to_ms(scenario.retry_backoff)};
  measured.user_waits = figures.user_waits;
  measured.load.tasks_submitted = figures.tasks_submitted;
  measured.load.tasks_validated = figures.tasks_validated;
  measured.load.tasks_finished = figures.tasks_finished;
  measured.load.jobs_ended = figures.jobs_ended;
  for (const BatchKey& key : kBatchKeys) {
    const auto operation =
        std::ranges::find(measured.operations, name_of(key.op), &Operation::name);
    if (operation == measured.operations.end()) continue;
    operation->serial = key.op == Op::validate;
    operation->batch = figures.*key.figures;
    operation->batch->size = scenario.*key.size;
    operation->batch->setting = key.name;
  }
  double from = 0;
  for (const Phase& phase : scenario.phases) {
    const double to = from + to_seconds(phase.duration);
    measured.load.phases.push_back({phase.name, std::exchange(from, to), to, phase.measured});
  }
}

class ClusterDriver final : public Driver {
 public:
  explicit ClusterDriver(ClusterLoad load)
      : load_(std::move(load)), texts_(statement_texts(load_.engine)) {
    for (const auto& [name, sql] : load_.replaced) {
      if (!texts_.contains(name)) {
        throw InputError(fmt::format("--statement: there is no '{}'. Choose from {}.", name,
                                     joined(schema::names_in(load_.engine, "statements"))));
      }
      texts_[name] = sql;
    }
  }

  Description describe() const override {
    const Scenario& scenario = load_.scenario;
    Description description{
        .label = "scenario " + scenario.name,
        .settings = settings_of(scenario),
        .operations = {kOpNames.begin(), kOpNames.end()},
        .user_waits = {"validation", "turn-around", "slot-gap", "gathering"},
        .connections = static_cast<int>(scenario.pool_size) * (scenario.reconnect ? 2 : 1),
        .length = scenario.warm_up() + scenario.measured_length(),
        .timed_trial = scenario.trial_duration,
        .rate = scenario.jobs_per_second * scenario.tasks_per_job};
    if (const std::optional<Replay>& replay = load_.replay) {
      description.rate.reset();
      const std::size_t all = replay->trace->jobs.size();
      description.label =
          fmt::format("{}{} of {}, at {} times their speed", replay->jobs < all ? "the first " : "",
                      format_count(replay->jobs, "job"),
                      std::filesystem::path(replay->trace->summary.file).filename().string(),
                      format_number(replay->speed));
    }
    return description;
  }

  void build_store(db::Session& session, const std::stop_token& stop) const override {
    const Scenario& scenario = load_.scenario;
    db::require(session, "size the store", schema::sql(load_.engine, "sizes"),
                {std::to_string(scenario.nodes), std::to_string(scenario.slots),
                 std::to_string(scenario.history), std::to_string(scenario.backlog)});
    for (const std::string& name : std::vector<std::string>{
             "tables", "history", "keys", "variants/" + scenario.schema, "vacuum"}) {
      db::build(session, statements_of(schema::sql(load_.engine, name), load_.dialect), stop);
    }
  }

  void check(db::Session& session) override {
    for (const auto& [name, sql] : texts_) {
      for (const Part& part : parts_of(name, sql)) {
        if (const std::optional<Failure> failure = session.check(part.sql)) {
          throw InputError(
              fmt::format("the statement '{}' cannot run: {}", part.name, failure->message));
        }
      }
    }
  }

  Conclusion drive(const Stage& stage) const override {
    const Scenario scenario = adjusted(load_.scenario, stage.plan);
    Cluster cluster(scenario, load_.replay ? &*load_.replay : nullptr, stage.seed,
                    stage.plan.share);
    Dispatcher dispatcher(cluster, scenario, texts_, stage, load_.dialect);
    if (scenario.warm_up().count() > 0) dispatcher.run_until(scenario.warm_up(), false);
    stage.observer.on_start();
    cluster.start_measuring(dispatcher.now());
    dispatcher.run_until(scenario.warm_up() + scenario.measured_length(), true);
    return [this, &stage, scenario, figures = cluster.figures(dispatcher.now()),
            ledger = cluster.ledger()](Measured& measured) {
      add_figures(measured, scenario, figures);
      measured.ledger += ledger;
      if (!stage.plan.checks_invariants) return;
      measured.invariants =
          check_invariants(*db::open_session(stage.database), load_.dialect, measured.ledger);
    };
  }

 private:
  ClusterLoad load_;
  StatementTexts texts_;
};

}  // namespace

StatementTexts statement_texts(std::string_view engine) {
  StatementTexts texts;
  for (const std::string& name : schema::names_in(engine, "statements")) {
    texts[name] = schema::sql(engine, "statements/" + name);
  }
  return texts;
}

std::unique_ptr<Driver> make_cluster_driver(ClusterLoad load, Surroundings& around) {
  const Scenario& scenario = load.scenario;
  if (scenario.nodes * scenario.slots > kMostSlots) {
    throw InputError(fmt::format("nodes times slots is at most {}", format_number(kMostSlots)));
  }
  if (scenario.wide_tasks > scenario.nodes * scenario.slots) {
    throw InputError("wide_tasks is at most nodes times slots, or the job could never start");
  }
  load.dialect = around.dialect;
  around.timeouts = scenario.timeouts();
  around.faults.insert(around.faults.end(), scenario.faults.begin(), scenario.faults.end());
  if (scenario.long_reader) {
    const std::string script = schema::sql(load.engine, "long-reader");
    around.backgrounds.push_back(
        {CheckedScript(parse_script(script, "long-reader.sql", load.dialect))});
  }
  return std::make_unique<ClusterDriver>(std::move(load));
}

}  // namespace headroom::loadgen
