#pragma once

#include <memory>
#include <optional>

#include "loadgen/ranks/team.h"
#include "loadgen/workload.h"
#include "model/commands/ranks.h"

// Rank 0 runs the command as a single process would, with a driver that has the others join in.
namespace headroom::loadgen {

// What that driver needs and leaves behind. The team is set once the server has been reached.
struct Lead {
  Team* team = nullptr;
  Ranks ranks;  // with a row for each from the start; each run fills in the figures
};

// Throws InputError where the load cannot be dealt out to so many.
void require_shareable(const Description& load, const Surroundings& around, int ranks);

// `lead` must outlive the result.
std::unique_ptr<Driver> make_leading_driver(std::unique_ptr<Driver> driver, Lead& lead);

// For the other ranks. It builds no store, and takes from `around` all that rank 0 does alone.
std::unique_ptr<Driver> make_following_driver(std::unique_ptr<Driver> driver, Surroundings& around);

// Takes part in each run until rank 0 has no more. Returns this rank's figures for the last one.
std::optional<Measured> follow(Team& team, Workload& workload, db::Engine& engine,
                               const std::stop_token& stop);

}  // namespace headroom::loadgen
