#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "loadgen/capture/pass.h"

namespace headroom::capture {

// Says which kind of transaction starts next, and when. Its times are seconds of the load, which
// stand still between stretches. Thread-safe.
class Dispatcher {
 public:
  enum class Pace {
    timed,     // as captured, at the speed
    flat_out,  // only what is periodic waits for its time
    counted,   // nothing waits, and the mix is exact
  };

  struct Start {
    std::size_t kind = 0;
    double at = 0;
    Clock::time_point due;
    std::vector<Item> rows;
  };

  // `batches` has, by kind, how many rows a pass that follows a stage takes.
  Dispatcher(const std::vector<Kind>& kinds, std::vector<std::size_t> batches, double speed,
             Pace pace, double longest_wait_seconds, std::uint64_t seed);

  void begin(Clock::time_point end, std::uint64_t passes);
  void end();
  // Waits until one is due. Empty once the stretch is over.
  std::optional<Start> next(const std::stop_token& stop);
  // Starts what follows the stage. False where nothing does.
  bool follow(const Start& cause, const std::string& stage, std::vector<Item>& rows);
  void finish(const Start& start);
  // Only what follows a pass, at once. Empty where none is left.
  std::optional<Start> next_follower();

  // By kind: the passes that are overdue.
  std::vector<double> overdue() const;
  double rate_of(std::size_t kind) const {
    return kinds_[kind].per_second * (kinds_[kind].periodic ? 1 : speed_);
  }

 private:
  using Queue = std::multimap<double, Start>;

  double now() const;
  double gap_for(std::size_t kind);
  Queue& queue_for(std::size_t kind);
  std::optional<Start> pop(Queue& queue, double until);

  const std::vector<Kind>& kinds_;
  std::vector<std::size_t> batches_;
  double speed_;
  Pace pace_;
  double longest_wait_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Pass::Random random_;
  Queue followers_;  // on the clock; they go first
  Queue timed_;
  Queue untimed_;
  std::set<std::string> busy_clients_;
  std::vector<double> owed_;  // by kind, of the rows that it may follow
  Clock::time_point origin_;  // of the load's seconds
  Clock::time_point end_;
  std::optional<double> stopped_at_ = 0;
  std::uint64_t passes_left_ = 0;
};

}  // namespace headroom::capture
