#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "analyzer/host/host_watch.h"
#include "analyzer/sampler.h"
#include "db/engine.h"
#include "model/commands/sent.h"
#include "model/run.h"

namespace headroom::analyzer {

struct ObservationOptions {
  bool everything = true;  // also plans, the catalog before and after, and what sessions wait for
  std::string plan_for;    // without `everything`, the one Statement::sql to explain
  bool reads_indexes = false;  // without `everything`: the catalog at the end, with its totals
  bool maintains = false;      // runs what autovacuum would, before each part
  int parts = 1;
  bool watches = false;  // without `everything`: what the sessions and the host did, looking often
  HostUsage::Server server = HostUsage::Server::remote;
};

// The server's side of one run. Call start(), part() for each, end() and conclude(), in that order
// and one at a time. Throws MeasureError.
class Observation {
 public:
  Observation(db::Database& database, const ObservationOptions& options);

  void start();
  void part(std::uint64_t operations_so_far);
  void end();
  // Has conclude() leave out whatever takes time: plans, and the state of the store afterwards.
  void cut_short() { options_ = {.everything = false}; }
  // `run` already holds the client's side.
  void conclude(Run& run, const std::vector<SentStatement>& sent);

  double store_bytes() { return probes_->store_bytes(); }
  // The work of each part, as a total over its operations.
  struct Part {
    std::uint64_t operations = 0;
    Work work;
  };
  const std::vector<Part>& parts() const { return parts_; }

 private:
  db::Database& database_;
  ObservationOptions options_;
  std::unique_ptr<db::Probes> probes_;
  std::optional<Sampler> sampler_;
  Activity activity_;
  std::optional<HostWatch> host_watch_;
  std::shared_ptr<HostUsage> host_;
  Catalog catalog_at_start_;
  std::optional<double> lock_waits_at_start_;
  std::vector<db::StatementCounters> counters_at_start_;
  std::vector<db::StatementCounters> counted_;
  std::vector<Part> parts_;
  Part parts_so_far_;
};

}  // namespace headroom::analyzer
