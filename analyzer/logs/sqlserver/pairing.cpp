#include "analyzer/logs/sqlserver/pairing.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace headroom::analyzer::logs {
namespace {

using Happened = TraceEvent::Kind;
using Ending = TraceEvent::Result;
using Level = TraceEvent::Level;

// Saves of one ring buffer overlap. Within a file, two events can be alike.
void drop_copies(std::vector<KeptEvent>& events) {
  const auto identity = [](const KeptEvent& one) {
    return std::tie(one.at, one.kind, one.level, one.session, one.sent, one.ms, one.error,
                    one.other);
  };
  std::ranges::stable_sort(events, {}, identity);
  const auto copies =
      std::ranges::unique(events, [&](const KeptEvent& one, const KeptEvent& other) {
        return one.file != other.file && identity(one) == identity(other);
      });
  events.erase(copies.begin(), copies.end());
}

constexpr double kSlackSeconds = 0.25;  // timestamps are a little apart even where events are not

// The events are in the order of their ends.
void keep_outermost(std::vector<KeptEvent>& events) {
  const auto innermost = std::ranges::max_element(events, {}, &KeptEvent::level);
  if (innermost == events.end() || innermost->level == Level::call) return;
  using Period = std::pair<double, double>;  // its end, and its start
  std::map<std::tuple<std::uint64_t, Happened, int>, std::map<Level, std::vector<Period>>> periods;
  for (const KeptEvent& one : events)
    periods[{one.session, one.kind, one.error}][one.level].emplace_back(one.at, one.start());
  std::erase_if(events, [&](const KeptEvent& one) {
    return std::ranges::any_of(periods[{one.session, one.kind, one.error}], [&](const auto& outer) {
      const auto& [level, all] = outer;
      const auto first = std::ranges::lower_bound(all, one.at - kSlackSeconds, {}, &Period::first);
      const auto later = std::ranges::lower_bound(all, one.at, {}, &Period::first);
      const auto encloses = [&](const Period& period) {
        return period.second <= one.start() + kSlackSeconds;
      };
      return level < one.level && ((later != all.end() && encloses(*later)) ||
                                   (first != later && encloses(*std::prev(later))));
    });
  });
}

// One session's calls, by the time of their ends.
using Calls = std::vector<KeptEvent*>;

// The call that was running at some time from `from` to the event's own.
KeptEvent* call_around(const Calls& calls, double from, const KeptEvent& event) {
  constexpr std::ptrdiff_t kMostTried = 64;
  const auto first = std::ranges::lower_bound(calls, from - kSlackSeconds, {}, &KeptEvent::at);
  const auto rank = [&](const KeptEvent* call) {
    return std::pair(call->result == Ending::ok, std::abs(call->at - event.at));
  };
  KeptEvent* best = nullptr;
  for (KeptEvent* call : std::span(first, std::min(kMostTried, calls.end() - first))) {
    if (call->start() < event.at && !call->is_cut_off && (!best || rank(call) < rank(best)))
      best = call;
  }
  return best;
}

// The call ends only once its work has been rolled back, and the attention says how long that took.
void cut_off(KeptEvent& call, const KeptEvent& attention) {
  constexpr double kLongMs = 1000;
  // A client also sends one when it stops reading a result.
  if (call.result == Ending::ok && call.ms.value_or(0) < kLongMs) return;
  call.is_cut_off = true;
  if (!call.ms) return;
  const double until_attention = 1000 * (attention.start() - call.start());
  call.cut_after_ms =
      until_attention >= kLongMs / 2 ? std::min(*call.ms, until_attention) : *call.ms;
}

void stand_in_for_call(KeptEvent& attention, const KeptEvent* started) {
  attention.is_cut_off = true;
  if (!started) return;
  attention.fingerprint = started->fingerprint;
  attention.sent = started->sent;
  attention.cut_after_ms = std::max(0.0, 1000 * (attention.start() - started->at));
}

// Their attentions were not traced, and no error explains them.
void cut_off_other_aborts(std::vector<KeptEvent>& events) {
  for (KeptEvent& one : events) {
    if (one.result != Ending::aborted || one.is_cut_off || one.failure) continue;
    one.is_cut_off = true;
    one.cut_after_ms = one.ms;
  }
}

using Starts = std::unordered_map<std::uint64_t, const KeptEvent*>;  // of open calls, by session

// The starts and attentions that a call now stands for.
void drop_paired(std::vector<KeptEvent>& events, const Starts& started) {
  std::unordered_map<std::uint64_t, double> never_ended;
  for (const auto& [session, start] : started) {
    if (start) never_ended[session] = start->at;
  }
  std::erase_if(events, [&](const KeptEvent& one) {
    if (one.kind == Happened::attention) return !one.is_cut_off;
    const auto open = never_ended.find(one.session);
    return one.kind == Happened::started && (open == never_ended.end() || open->second != one.at);
  });
}

}  // namespace

void pair_events(std::vector<KeptEvent>& events) {
  drop_copies(events);
  keep_outermost(events);
  std::unordered_map<std::uint64_t, Calls> calls;
  for (KeptEvent& one : events) {
    if (one.kind == Happened::finished) calls[one.session].push_back(&one);
  }
  Starts started;
  for (KeptEvent& one : events) {
    if (one.kind == Happened::started) started[one.session] = &one;
    if (one.kind == Happened::finished) started.erase(one.session);
    if (one.kind == Happened::client_timeout) one.is_cut_off = true;
    if (one.kind != Happened::attention && one.kind != Happened::error) continue;
    KeptEvent* call = call_around(calls[one.session], one.start(), one);
    if (one.kind == Happened::attention) {
      call ? cut_off(*call, one) : stand_in_for_call(one, std::exchange(started[one.session], {}));
    } else if (call && call->result != Ending::ok) {
      call->failure = kind_of_error(one.error);
      one.fingerprint = call->fingerprint;
    }
  }
  cut_off_other_aborts(events);
  drop_paired(events, started);
}

std::optional<double> limit_among(const std::vector<double>& cut_after_ms) {
  constexpr double kEarlyMs = 100;  // the client's clock starts first
  constexpr double kLateMs = 300;
  constexpr double kLateShare = 0.02;
  std::map<double, std::size_t> hits;  // by whole seconds
  for (const double ms : cut_after_ms) {
    const double step = ms < 10'000 ? 1000 : 5000;
    for (const double unit : {step, 1000.0}) {
      const double limit = unit * std::floor((ms + kEarlyMs) / unit);
      if (limit <= 0 || ms - limit > std::max(kLateMs, kLateShare * limit)) continue;
      ++hits[limit];
      break;
    }
  }
  // A person who cancels hits some whole second by chance, but not the same one, or a round one.
  std::erase_if(hits, [&](const auto& hit) {
    const bool is_round = std::fmod(hit.first, 5000) == 0;
    return !is_round && (hit.second < 2 || 2 * hit.second <= cut_after_ms.size());
  });
  std::size_t at_limits = 0;
  std::pair<std::size_t, double> commonest;
  for (const auto& [limit, count] : hits) {
    at_limits += count;
    commonest = std::max(commonest, std::pair(count, limit));
  }
  const bool is_clear = 2 * at_limits > cut_after_ms.size() ||
                        (commonest.first >= 3 && 4 * commonest.first >= cut_after_ms.size());
  return is_clear ? std::optional(commonest.second) : std::nullopt;
}

}  // namespace headroom::analyzer::logs
