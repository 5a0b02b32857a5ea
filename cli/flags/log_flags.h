#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analyzer/logs/reader.h"
#include "cli/flags/flags.h"
#include "loadgen/workload.h"

// The flags that name server logs, which `digest` and --replay share.
namespace headroom::cli {

// "-" is standard input.
std::vector<analyzer::logs::LogInput> log_inputs(const std::vector<std::string>& names);
// The flags for the period are --PREFIXsince and --PREFIXuntil.
analyzer::logs::ReadOptions reading_from(const Flags& flags, const std::string& prefix);

FlagGroup replay_flags();
// Null without --replay.
std::unique_ptr<loadgen::Driver> replay_driver_from(const Flags& flags,
                                                    loadgen::Surroundings& around);

}  // namespace headroom::cli
