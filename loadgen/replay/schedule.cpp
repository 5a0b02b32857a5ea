#include "loadgen/replay/schedule.h"

#include <algorithm>
#include <map>

namespace headroom::loadgen {
namespace {

using Moment = Recording::Moment;
using Transaction = Recording::Transaction;

constexpr double kLongestPauseSeconds = 0.25;

// A log may have a line from any year, which a Duration cannot reach.
Duration bounded(double seconds) { return from_seconds(std::min(seconds, 1e9)); }

// Those that began within one tick of the log's clock are spread over it.
std::vector<double> start_times(const Recording& recording) {
  const std::vector<Transaction>& all = recording.transactions;
  std::vector<double> times;
  for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
    const double start = all[first].start.seconds;
    for (++end; end < all.size() && all[end].start.seconds < start + recording.tick_seconds / 2;)
      ++end;
    for (std::size_t n = first; n < end; ++n) {
      const double time = start + recording.tick_seconds * ratio(n - first, end - first);
      times.push_back(times.empty() ? time : std::max(time, times.back()));
    }
  }
  return times;
}

void add_times(const Recording& recording, std::optional<double> speed, Schedule& schedule) {
  const std::vector<double> starts = start_times(recording);
  Moment last_end;
  double busy_until = 0;
  double cut_seconds = 0;
  for (const Transaction& one : recording.transactions) {
    const double start = starts[schedule.passes.size()];
    if (!speed) cut_seconds += std::max(0.0, start - busy_until - kLongestPauseSeconds);
    schedule.passes.push_back({.due = bounded((start - cut_seconds) / speed.value_or(1)),
                               .is_quiet = last_end <= one.start});
    last_end = std::max(last_end, one.end);
    busy_until = std::max({busy_until, start, one.end.seconds});
    schedule.longest_pass =
        std::max(schedule.longest_pass, bounded(one.end.seconds - one.start.seconds));
  }
  schedule.length = bounded((busy_until - cut_seconds) / speed.value_or(1));
}

// `ends` has the end and the pass of each turn.
void add_turns_of_writes(const Recording& recording, const std::vector<Writes>& writes,
                         const std::vector<std::pair<Moment, std::size_t>>& ends,
                         Schedule& schedule) {
  std::vector<std::size_t> last_passes{0};  // by the number of turns
  for (const auto& [end, pass] : ends) last_passes.push_back(std::max(last_passes.back(), pass));
  for (std::size_t number = 0; number < schedule.passes.size(); ++number) {
    const std::vector<Recording::Statement>& all = recording.transactions[number].statements;
    const auto write = std::ranges::find_if(all, [&](const Recording::Statement& statement) {
      return writes[statement.text] == Writes::rows || writes[statement.text] == Writes::unseen;
    });
    if (write == all.end()) continue;
    Schedule::Pass& pass = schedule.passes[number];
    pass.first_write = write - all.begin();
    pass.turns_before_write =
        std::ranges::lower_bound(ends, write->seconds, {},
                                 [](const auto& end) { return end.first.seconds; }) -
        ends.begin();
    pass.last_awaited = last_passes[pass.turns_before_write];
  }
}

void add_turns(const Recording& recording, const std::vector<Writes>& writes, Schedule& schedule) {
  const auto may_write = [&](const Recording::Statement& statement) {
    return writes[statement.text] != Writes::nothing && writes[statement.text] != Writes::commit;
  };
  std::vector<std::pair<Moment, std::size_t>> ends;
  for (std::size_t pass = 0; pass < schedule.passes.size(); ++pass) {
    const Transaction& one = recording.transactions[pass];
    if (std::ranges::any_of(one.statements, may_write)) ends.emplace_back(one.end, pass);
  }
  std::ranges::sort(ends);
  for (const auto& [end, pass] : ends) schedule.passes[pass].turn = schedule.turns++;
  std::size_t ended = 0;
  for (std::size_t pass = 0; pass < schedule.passes.size(); ++pass) {
    while (ended < ends.size() && ends[ended].first < recording.transactions[pass].start) ++ended;
    schedule.passes[pass].turns_before = ended;
  }
  add_turns_of_writes(recording, writes, ends, schedule);
}

void add_lanes(const Recording& recording, Schedule& schedule) {
  std::vector<std::size_t> last_passes(recording.connections.size());
  for (std::size_t pass = 0; pass < schedule.passes.size(); ++pass) {
    last_passes[recording.transactions[pass].connection] = pass;
  }
  std::vector<std::optional<std::size_t>> lanes(recording.connections.size());
  std::multimap<Moment, std::size_t> taken;  // lanes, by when they come free
  for (std::size_t pass = 0; pass < schedule.passes.size(); ++pass) {
    const Transaction& one = recording.transactions[pass];
    std::optional<std::size_t>& lane = lanes[one.connection];
    const Recording::Connection& connection = recording.connections[one.connection];
    const std::size_t last = last_passes[one.connection];
    if (!lane) {
      const bool is_free = !taken.empty() && taken.begin()->first < one.start;
      lane = is_free ? taken.extract(taken.begin()).mapped() : schedule.lanes.size();
      if (!is_free) schedule.lanes.emplace_back();
      taken.emplace(recording.transactions[last].end, *lane);
      schedule.passes[pass].reconnects = is_free && connection.was_seen_to_open;
    }
    schedule.passes[pass].closes = pass == last && connection.keeps_state;
    schedule.lanes[*lane].push_back(pass);
  }
}

}  // namespace

Schedule schedule_of(const Recording& recording, const std::vector<Writes>& writes,
                     std::optional<double> speed) {
  Schedule schedule;
  add_times(recording, speed, schedule);
  add_turns(recording, writes, schedule);
  add_lanes(recording, schedule);
  return schedule;
}

}  // namespace headroom::loadgen
