#pragma once

#include <memory>
#include <optional>

#include "trials/capacity/answer.h"
#include "trials/runner/load_runner.h"

namespace headroom::trials {

// One store, and runs of the load on fresh copies of it. Members throw as LoadRunner's do.
class RateRunner {
 public:
  // Builds the store. `length` is that of a short run; empty to suit the load.
  RateRunner(LoadRunner& runner, std::optional<Duration> length);

  LoadRunner& runner() const { return runner_; }
  const Connection& connection() const { return connection_; }
  Catalog catalog() const;
  Duration length() const { return length_; }
  // Set once a script has used up the rows that it works on. Later runs stop short of that.
  std::optional<std::uint64_t> dry_after() const { return dry_after_; }

  // `lengths` times as long as a short run. A rate of 0 is flat out.
  loadgen::Plan plan(double rate, double lengths) const;
  double store_bytes() const;
  // A fixed amount of a capture's load.
  SizedRun counted();
  Run watch(const loadgen::Plan& plan) { return run(plan, false); }
  // Also reads the catalog, before and after.
  Run observe(const loadgen::Plan& plan) { return run(plan, true); }

 private:
  Run run(loadgen::Plan plan, bool with_catalog);
  void stop_short(loadgen::Plan& plan) const;

  LoadRunner& runner_;
  Duration length_;
  std::unique_ptr<db::Database> store_;
  Connection connection_;
  std::optional<std::uint64_t> dry_after_;
};

}  // namespace headroom::trials
