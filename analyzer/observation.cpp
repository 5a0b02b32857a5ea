#include "analyzer/observation.h"

#include "analyzer/churn.h"
#include "analyzer/plans.h"
#include "analyzer/statements.h"

namespace headroom::analyzer {
namespace {

Work work_in(const std::vector<db::StatementCounters>& counted, bool of_our_vacuums) {
  Work work;
  for (const db::StatementCounters& one : counted) {
    if (!one.nested && one.is_our_vacuum == of_our_vacuums) work += one.work;
  }
  return work;
}

}  // namespace

Observation::Observation(db::Database& database, const ObservationOptions& options)
    : database_(database), options_(options), probes_(database.probes()) {}

void Observation::start() {
  if (options_.maintains) probes_->run_due_maintenance();
  if (options_.everything) {
    catalog_at_start_ = probes_->catalog();
    sampler_.emplace(database_.probes(), Sampler::Looks::seldom, catalog_at_start_.dialect);
  }
  if (options_.watches)
    sampler_.emplace(database_.probes(), Sampler::Looks::often, probes_->server().dialect);
  lock_waits_at_start_ = probes_->lock_waits();
  counters_at_start_ = probes_->statements();
  if (sampler_) host_watch_.emplace(options_.server);
}

void Observation::part(std::uint64_t operations_so_far) {
  if (options_.parts == 1) return;
  const Work so_far = work_in(counted_between(counters_at_start_, probes_->statements()), false);
  Part& part = parts_.emplace_back(Part{operations_so_far - parts_so_far_.operations, so_far});
  part.work += parts_so_far_.work * -1;
  parts_so_far_ = {operations_so_far, so_far};
  if (options_.maintains && std::ssize(parts_) < options_.parts) probes_->run_due_maintenance();
}

void Observation::end() {
  if (host_watch_) host_ = std::make_shared<HostUsage>(host_watch_->finish());
  if (sampler_) activity_ = sampler_->finish();
  if (lock_waits_at_start_) {
    // A restart of the server sets the count back.
    activity_.lock_waits = std::max(0.0, probes_->lock_waits().value_or(0) - *lock_waits_at_start_);
  }
  if (options_.everything) probes_->await_closed_sessions();
  counted_ = counted_between(counters_at_start_, probes_->statements());
}

void Observation::conclude(Run& run, const std::vector<SentStatement>& sent) {
  run.server = probes_->server();
  std::vector<StatementClass> classes =
      classify(sent, counted_, run.operations, run.server.dialect);
  run.vacuum_work = work_in(counted_, true);
  for (const Part& part : parts_) {
    if (part.operations > 0) run.work_trend.push_back(ratio(part.work.buffers, part.operations));
  }
  run.activity = activity_;
  run.host = host_;
  if (options_.everything) {
    run.catalog = catalog_between(catalog_at_start_, probes_->catalog());
    run.unseen = probes_->unseen();
    add_shapes(classes, run.catalog);
    const std::vector<Unseen> gaps =
        add_plans(classes, run.client.added_round_trip_ms, run.catalog, *probes_);
    run.unseen.insert(run.unseen.end(), gaps.begin(), gaps.end());
  } else if (!options_.plan_for.empty()) {
    add_plan(classes, options_.plan_for, run.server.dialect, *probes_);
  }
  if (options_.reads_indexes) {
    probes_->await_closed_sessions();
    run.catalog = catalog_between({}, probes_->catalog());
  }
  for (StatementClass& one : classes) run.statements.push_back(std::move(one.statement));
}

}  // namespace headroom::analyzer
