#pragma once

// The figures behind statuses and severities. docs/method.md gives their reasons.
namespace headroom::limits {

constexpr int kPairs = 3;               // of runs, before a change is verified
constexpr double kLeastGain = 0.15;     // in every pair, for the aimed operations
constexpr double kSpreads = 2;          // where time decides: the gain, in spreads between repeats
constexpr double kFading = 0.10;        // the unchanged arm's own fall in work
constexpr double kWarningShare = 0.05;  // of the load's work

}  // namespace headroom::limits
