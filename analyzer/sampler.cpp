#include "analyzer/sampler.h"

#include <algorithm>

#include "base/error.h"
#include "sql/mask.h"

namespace headroom::analyzer {
namespace {

constexpr std::size_t kMostBlockings = 1000;  // of distinct pairs of statements

// A look takes from the load, and more so the busier the server is. We spend about a hundredth of
// the time on it. The bounds are primes, so as not to keep step with the load's own timers.
Duration pause_after(Duration look, Sampler::Looks looks) {
  if (looks == Sampler::Looks::often) {
    return std::clamp<Duration>(30 * look, std::chrono::milliseconds(23),
                                std::chrono::milliseconds(97));
  }
  return std::clamp<Duration>(100 * look, std::chrono::milliseconds(23),
                              std::chrono::milliseconds(293));
}

}  // namespace

void ActivityTally::add_look(const std::vector<db::BusySession>& sessions) {
  ++looks_;
  peak_sessions_ = std::max<std::uint64_t>(peak_sessions_, sessions.size());
  std::map<const Wait*, std::uint64_t> in_this_look;
  for (const db::BusySession& session : sessions) {
    Wait& tally = waits_[{session.wait.kind, session.wait.event}];
    ++tally.samples;
    tally.peak = std::max(tally.peak, ++in_this_look[&tally]);
    if (const auto& block = session.blocking; block && blockings_.size() < kMostBlockings) {
      ++blockings_[{normalize(block->waiter_sql, dialect_), normalize(block->holder_sql, dialect_),
                    block->holder_idle, block->lock}];
    }
  }
  note_snapshots(sessions);
}

void ActivityTally::note_snapshots(const std::vector<db::BusySession>& sessions) {
  std::map<std::string, Holder> still_open;
  for (const db::BusySession& session : sessions) {
    if (session.transactions_behind <= 0) continue;
    const auto earlier = open_.find(session.id);
    const Holder holder{.snapshot = {session.application, session.sql, session.transaction_age_ms,
                                     session.transactions_behind},
                        .looks = earlier == open_.end() ? 1 : earlier->second.looks + 1};
    if (holder.looks >= longest_.looks) longest_ = holder;
    still_open.emplace(session.id, holder);
  }
  open_ = std::move(still_open);
}

Activity ActivityTally::activity() const {
  Activity activity{.looks = looks_, .peak_sessions = peak_sessions_};
  for (const auto& [wait, tally] : waits_)
    activity.waits.push_back({wait.first, wait.second, tally.samples, tally.peak});
  for (const auto& [block, samples] : blockings_) {
    const auto& [waiter, holder, idle, lock] = block;
    activity.blockings.push_back({waiter, holder, idle, lock, samples});
  }
  std::ranges::stable_sort(activity.waits, std::greater(), &Wait::samples);
  std::ranges::stable_sort(activity.blockings, std::greater(), &Blocking::samples);
  if (longest_.looks > 0) {
    OldSnapshot& oldest = activity.oldest_snapshot.emplace(longest_.snapshot);
    oldest.sql = normalize(oldest.sql, dialect_);
    oldest.share_of_run = ratio(longest_.looks, looks_);
  }
  return activity;
}

Sampler::Sampler(std::unique_ptr<db::Probes> probes, Looks looks, Dialect dialect)
    : tally_(dialect),
      thread_([this, looks, probes = std::move(probes)](const std::stop_token& stop) mutable {
        Duration last_look{};
        while (!stop.stop_requested()) {
          std::this_thread::sleep_for(pause_after(last_look, looks));
          const auto start = Clock::now();
          try {
            tally_.add_look(probes->busy_sessions());
            last_look = Clock::now() - start;
          } catch (const MeasureError&) {
            continue;  // the server is down for a fault, and there is nothing to see
          }
        }
        probes.reset();
      }) {}

Activity Sampler::finish() {
  thread_.request_stop();
  thread_.join();
  return tally_.activity();
}

}  // namespace headroom::analyzer
