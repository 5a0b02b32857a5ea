#pragma once

// The figures behind statuses and severities.
namespace headroom::limits {

constexpr int kPairs = 3;               // of runs, before a change is verified
constexpr double kLeastGain = 0.15;     // in every pair, for the aimed operations
constexpr double kLeastTimeGain = 0.3;  // the same, where only the server's time shows it
constexpr unsigned kOptionsTried = 4;   // of one proposal, under the load
constexpr double kSpreads = 2;          // where time decides: the gain, in spreads between repeats
constexpr double kFading = 0.10;        // the unchanged arm's own fall in work
constexpr double kWarningShare = 0.05;  // of the load's work
constexpr double kHealthyShare = 0.9;   // of the load's time, that must be efficient
constexpr double kFixingShare = 0.5;    // of a statement's time, that a fix must save to be its fix
constexpr double kSlowCallMs = 100;     // people feel such a call, however rare it is

}  // namespace headroom::limits
