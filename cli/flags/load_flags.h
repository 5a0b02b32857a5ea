#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cli/flags/flags.h"
#include "cli/launch.h"
#include "loadgen/workload.h"
#include "model/commands/trace_summary.h"

namespace headroom::loadgen {
struct Lead;
struct Scenario;
}  // namespace headroom::loadgen

// The flags that say what load to run, which `tune` and `stress` share.
namespace headroom::cli {

std::vector<FlagGroup> load_flags();
Flag columns_flag();

// What a capture tells of the server that it was taken from.
struct Production {
  std::map<std::string, std::string> settings;
  std::string locale;
  double store_bytes = 0;
  double cache_bytes = 0;
  double stand_in_bytes = 0;  // 0 where the rows are given
};

struct ChosenLoad {
  loadgen::Workload workload;
  std::optional<TraceSummary> trace;
  std::optional<Launch> launch;
  std::shared_ptr<loadgen::Lead> lead;  // for rank 0 of a launch
  std::optional<Production> production;
  std::optional<Clock::time_point> stop_at;  // whatever is under way then
};

// Reads every file that the flags name, so that bad input shows before a server is started.
// A stand-in gets `history` times its history.
ChosenLoad load_from(const Flags& flags, std::optional<Launch> launch = {}, double history = 1);

// In script_flags.cpp. Scripts and replays share a scenario's keys for timeouts and retries, but by
// default have neither.
loadgen::Scenario client_keys_from(const Flags& flags, loadgen::Surroundings& around);
std::unique_ptr<loadgen::Driver> script_driver_from(const Flags& flags,
                                                    loadgen::Surroundings& around);
void add_backgrounds(const Flags& flags, std::vector<std::string> names_taken,
                     loadgen::Surroundings& around);

// Null where the files are to tell.
const Convention* convention_from(const Flags& flags);
// Those of --setup or --apply, with each folder's in order.
std::vector<MigrationPath> files_from(const Flags& flags, const std::string& name);

}  // namespace headroom::cli
