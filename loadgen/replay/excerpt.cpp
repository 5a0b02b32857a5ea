#include "loadgen/replay/excerpt.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include <boost/container_hash/hash.hpp>

namespace headroom::loadgen {
namespace {

constexpr double kRoundTripMs = 0.15;  // which a log's durations lack
// A transaction that took longer is not made to run: dozens of runs would each wait for it.
constexpr double kLongestNeededMs = 60'000;

class Selection {
 public:
  explicit Selection(const PreparedReplay& replay)
      : replay_(replay),
        log_(replay.load.recording),
        all_(log_.transactions),
        is_chosen_(all_.size()),
        is_needed_(all_.size()),
        first_gap_(all_.size()) {}

  void take_all() { is_chosen_.assign(all_.size(), true); }

  // Writes are kept whole even at the cost of reads, since later ones need their rows.
  void take_within(double ms) {
    constexpr double kMostForWrites = 0.8;
    double writes_ms = 0;
    double reads_ms = 0;
    for (const Recording::Transaction& one : all_)
      (changes(one) ? writes_ms : reads_ms) += cost_of(one);
    if (writes_ms + reads_ms <= ms) return take_all();
    const double for_writes =
        writes_ms <= kMostForWrites * ms ? HUGE_VAL : ms * writes_ms / (writes_ms + reads_ms);
    take_writes(for_writes);
    take_reads(ratio(ms - std::min(writes_ms, for_writes), reads_ms));
  }

  // What is chosen already serves first.
  void reach_every_class(std::uint64_t fewest) {
    std::vector<std::uint64_t> passes(replay_.census.lines.size());
    for (const bool among_chosen : {true, false}) {
      for (std::size_t n = 0; n < all_.size(); ++n) {
        if (is_chosen_[n] != among_chosen) continue;
        if (!among_chosen && cost_of(all_[n]) > kLongestNeededMs) continue;
        const std::vector<std::size_t> lines = lines_in(all_[n]);
        if (std::ranges::all_of(lines, [&](std::size_t line) { return passes[line] >= fewest; }))
          continue;
        is_chosen_[n] = is_needed_[n] = true;
        for (const std::size_t line : lines) ++passes[line];
      }
    }
  }

  // The settings and prepared statements that a connection's chosen transactions rely on.
  void take_session_state() {
    std::vector<std::size_t> last_chosen(log_.connections.size());
    for (std::size_t n = 0; n < all_.size(); ++n) {
      if (is_chosen_[n]) last_chosen[all_[n].connection] = n;
    }
    std::set<std::pair<std::size_t, std::size_t>> seen;  // connections and classes
    for (std::size_t n = 0; n < all_.size(); ++n) {
      const Recording::Transaction& one = all_[n];
      for (const Recording::Statement& statement : one.statements) {
        if (n < last_chosen[one.connection] && log_.class_of(statement).keeps_state &&
            seen.emplace(one.connection, log_.texts[statement.text].statement_class).second) {
          is_chosen_[n] = is_needed_[n] = true;
        }
      }
    }
  }

  Excerpt excerpt() const {
    Excerpt excerpt{
        .recording = {.tick_seconds = log_.tick_seconds, .connections = log_.connections}};
    for (std::size_t n = 0; n < all_.size(); ++n) {
      if (!is_chosen_[n]) continue;
      excerpt.recording.transactions.push_back(all_[n]);
      excerpt.is_needed.push_back(is_needed_[n]);
      excerpt.unbroken += n <= first_gap_ ? 1 : 0;
    }
    return excerpt;
  }

 private:
  static double cost_of(const Recording::Transaction& one) {
    double ms = 0;
    for (const Recording::Statement& statement : one.statements)
      ms += statement.ms.value_or(0) + kRoundTripMs;
    return ms;
  }

  bool changes(const Recording::Transaction& one) const {
    return std::ranges::any_of(one.statements, [&](const Recording::Statement& statement) {
      return log_.class_of(statement).changes || log_.class_of(statement).keeps_state;
    });
  }

  // In order, and each once.
  std::vector<std::size_t> lines_in(const Recording::Transaction& one) const {
    std::vector<std::size_t> lines;
    for (const Recording::Statement& statement : one.statements) {
      const auto line =
          replay_.census.line_of(one.operation, log_.texts[statement.text].statement_class);
      if (line) lines.push_back(*line);
    }
    std::ranges::sort(lines);
    lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
    return lines;
  }

