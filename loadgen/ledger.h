#pragma once

#include <cstdint>
#include <vector>

namespace headroom::loadgen {

// What the store acknowledged, for the invariant checks to hold it to.
struct Ledger {
  std::int64_t first_job = 0;  // ids below these belong to the history and the backlog
  std::int64_t first_allocation = 0;
  std::int64_t tasks_added = 0;
  std::int64_t attempts_ended = 0;
  std::vector<std::int64_t> held_allocations;  // or asked for, with no answer yet

  // Adds that of another rank in the same run.
  Ledger& operator+=(const Ledger& other) {
    first_job = other.first_job;
    first_allocation = other.first_allocation;
    tasks_added += other.tasks_added;
    attempts_ended += other.attempts_ended;
    held_allocations.insert(held_allocations.end(), other.held_allocations.begin(),
                            other.held_allocations.end());
    return *this;
  }
};

}  // namespace headroom::loadgen
