#pragma once

#include <cstdint>
#include <string>

#include "model/run.h"

// Where a run's time went, and whom that hurt.
namespace headroom::advisors {

// Spent on tries, successful or not, by all operations.
double busy_ms(const Run& run);

std::uint64_t samples_of(const Activity& activity, WaitKind kind);
std::uint64_t busy_samples(const Activity& activity);
// Of the time that the server's sessions were busy. 0 where nothing was sampled.
double wait_share(const Activity& activity, WaitKind kind);

// The first user wait that misses its objective, or null.
const UserWait* missed_wait(const Run& run);
// "The 95th percentile of turn-around is 80 s, against an objective of 5 s."
std::string objective_sentence(const UserWait& wait);

// The measured round trip, or else the one that the run added.
double round_trip_ms(const Run& run);
// What a durable commit costs; 0 where that was not measured.
double flush_ms(const Run& run);

// The failed tries of one kind, and the operations that met them.
struct FailedTries {
  std::vector<std::string> operations;
  std::uint64_t tries = 0;
  bool fatal = false;  // some operation gave up, or never got through
  double wasted_ms = 0;
};
FailedTries failed_tries_of(const Run& run, FailureKind kind);
FailedTries failed_tries_of(const Operation& operation, FailureKind kind);

}  // namespace headroom::advisors