  void take_writes(double ms) {
    for (std::size_t n = 0; n < all_.size(); ++n) {
      if (!changes(all_[n])) continue;
      if (ms <= 0) {
        first_gap_ = n;
        return;
      }
      is_chosen_[n] = true;
      ms -= cost_of(all_[n]);
    }
  }

  void take_reads(double share) {
    std::unordered_map<std::size_t, double> owed;  // by kind: the classes in a transaction
    for (std::size_t n = 0; n < all_.size(); ++n) {
      if (changes(all_[n])) continue;
      double& due = owed.try_emplace(boost::hash_value(lines_in(all_[n])), 0.5).first->second;
      due += share;
      is_chosen_[n] = due >= 1;
      if (due >= 1) due -= 1;
    }
  }

  const PreparedReplay& replay_;
  const Recording& log_;
  const std::vector<Recording::Transaction>& all_;
  std::vector<bool> is_chosen_;
  std::vector<bool> is_needed_;
  std::size_t first_gap_;  // the first write that is not chosen in its turn
};

// The stretches in which no statement was running, in order.
std::vector<std::pair<double, double>> pauses_in(const Recording& recording) {
  std::vector<std::pair<double, double>> spans;
  for (const Recording::Transaction& one : recording.transactions) {
    for (const Recording::Statement& statement : one.statements)
      spans.emplace_back(statement.seconds, statement.seconds + statement.ms.value_or(0) / 1000);
  }
  std::ranges::sort(spans);
  std::vector<std::pair<double, double>> pauses;
  double busy_until = 0;
  for (const auto& [start, end] : spans) {
    if (start > busy_until) pauses.emplace_back(busy_until, start);
    busy_until = std::max(busy_until, end);
  }
  return pauses;
}

// Cuts the longest pauses until all take `seconds`. Statements that did not overlap still do not,
// so none meets a lock that it did not meet in the log.
void compress(Recording& recording, double seconds) {
  const std::vector<std::pair<double, double>> pauses = pauses_in(recording);
  std::vector<double> cut_before;  // each pause
  double longest = 0.25;
  for (;; longest *= 0.8) {
    cut_before = {0};
    double kept = 0;
    for (const auto& [from, to] : pauses) {
      kept += std::min(to - from, longest);
      cut_before.push_back(cut_before.back() + std::max(0.0, to - from - longest));
    }
    if (kept <= seconds || longest < 1e-6) break;
  }
  const auto move = [&](double& time) {
    const std::size_t next =
        std::ranges::upper_bound(pauses, time, {}, &std::pair<double, double>::second) -
        pauses.begin();
    double cut = cut_before[next];
    if (next < pauses.size() && time > pauses[next].first) {
      const auto& [from, to] = pauses[next];
      cut += (cut_before[next + 1] - cut) * (time - from) / (to - from);
    }
    time -= cut;
  };
  for (Recording::Transaction& one : recording.transactions) {
    move(one.start.seconds);
    move(one.end.seconds);
    for (Recording::Statement& statement : one.statements) move(statement.seconds);
  }
  recording.tick_seconds = std::min(recording.tick_seconds, longest);
}

}  // namespace

Excerpt excerpt_of(const PreparedReplay& replay, const Plan& plan) {
  constexpr double kShareForPauses = 0.2;
  const std::optional<double> speed = replay.load.speed;
  const bool is_paced = !plan.skips_idle_time && !std::isinf(speed.value_or(1));
  const bool fits = is_paced && replay.schedule.length <= *plan.excerpt;
  Selection selection(replay);
  fits ? selection.take_all() : selection.take_within(to_ms(*plan.excerpt));
  selection.reach_every_class(std::max<std::uint64_t>(1, plan.fewest_passes));
  selection.take_session_state();
  Excerpt excerpt = selection.excerpt();
  excerpt.is_compressed = is_paced && !fits;
  if (excerpt.is_compressed)
    compress(excerpt.recording, kShareForPauses * to_seconds(*plan.excerpt));
  excerpt.schedule = schedule_of(excerpt.recording, replay.writes, speed);
  return excerpt;
}

}  // namespace headroom::loadgen
