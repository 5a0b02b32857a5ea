#pragma once

#include "model/run.h"

// time = server time + round trips × RTT + commits × wait for the replica
namespace headroom::advisors {

// For one successful call, with those that open its connection.
double round_trips_of(const Operation& operation);

// For one successful call. The client does not see a write inside a function, but the server does.
double commits_of(const Run& run, const Operation& operation);

// What a call costs whatever it carries: connecting, round trips and the commit.
double overhead_ms(const Run& run, const Operation& operation);

// One run at each distance, the nearest first. None leaves the formula alone.
using Distances = std::vector<AddedLatencyRun>;

// The run's distant runs, by the turn in which they were made.
std::vector<Distances> repeats_of(const Run& run);
// Each operation's median over the repeats.
Distances typical_of(const std::vector<Distances>& repeats);

// The operation's mean service time were the server `rtt_ms` away. A synchronous replica is taken
// to be as far again from the server, and to flush as fast.
double predicted_ms(const Run& run, const Distances& measured, const Operation& operation,
                    double rtt_ms, bool with_replica);

}  // namespace headroom::advisors
