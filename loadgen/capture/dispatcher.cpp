#include "loadgen/capture/dispatcher.h"

#include <algorithm>
#include <cmath>

#include <boost/random/gamma_distribution.hpp>
#include <boost/random/uniform_01.hpp>

namespace headroom::capture {

Dispatcher::Dispatcher(const std::vector<Kind>& kinds, std::vector<std::size_t> batches,
                       double speed, Pace pace, double longest_wait_seconds, std::uint64_t seed)
    : kinds_(kinds),
      batches_(std::move(batches)),
      speed_(speed),
      pace_(pace),
      longest_wait_(longest_wait_seconds),
      random_(static_cast<std::uint32_t>(seed * 2654435761U + 99)),
      owed_(kinds.size()) {
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    const double first = boost::random::uniform_01<>()(random_) / rate_of(kind);
    if (kinds[kind].follows.empty()) queue_for(kind).emplace(first, Start{kind, first});
  }
}

Dispatcher::Queue& Dispatcher::queue_for(std::size_t kind) {
  if (pace_ == Pace::counted || (pace_ == Pace::flat_out && !kinds_[kind].periodic))
    return untimed_;
  return kinds_[kind].follows.empty() ? timed_ : followers_;
}

double Dispatcher::now() const {
  return stopped_at_ ? *stopped_at_ : to_seconds(Clock::now() - origin_);
}

double Dispatcher::gap_for(std::size_t kind) {
  constexpr double kLeastVariation = 0.05;
  const double variation = kinds_[kind].burstiness;
  if (pace_ != Pace::timed || kinds_[kind].periodic || variation < kLeastVariation)
    return 1 / rate_of(kind);
  const double spread = variation * variation;
  return boost::random::gamma_distribution<>(1 / spread, spread)(random_) / rate_of(kind);
}

void Dispatcher::begin(Clock::time_point end, std::uint64_t passes) {
  const std::lock_guard lock(mutex_);
  origin_ = Clock::now() - from_seconds(*std::exchange(stopped_at_, std::nullopt));
  end_ = end;
  passes_left_ = passes;
}

void Dispatcher::end() {
  const std::lock_guard lock(mutex_);
  stopped_at_ = to_seconds(std::min(Clock::now(), end_) - origin_);
}

std::optional<Dispatcher::Start> Dispatcher::pop(Queue& queue, double until) {
  for (auto next = queue.begin(); next != queue.end() && next->first <= until; ++next) {
    const Kind& kind = kinds_[next->second.kind];
    if (!kind.client.empty() && !busy_clients_.insert(kind.client).second) {
      // To pass it over would change the mix.
      if (&queue == &untimed_) return std::nullopt;
      continue;
    }
    Start start = std::move(queue.extract(next).mapped());
    start.due = &queue == &untimed_ ? Clock::now() : origin_ + from_seconds(start.at);
    if (kind.follows.empty()) {
      const double at = start.at + gap_for(start.kind);
      queue.emplace(at, Start{start.kind, at});
    }
    return start;
  }
  return std::nullopt;
}

std::optional<Dispatcher::Start> Dispatcher::next(const std::stop_token& stop) {
  constexpr double kLongestNap = 0.05;  // seconds, between looks at a stop request
  std::unique_lock lock(mutex_);
  while (passes_left_ > 0 && Clock::now() < end_ && !stop.stop_requested()) {
    const double time = now();
    double wake = time + kLongestNap;
    for (Queue* queue : {&followers_, &timed_, &untimed_}) {
      if (std::optional<Start> start = pop(*queue, queue == &untimed_ ? HUGE_VAL : time)) {
        --passes_left_;
        changed_.notify_one();  // whoever was to wake for this one
        return start;
      }
      if (const auto later = queue->upper_bound(time); later != queue->end() && queue != &untimed_)
        wake = std::min(wake, later->first);
    }
    changed_.wait_until(lock, std::min(end_, origin_ + from_seconds(wake)));
  }
  changed_.notify_all();
  return std::nullopt;
}

std::optional<Dispatcher::Start> Dispatcher::next_follower() {
  const std::lock_guard lock(mutex_);
  for (Queue* queue : {&followers_, &untimed_}) {
    const auto found =
        std::ranges::find_if(*queue, [](const auto& one) { return !one.second.rows.empty(); });
    if (found == queue->end()) continue;
    Start start = std::move(queue->extract(found).mapped());
    start.due = Clock::now();
    return start;
  }
  return std::nullopt;
}

// Each row goes to the kind that is owed most, so that even a short run has their true mix.
bool Dispatcher::follow(const Start& cause, const std::string& stage, std::vector<Item>& rows) {
  std::vector<std::size_t> followers;
  double all = 0;
  const auto rows_of = [&](std::size_t kind) {
    return kinds_[kind].per_second * static_cast<double>(batches_[kind]);
  };
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
    if (kinds_[kind].follows != stage) continue;
    followers.push_back(kind);
    all += rows_of(kind);
  }
  if (followers.empty()) return false;
  const std::lock_guard lock(mutex_);
  std::map<std::size_t, Start*> open;
  for (Item& row : rows) {
    for (const std::size_t kind : followers)
      owed_[kind] += kinds_[kind].share * rows_of(kind) / all;
    const std::size_t kind =
        std::ranges::max(followers, {}, [&](std::size_t one) { return owed_[one]; });
    if (owed_[kind] <= 0) continue;
    owed_[kind] -= 1;
    Start*& start = open[kind];
    if (!start || start->rows.size() >= batches_[kind]) {
      Queue& queue = queue_for(kind);
      const double at = (&queue == &untimed_ ? cause.at : now()) +
                        std::min(kinds_[kind].after_ms / 1000, longest_wait_);
      start = &queue.emplace(at, Start{kind, at})->second;
    }
    start->rows.push_back(std::move(row));
  }
  changed_.notify_one();
  return true;
}

void Dispatcher::finish(const Start& start) {
  if (kinds_[start.kind].client.empty()) return;
  const std::lock_guard lock(mutex_);
  busy_clients_.erase(kinds_[start.kind].client);
  changed_.notify_one();
}

std::vector<double> Dispatcher::overdue() const {
  const std::lock_guard lock(mutex_);
  const double time = now();
  std::vector<double> passes(kinds_.size());
  for (const auto& [at, start] : timed_)
    passes[start.kind] += at < time ? 1 + std::floor((time - at) * rate_of(start.kind)) : 0;
  for (const auto& [at, start] : followers_) passes[start.kind] += at < time ? 1 : 0;
  return passes;
}

}  // namespace headroom::capture
