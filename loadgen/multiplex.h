#pragma once

#include <functional>
#include <stop_token>
#include <vector>

#include "base/units.h"

// Lets many clients that are written as blocking code share one thread. A thread for each costs two
// context switches a statement, which on cheap statements is a fifth of the throughput.
namespace headroom::loadgen {

// Runs the tasks on this thread until all have returned. A task gives way only in the two calls
// below, and must not throw.
void multiplex(const std::vector<std::function<void()>>& tasks);

// Outside a task, these block the thread.
void await_readable(int socket);
// False where a stop request cut the sleep short.
bool await_time(Clock::time_point time, const std::stop_token& stop);

}  // namespace headroom::loadgen
