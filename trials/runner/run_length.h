#pragma once

#include "loadgen/driver.h"
#include "model/proposal.h"

// How long each kind of run lasts.
namespace headroom::trials {

// Trials of one kind can share their unchanged runs.
enum class TrialKind {
  counted,  // a fixed amount of work
  aged,     // the same, after a warm-up that churns the pages
  timed,    // in real time, with every delay
};

TrialKind kind_of(const Aim& aim);

// How many passes a run may make of a load that ran dry after `dry_after`.
std::uint64_t passes_short_of(std::uint64_t dry_after);

// How many passes it takes for each statement with a real share of the time to run a few times.
std::uint64_t passes_for_branches(const Run& observed);

// The run that advisors work from. The first has the load's own length and pace.
loadgen::Plan observation_plan(const loadgen::Description& load, bool is_first);

// A fixed amount of a capture's load, which shows the usual work of each statement.
loadgen::Plan likeness_plan(const loadgen::Description& load);

// Sized by the speed of `observed`, and ends before that load would run dry.
loadgen::Plan trial_plan(TrialKind kind, const loadgen::Description& load, const Run& observed);

// The unchanged store for long enough to see where its work settles.
loadgen::Plan settling_plan(const loadgen::Description& load, const Run& observed);

}  // namespace headroom::trials
