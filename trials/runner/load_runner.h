#pragma once

#include <memory>
#include <stdexcept>
#include <stop_token>

#include "db/engine.h"
#include "loadgen/workload.h"
#include "trials/runner/runner.h"

namespace headroom::trials {

// Runs one workload on copies of a store. Members throw MeasureError, and Interrupted after a stop
// request.
class LoadRunner {
 public:
  LoadRunner(db::Engine& engine, loadgen::Workload& workload, Progress progress,
             std::stop_token stop)
      : engine_(engine),
        workload_(workload),
        progress_(std::move(progress)),
        stop_(std::move(stop)) {}

  db::Engine& engine() const { return engine_; }
  const loadgen::Description& load() const { return workload_.description(); }
  loadgen::Workload& workload() const { return workload_; }
  const Progress& progress() const { return progress_; }
  const std::stop_token& stop() const { return stop_; }
  bool stopped() const { return stop_.stop_requested(); }

  // A capture's load is compared with production on it, before the changes of --apply. Every later
  // run carries the result.
  std::unique_ptr<db::Database> build_store();
  // Throws ChangeFailed.
  void apply(db::Database& database, const std::vector<std::string>& statements) const;
  Connection probe_connection(db::Database& database) const;

  // Everything about one run on `database` itself. A stop request leaves the figures so far.
  // `maintains`: we stand in for autovacuum.
  Run observe(db::Database& database, const loadgen::Plan& plan, bool maintains) const;
  // As observe(), but lighter: what the sessions and the host did, without catalog or plans.
  Run watch(db::Database& database, const loadgen::Plan& plan) const;
  // One run on a fresh copy of `store`, without catalog or activity. Throws ChangeFailed.
  // `on_end` may look at the copy before it goes.
  Run run_copy(db::Database& store, const Treatment& treatment, loadgen::Plan plan,
               std::function<void(db::Database&)> on_end = {}) const;
  Sample sample(db::Database& store, const Treatment& treatment, loadgen::Plan plan,
                const Wanted& wanted = {}) const;

 private:
  struct Extras;
  std::unique_ptr<db::Database> compared_with_production(std::unique_ptr<db::Database> store);
  Run run_copy(db::Database& store, const Treatment& treatment, loadgen::Plan plan,
               Extras& extras) const;
  Run run(db::Database& database, const loadgen::Plan& plan, Extras& extras) const;

  db::Engine& engine_;
  loadgen::Workload& workload_;
  Progress progress_;
  std::stop_token stop_;
  std::shared_ptr<Fidelity> fidelity_;
};

}  // namespace headroom::trials
