#include "analyzer/live/timeline.h"

#include <algorithm>
#include <utility>

namespace headroom::analyzer {
namespace {

using State = db::LiveSession::State;

constexpr std::size_t kMostMoments = 600;

// The slice that `first`, which begins at `from`, and `second` make together.
Moment merged(double from, const Moment& first, const Moment& second) {
  const double share = ratio(first.at_seconds - from, second.at_seconds - from);
  const auto mean = [&](double one, double other) { return share * one + (1 - share) * other; };
  const auto both = [&](const Gauge& one, const Gauge& other) {
    return Gauge{mean(one.mean, other.mean), std::max(one.peak, other.peak)};
  };
  Moment moment{second.at_seconds, both(first.busy, second.busy),
                both(first.blocked, second.blocked)};
  if (first.commits_per_second && second.commits_per_second) {
    moment.commits_per_second = mean(*first.commits_per_second, *second.commits_per_second);
  }
  return moment;
}

// Merges the two neighbours that span the least time, and of those the oldest.
void merge_shortest(std::vector<Moment>& moments) {
  const auto start_of = [&](std::size_t at) { return at == 0 ? 0 : moments[at - 1].at_seconds; };
  const auto span_at = [&](std::size_t at) { return moments[at + 1].at_seconds - start_of(at); };
  std::size_t best = 0;
  for (std::size_t at = 1; at + 1 < moments.size(); ++at) {
    if (span_at(at) < 0.75 * span_at(best)) best = at;
  }
  moments[best] = merged(start_of(best), moments[best], moments[best + 1]);
  moments.erase(moments.begin() + static_cast<std::ptrdiff_t>(best) + 1);
}

}  // namespace

void Timeline::Level::add(double sessions) {
  sum += sessions;
  peak = std::max(peak, sessions);
  ++looks;
}

void Timeline::add_look(const std::vector<db::LiveSession>& sessions) {
  const auto in_state = [&](State state) {
    return static_cast<double>(std::ranges::count(sessions, state, &db::LiveSession::state));
  };
  const auto blocked = static_cast<double>(std::ranges::count_if(sessions, [](const auto& session) {
    return session.state == State::running && session.busy.wait.kind == WaitKind::lock;
  }));
  const double busy = in_state(State::running) + in_state(State::idle_in_transaction);
  connections_.add(static_cast<double>(sessions.size()) - in_state(State::absent));
  idle_in_transaction_.add(in_state(State::idle_in_transaction));
  busy_.add(busy);
  busy_in_slice_.add(busy);
  blocked_.add(blocked);
  blocked_in_slice_.add(blocked);
}

const Moment& Timeline::end_slice(double at_seconds, std::optional<double> commits) {
  Moment moment{at_seconds, std::exchange(busy_in_slice_, {}).gauge(),
                std::exchange(blocked_in_slice_, {}).gauge()};
  if (commits && commits_) {
    const double seconds = at_seconds - (moments_.empty() ? 0 : moments_.back().at_seconds);
    moment.commits_per_second = ratio(std::max(0.0, *commits - *commits_), seconds);
  }
  commits_ = commits;
  if (moments_.size() >= kMostMoments) merge_shortest(moments_);
  return moments_.emplace_back(moment);
}

void Timeline::conclude(Live& live) const {
  live.connections = connections_.gauge();
  live.busy = busy_.gauge();
  live.blocked = blocked_.gauge();
  live.idle_in_transaction = idle_in_transaction_.gauge();
  live.timeline = moments_;
}

}  // namespace headroom::analyzer
