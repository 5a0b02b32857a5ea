#pragma once

#include <memory>
#include <optional>
#include <string>

#include "loadgen/cluster/arrivals.h"
#include "loadgen/cluster/store.h"
#include "loadgen/driver.h"
#include "loadgen/workload.h"

namespace headroom::loadgen {

struct ClusterLoad {
  std::string engine;
  Scenario scenario;
  std::optional<Replay> replay;
  StatementTexts replaced;  // the user's own versions of named statements
  Dialect dialect{};
};

// Churns the included schema. Adds the scenario's timeouts, faults and long reader to `around`.
// Throws InputError.
std::unique_ptr<Driver> make_cluster_driver(ClusterLoad load, Surroundings& around);

// The schema's own text for each statement.
StatementTexts statement_texts(std::string_view engine);

}  // namespace headroom::loadgen
