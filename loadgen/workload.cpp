#include "loadgen/workload.h"

#include <algorithm>
#include <list>

#include <fmt/core.h>

#include "base/error.h"
#include "db/require.h"
#include "loadgen/faults/fault_injector.h"
#include "loadgen/set_up.h"
#include "model/traits.h"

namespace headroom::loadgen {
namespace {

using namespace std::chrono_literals;

// Null where the link is left as it is.
std::unique_ptr<Proxy> proxy_for(db::Engine& engine, const Surroundings& around, const Plan& plan) {
  const Duration round_trip = plan.added_round_trip.value_or(around.added_round_trip);
  const bool breaks = plan.with_faults && std::ranges::any_of(around.faults, &Fault::needs_proxy);
  if (!breaks && round_trip == 0s && !around.bytes_per_second) return nullptr;
  if (engine.embedded()) {
    throw InputError("this engine runs inside its client, so there is no link to slow or to break");
  }
  std::optional<double> bytes_per_second = around.bytes_per_second;
  if (bytes_per_second) *bytes_per_second /= plan.share.ranks;
  return std::make_unique<Proxy>(ProxyOptions{.host = engine.address().host,
                                              .port = engine.address().port,
                                              .round_trip = round_trip,
                                              .bytes_per_second = bytes_per_second,
                                              .acknowledges_commit = [&](std::string_view bytes) {
                                                return engine.acknowledges_commit(bytes);
                                              }});
}

void settle_faults(Surroundings& around, std::optional<Duration> length) {
  for (Fault& fault : around.faults) {
    if (!fault.at) fault.at = length ? *length / 3 : 1s;
    if (length && *fault.at >= *length) {
      throw InputError(fmt::format("the fault '{}' is due at {}, but the run lasts only {}",
                                   name_of(fault.kind), format_ms(to_ms(*fault.at)),
                                   format_ms(to_ms(*length))));
    }
    if (!traits_of(around.dialect).server) {
      throw InputError(fmt::format("the fault '{}' needs a server, and {} has none",
                                   name_of(fault.kind), traits_of(around.dialect).product));
    }
    if (around.confined && !fault.needs_proxy()) {
      throw InputError(fmt::format("the fault '{}' needs the private server: leave out --target",
                                   name_of(fault.kind)));
    }
  }
}

}  // namespace

Workload::Workload(std::unique_ptr<Driver> driver, Surroundings surroundings)
    : driver_(std::move(driver)),
      surroundings_(std::move(surroundings)),
      description_(driver_->describe()) {
  Surroundings& around = surroundings_;
  settle_faults(around, description_.length);
  for (const BackgroundScript& background : around.backgrounds) {
    check_variables({&background.checked.script}, around.defines);
    description_.operations.push_back(background.checked.name);
    ++description_.connections;
  }
  for (const auto* files : {&around.set_up, &around.ageing, &around.changes}) {
    for (const auto& path : *files)
      check_sql_file(path, around.defines, around.confined, around.dialect);
  }
}

void Workload::build_store(db::Database& database, const std::stop_token& stop, bool with_changes) {
  Surroundings& around = surroundings_;
  const auto roles = around.role.empty() ? nullptr : database.roles();
  if (!roles && !around.role.empty() && around.role != db::kOrdinaryRole) {
    throw InputError("--role needs the private PostgreSQL server, whose roles we may change");
  }
  driver_->build_store(*db::open_session(database), stop);
  if (run_files(around.set_up, database, stop)) {
    std::vector<std::string> load;
    for (ScriptText& script : script_texts()) load.push_back(std::move(script.text));
    infer_search_path(database, load, around.dialect);
  }
  // Unless a transaction is held beside it, ageing comes out the same each time.
  if (std::ranges::all_of(around.backgrounds,
                          [](const BackgroundScript& one) { return one.rate.has_value(); })) {
    run_files(std::exchange(around.ageing, {}), database, stop);
  }
  if (with_changes) return apply_changes(database, stop);
  admit_role(database);
  check_statements(database);
}

void Workload::apply_changes(db::Database& database, const std::stop_token& stop) {
  run_files(surroundings_.changes, database, stop);
  admit_role(database);
  check_statements(database);
}

void Workload::admit_role(db::Database& database) const {
  if (const auto roles = surroundings_.role.empty() ? nullptr : database.roles())
    roles->admit(*db::open_session(database), surroundings_.role);
}

void Workload::check_statements(db::Database& database) {
  const auto session = db::open_session(database, surroundings_.role);
  driver_->check(*session);
  // A log is cut to what the store does not have yet.
  if (Description now = driver_->describe(); now.is_log) {
    description_.length = now.length;
    description_.has_own_length = now.has_own_length;
    description_.settings = std::move(now.settings);
  }
  for (BackgroundScript& background : surroundings_.backgrounds)
    check_script(background.checked, *session);
}

bool Workload::run_files(const std::vector<MigrationPath>& files, db::Database& database,
                         const std::stop_token& stop) const {
  const auto roles = surroundings_.role.empty() ? nullptr : database.roles();
  bool has_dump = false;
  for (const auto& path : files) {
    has_dump |= run_sql_file(database, path, surroundings_.defines, surroundings_.confined, stop,
                             surroundings_.dialect, roles.get());
  }
  return has_dump;
}

db::SessionOptions Workload::session_for(const Plan& plan) const {
  db::SessionOptions session = surroundings_.timeouts;
  const Adjustments& adjusted = plan.adjustments;
  if (adjusted.statement_timeout) session.statement_timeout = adjusted.statement_timeout;
  if (adjusted.lock_timeout) session.lock_timeout = adjusted.lock_timeout;
  if (adjusted.connect_timeout) session.connect_timeout = adjusted.connect_timeout;
  session.role = surroundings_.role;
  session.read_committed = adjusted.read_committed;
  return session;
}

Measured Workload::run(db::Engine& engine, db::Database& database, const Plan& plan,
                       const Observer& observer, const std::stop_token& stop) const {
  const Surroundings& around = surroundings_;
  const auto proxy = plan.skips_idle_time ? nullptr : proxy_for(engine, around, plan);
  Meter meter(plan.duration.value_or(description_.length.value_or(0s)), observer.on_tick);
  Stage stage{database, plan, observer, meter, session_for(plan), plan.seed.value_or(around.seed),
              stop};
  if (proxy) stage.session.proxy_port = proxy->port();
  if (plan.catches_plans) meter.catch_plans();

  std::vector<BackgroundScript> scripts = around.backgrounds;
  std::list<Background> backgrounds;
  for (BackgroundScript& script : scripts) {
    rewrite_script(script.checked, stage);
    const int client_id = description_.connections - 1 - static_cast<int>(backgrounds.size());
    backgrounds.emplace_back(script, stage, around.protocol, around.defines, client_id);
  }
  run_files(around.ageing, database, stop);
  if (plan.adjustments.end_held_transactions)
    backgrounds.remove_if(std::mem_fn(&Background::runs_once));
  observer.on_ready();

  FaultInjector injector(plan.with_faults ? around.faults : std::vector<Fault>(), meter,
                         proxy.get(), engine.control());
  const Driver::Conclusion conclude = [&] {
    const std::stop_callback on_stop(stop, [&] { injector.stop(); });
    return driver_->drive(stage);
  }();
  std::vector<FaultOutcome> faults = injector.finish();
  backgrounds.clear();
  observer.on_end();

  Measured measured = meter.merge();
  conclude(measured);
  measured.load.faults = std::move(faults);
  Client& client = measured.client;
  client.added_round_trip_ms =
      proxy ? to_ms(plan.added_round_trip.value_or(around.added_round_trip)) : 0;
  client.connect_timeout_ms = limit_ms(stage.session.connect_timeout);
  if (!client.lock_timeout_ms) client.lock_timeout_ms = limit_ms(stage.session.lock_timeout);
  if (!client.statement_timeout_ms) {
    client.statement_timeout_ms = limit_ms(stage.session.statement_timeout);
  }
  return measured;
}

std::unique_ptr<ExtraPasses> Workload::extra_passes(db::Database& database,
                                                    std::vector<CheckedScript> more,
                                                    const std::stop_token& stop) const {
  for (const CheckedScript* script : driver_->scripts()) more.push_back(*script);
  for (const BackgroundScript& background : surroundings_.backgrounds) {
    if (background.rate) more.push_back(background.checked);
  }
  return std::make_unique<ExtraPasses>(std::move(more), database, session_for({}),
                                       surroundings_.protocol, surroundings_.defines, stop);
}

std::vector<ScriptText> Workload::script_texts() const {
  std::vector<const CheckedScript*> all = driver_->scripts();
  for (const BackgroundScript& background : surroundings_.backgrounds)
    all.push_back(&background.checked);
  std::vector<ScriptText> texts;
  for (const CheckedScript* checked : all) {
    ScriptText& one =
        texts.emplace_back(ScriptText{checked->script.path(), checked->script.text()});
    for (const ScriptStatement& statement : checked->script.statements())
      one.statements.emplace_back(statement.from, statement.to);
  }
  return texts;
}

void Workload::over_the_link(db::Engine& engine,
                             const std::function<void(const db::SessionOptions&)>& use) const {
  const auto proxy = proxy_for(engine, surroundings_, {});
  use({.statement_timeout = 0s, .proxy_port = proxy ? std::optional(proxy->port()) : std::nullopt});
}

}  // namespace headroom::loadgen
