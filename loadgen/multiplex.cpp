#include "loadgen/multiplex.h"

#include <algorithm>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <poll.h>

#include "loadgen/sleep.h"

namespace headroom::loadgen {
namespace {

using boost::context::fiber;

constexpr std::size_t kStackBytes = 1 << 20;                     // reserved; little is ever touched
constexpr Duration kLongestNap = std::chrono::milliseconds(50);  // between looks at a stop request

struct Task {
  fiber suspended;  // empty once it has returned
  fiber scheduler;
  int socket = -1;  // it waits for this, or else for its time
  Clock::time_point wake_at{};
};

thread_local Task* running = nullptr;

void give_way(int socket, Clock::time_point wake_at) {
  Task& task = *running;
  task.socket = socket;
  task.wake_at = wake_at;
  task.scheduler = std::move(task.scheduler).resume();
}

// Returns when one of the tasks can go on. poll() ignores a negative socket.
void await_any(const std::vector<Task>& tasks, std::vector<pollfd>& sockets) {
  auto earliest = Clock::time_point::max();
  for (std::size_t n = 0; n < tasks.size(); ++n) {
    sockets[n] = {.fd = tasks[n].suspended ? tasks[n].socket : -1, .events = POLLIN};
    if (tasks[n].suspended) earliest = std::min(earliest, tasks[n].wake_at);
  }
  const bool is_timed = earliest != Clock::time_point::max();
  const timespec nap{
      .tv_nsec =
          is_timed ? std::clamp(earliest - Clock::now(), Duration(), kLongestNap).count() : 0};
  ppoll(sockets.data(), sockets.size(), is_timed ? &nap : nullptr, nullptr);
}

}  // namespace

void multiplex(const std::vector<std::function<void()>>& tasks) {
  std::vector<Task> states(tasks.size());
  for (std::size_t n = 0; n < tasks.size(); ++n) {
    states[n].suspended =
        fiber(std::allocator_arg, boost::context::protected_fixedsize_stack(kStackBytes),
              [&state = states[n], &task = tasks[n]](fiber&& scheduler) {
                state.scheduler = std::move(scheduler);
                task();
                return std::move(state.scheduler);
              });
  }
  std::vector<pollfd> sockets(tasks.size());
  for (std::size_t left = tasks.size(); left > 0;) {
    await_any(states, sockets);
    const auto now = Clock::now();
    for (std::size_t n = 0; n < states.size(); ++n) {
      if (!states[n].suspended || (sockets[n].revents == 0 && states[n].wake_at > now)) continue;
      running = &states[n];
      states[n].suspended = std::move(states[n].suspended).resume();
      left -= states[n].suspended ? 0 : 1;
    }
  }
  running = nullptr;
}

void await_readable(int socket) {
  if (running) return give_way(socket, Clock::time_point::max());
  pollfd wanted{.fd = socket, .events = POLLIN};
  poll(&wanted, 1, -1);
}

bool await_time(Clock::time_point time, const std::stop_token& stop) {
  if (!running) return sleep_until(time, stop);
  for (auto now = Clock::now(); now < time && !stop.stop_requested(); now = Clock::now()) {
    give_way(-1, std::min(time, now + kLongestNap));
  }
  return !stop.stop_requested();
}

}  // namespace headroom::loadgen
