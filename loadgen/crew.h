#pragma once

#include <functional>
#include <vector>

#include "loadgen/caller.h"

// All of a run's callers at once.
namespace headroom::loadgen {

// Side by side, since a distant server makes each take many round trips. Throws MeasureError.
void open_callers(const std::vector<Caller*>& callers, const SqlBySlot& statements);

// Runs `work(n)` for each caller until all have returned, and cuts them off once `overdue` says so.
// With fewer threads than callers, they are multiplexed, number n on thread n % threads.
void run_callers(const std::vector<Caller*>& callers, std::size_t threads,
                 const std::function<void(std::size_t)>& work,
                 const std::function<bool()>& overdue);

}  // namespace headroom::loadgen
