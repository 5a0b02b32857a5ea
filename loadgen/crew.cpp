#include "loadgen/crew.h"

#include <algorithm>
#include <condition_variable>
#include <future>
#include <thread>

#include "loadgen/multiplex.h"

namespace headroom::loadgen {

void open_callers(const std::vector<Caller*>& callers, const SqlBySlot& statements) {
  constexpr std::size_t kAtOnce = 32;
  std::vector<std::future<void>> openings;
  for (std::size_t first = 0; first < std::min(kAtOnce, callers.size()); ++first) {
    openings.push_back(std::async(std::launch::async, [&, first] {
      for (std::size_t n = first; n < callers.size(); n += kAtOnce) callers[n]->open(statements);
    }));
  }
  for (std::future<void>& opening : openings) opening.get();
}

void run_callers(const std::vector<Caller*>& callers, std::size_t threads,
                 const std::function<void(std::size_t)>& work,
                 const std::function<bool()>& overdue) {
  std::mutex mutex;
  std::condition_variable all_done;
  std::vector<Caller*> working = callers;
  std::vector<std::vector<std::function<void()>>> shares(threads);
  for (std::size_t n = 0; n < callers.size(); ++n) {
    callers[n]->resume();
    shares[n % threads].emplace_back([&, n] {
      work(n);
      const std::lock_guard lock(mutex);
      std::erase(working, callers[n]);
      if (working.empty()) all_done.notify_one();
    });
  }
  std::vector<std::jthread> crew;
  crew.reserve(threads);
  for (const auto& share : shares) {
    crew.emplace_back([&share] { share.size() == 1 ? share.front()() : multiplex(share); });
  }
  std::unique_lock lock(mutex);
  while (!all_done.wait_for(lock, std::chrono::milliseconds(50), [&] { return working.empty(); })) {
    if (!overdue()) continue;
    for (Caller* caller : working) caller->cut_off();
  }
}

}  // namespace headroom::loadgen
