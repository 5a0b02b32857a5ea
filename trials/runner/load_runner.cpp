#include "trials/runner/load_runner.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/likeness.h"
#include "advisors/rules.h"
#include "analyzer/connection_probe.h"
#include "analyzer/observation.h"
#include "base/error.h"
#include "base/text.h"
#include "db/generated.h"
#include "db/require.h"
#include "model/accesses.h"
#include "model/capture/fidelity.h"
#include "sql/mask.h"
#include "sql/message.h"
#include "sql/shapes/clauses.h"
#include "trials/runner/run_length.h"

namespace headroom::trials {
namespace {

constexpr int kProbeConnections = 3;

using Part = analyzer::Observation::Part;

// A function hides its row counts from the client, but one that has run dry writes no more WAL.
std::optional<std::uint64_t> dry_by_wal(const Run& run, const std::vector<Part>& parts) {
  const auto writes_inside = [](const Statement& statement) {
    return statement.nested && writes(statement.shape);
  };
  const auto is_silent = [](const Part& part) {
    return ratio(part.work.wal_bytes, part.operations) < 5;
  };
  if (parts.empty() || is_silent(parts.front()) || !is_silent(parts.back()) ||
      std::ranges::none_of(run.statements, writes_inside)) {
    return std::nullopt;
  }
  std::uint64_t passes = 0;
  for (auto part = parts.begin(); !is_silent(*part); ++part) passes += part->operations;
  return passes;
}

HostUsage::Server place_of(db::Engine& engine) {
  if (engine.embedded()) return HostUsage::Server::embedded;
  if (engine.control()) return HostUsage::Server::own;
  const std::string host = engine.address().host;
  const bool is_here =
      host.starts_with('/') || host.starts_with("127.") || host == "::1" || host == "localhost";
  return is_here ? HostUsage::Server::local : HostUsage::Server::remote;
}

void add_default_timeouts(Client& client, const db::SessionOptions& defaults) {
  if (!client.statement_timeout_ms)
    client.statement_timeout_ms = loadgen::limit_ms(defaults.statement_timeout);
  if (!client.lock_timeout_ms) client.lock_timeout_ms = loadgen::limit_ms(defaults.lock_timeout);
}

// What each rewritten statement becomes, by the class key that it had.
std::map<std::string, std::string> renamed_by(const std::vector<Rewrite>& rewrites,
                                              Dialect dialect) {
  std::map<std::string, std::string> renamed;
  for (const Rewrite& rewrite : rewrites) {
    const std::string before = shapes::Written(rewrite.before, dialect).plain();
    const std::string after = shapes::Written(rewrite.after, dialect).plain();
    renamed.emplace(class_key(before, dialect), after);
    // The server counts an expression in a function without the SELECT.
    renamed.emplace(class_key(before.substr(before.find(' ') + 1), dialect),
                    after.substr(after.find(' ') + 1));
  }
  return renamed;
}

}  // namespace

struct LoadRunner::Extras {
  analyzer::ObservationOptions options;
  std::function<void()> on_ready = [] {};
  std::function<void(db::Database&)> on_end;
  double store_bytes = 0;
  double apply_ms = 0;
};

std::unique_ptr<db::Database> LoadRunner::build_store() {
  if (const int free = engine_.free_connections(); free < load().connections + kProbeConnections) {
    throw MeasureError(fmt::format(
        "the load needs {} connections and our probes {}, but the server has only {} free",
        load().connections, kProbeConnections, free));
  }
  progress_.step(load().is_stand_in ? "Building a stand-in for the store" : "Building the store");
  auto store = load().is_stand_in ? engine_.create_empty_database() : engine_.create_database();
  workload_.build_store(*store, stop_, !load().is_capture);
  // The probes also install what they need, so that copies have it.
  if (const auto links = store->probes()->outside_links(); !links.empty()) {
    throw InputError(fmt::format(
        "the store has {}, through which the load could write to a database that is not ours. "
        "Remove it from the copy with DROP ... CASCADE in an --apply file.",
        joined(links, " and ")));
  }
  return load().is_capture ? compared_with_production(std::move(store)) : std::move(store);
}

std::unique_ptr<db::Database> LoadRunner::compared_with_production(
    std::unique_ptr<db::Database> store) {
  progress_.detail("Comparing each statement with production");
  loadgen::Plan plan = likeness_plan(load());
  Run run = run_copy(*store, {}, plan);
  if (const std::optional<std::uint64_t> dry_after = run.load.ran_dry_after) {
    plan.passes = passes_short_of(*dry_after);
    plan.warm_up_passes = 0;
    run = run_copy(*store, {}, plan);
  }
  fidelity_ = workload_.compare(run);
  progress_.step(fmt::format("Statements with {} of production's time do the same work here",
                             format_share(fidelity_->reproduced_share)));
  if (!workload_.has_changes()) return store;
  auto changed = store->clone();
  workload_.apply_changes(*changed, stop_);
  return changed;
}

void LoadRunner::apply(db::Database& database, const std::vector<std::string>& statements) const {
  if (statements.empty()) return;
  const auto session = db::open_session(database);
  for (const std::string& sql : statements) {
    const db::Result result = db::run_as_psql(*session, sql, stop_);
    if (session->broken()) throw MeasureError("the connection was lost while applying a change");
    if (!result.ok()) throw ChangeFailed(shown_error(*result.failure));
  }
}

Connection LoadRunner::probe_connection(db::Database& database) const {
  Connection connection;
  workload_.over_the_link(engine_, [&](const db::SessionOptions& link) {
    connection = analyzer::probe_connection(database, engine_.address(), link);
  });
  const auto probes = database.probes();
  connection.flush_ms = probes->flush_ms();
  connection.driver_cost = probes->driver_cost();
  return connection;
}

Run LoadRunner::run(db::Database& database, const loadgen::Plan& plan, Extras& extras) const {
  if (stopped()) throw Interrupted();
  extras.options.parts = plan.parts;
  extras.options.server = place_of(engine_);
  analyzer::Observation observation(database, extras.options);
  loadgen::Observer observer{.on_ready =
                                 [&] {
                                   extras.on_ready();
                                   database.checkpoint();
                                 },
                             .on_start = [&] { observation.start(); },
                             .on_part = [&](std::uint64_t done) { observation.part(done); },
                             .on_end = [&] { observation.end(); }};
  if (extras.options.everything && !plan.skips_idle_time) observer.on_tick = progress_.tick;
  loadgen::Measured measured = workload_.run(engine_, database, plan, observer, stop_);

  Run run{.workload = load().label,
          .seed = workload_.seed(),
          .settings = load().settings,
          .client = measured.client,
          .load = std::move(measured.load),
          .operations = std::move(measured.operations),
          .user_waits = std::move(measured.user_waits),
          .invariants = std::move(measured.invariants),
          .doubts = std::move(measured.doubts)};
  if (plan.catches_plans) run.scripts = workload_.script_texts();
  if (stopped()) observation.cut_short();
  observation.conclude(run, measured.statements);
  advisors::note_unchecked_rules(run);
  if (fidelity_) advisors::note_fidelity(fidelity_, run);
  extras.store_bytes = observation.store_bytes();
  if (load().counts_passes && !load().is_log && !run.load.ran_dry_after) {
    run.load.ran_dry_after = dry_by_wal(run, observation.parts());
  }
  return run;
}

Run LoadRunner::observe(db::Database& database, const loadgen::Plan& plan, bool maintains) const {
  Extras extras{.options = {.maintains = maintains}};
  Run observed = run(database, plan, extras);
  add_default_timeouts(observed.client, database.probes()->default_timeouts());
  return observed;
}

Run LoadRunner::watch(db::Database& database, const loadgen::Plan& plan) const {
  Extras extras{.options = {.everything = false, .watches = true}};
  return run(database, plan, extras);
}

Run LoadRunner::run_copy(db::Database& store, const Treatment& treatment, loadgen::Plan plan,
                         Extras& extras) const {
  if (stopped()) throw Interrupted();
  plan.adjustments = loadgen::adjustments_of(treatment.change);
  // The user's server has other clients to serve.
  const int spare =
      plan.adjustments.pool_size
          ? engine_.free_connections() / (engine_.control() ? 1 : 2) - kProbeConnections
          : 0;
  if (plan.adjustments.pool_size > std::max(spare, load().connections)) {
    throw ChangeFailed(fmt::format("it can spare only {} connections", spare));
  }
  const auto copy = store.clone();
  apply(*copy, function_sql(edits_of(plan.adjustments.rewrites)).after);
  const auto apply_timed = [&] {
    const auto start = Clock::now();
    apply(*copy, treatment.sql.apply);
    extras.apply_ms = to_ms(Clock::now() - start);
  };
  // SQL that follows the end of a held transaction has to wait for that; any other would wait for
  // the transaction itself.
  if (plan.adjustments.end_held_transactions) {
    extras.on_ready = apply_timed;
  } else {
    apply_timed();
  }
  extras.options.everything = false;
  extras.options.maintains = true;
  Run result;
  try {
    result = run(*copy, plan, extras);
  } catch (const InputError& refusal) {  // of a script, as the server checks it
    if (plan.adjustments.rewrites.empty()) throw;
    throw ChangeFailed(refusal.what());
  }
  if (stopped()) throw Interrupted();
  if (extras.on_end) extras.on_end(*copy);
  return result;
}

Run LoadRunner::run_copy(db::Database& store, const Treatment& treatment, loadgen::Plan plan,
                         std::function<void(db::Database&)> on_end) const {
  Extras extras{.on_end = std::move(on_end)};
  return run_copy(store, treatment, std::move(plan), extras);
}

Sample LoadRunner::sample(db::Database& store, const Treatment& treatment, loadgen::Plan plan,
                          const Wanted& wanted) const {
  const auto renamed = renamed_by(steps_in<Rewrite>(treatment.change), workload_.dialect());
  const auto other_form = renamed.find(class_key(wanted.plan_for, workload_.dialect()));
  Extras extras{
      .options = {.plan_for = other_form == renamed.end() ? wanted.plan_for : other_form->second,
                  .reads_indexes = wanted.indexes}};
  Sample sample = sample_of(run_copy(store, treatment, std::move(plan), extras));
  for (const auto& [key, sql] : renamed) {
    if (const Sample::Class* ran = sample.find(sql)) sample.classes.emplace(key, *ran);
  }
  sample.store_bytes = extras.store_bytes;
  sample.apply_ms = extras.apply_ms;
  return sample;
}

}  // namespace headroom::trials
