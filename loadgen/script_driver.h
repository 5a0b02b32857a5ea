#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "loadgen/driver.h"
#include "loadgen/script_client.h"

namespace headroom::loadgen {

struct WeightedScript {
  CheckedScript checked;
  double weight = 1;
};

// The flags of the same names.
struct ScriptLoad {
  std::vector<WeightedScript> scripts;
  Defines defines;
  Protocol protocol = Protocol::prepared;
  int clients = 1;
  std::optional<Duration> duration;
  std::optional<std::uint64_t> transactions;  // for each client
  std::optional<double> rate;
  bool reconnect = false;
  Duration connect_delay{};
  RetryPolicy retry;
  std::vector<std::string> own_tables;  // SQL that makes the tables of built-in scripts
};

// Runs pgbench scripts. Throws InputError for a variable that nothing sets.
std::unique_ptr<Driver> make_script_driver(ScriptLoad load);

}  // namespace headroom::loadgen
