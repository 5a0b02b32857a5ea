#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "analyzer/capture/traffic.h"
#include "base/error.h"
#include "sql/mask.h"

namespace headroom::capture {
namespace {

constexpr double kFewestStatements = 20;
constexpr double kShortSeconds = 5;
constexpr double kEnoughInShort = 200;
constexpr double kEnoughWhenBusy = 50;

int most_at_once(const Recording& recording) {
  std::vector<std::pair<Recording::Moment, int>> changes;
  for (const Recording::Transaction& one : recording.transactions) {
    changes.emplace_back(one.start, 1);
    changes.emplace_back(one.end, -1);
  }
  std::ranges::sort(changes);
  int open = 0;
  int most = 1;
  for (const auto& [moment, change] : changes) most = std::max(most, open += change);
  return most;
}

// The clients went from one transaction straight to the next, nearly all the time.
bool is_closed_loop(const Recording& recording, double seconds) {
  constexpr double kPauseSeconds = 0.004;
  constexpr double kMostPaused = 0.3;
  std::map<std::size_t, double> ends;
  double paused = 0;
  double all = 0;
  for (const Recording::Transaction& one : recording.transactions) {
    const double end = std::exchange(
        ends.try_emplace(one.connection, one.start.seconds).first->second, one.end.seconds);
    const double gap = one.start.seconds - end;
    paused += gap > kPauseSeconds ? gap : 0;
    all += one.end.seconds - end;
  }
  return recording.tick_seconds < kPauseSeconds && all > seconds / 2 && paused < kMostPaused * all;
}

// Empty where the log has fast statements, or no durations.
std::optional<double> suspected_threshold(const Recording& recording) {
  constexpr double kLeastThresholdMs = 1;
  double fastest = HUGE_VAL;
  for (const Recording::Transaction& one : recording.transactions) {
    for (const Recording::Statement& statement : one.statements)
      fastest = std::min<double>(fastest, statement.ms.value_or(0));
  }
  return fastest >= kLeastThresholdMs ? std::optional(fastest) : std::nullopt;
}

// A load may have only slow statements. Then its clients are seldom idle, and the server has
// counted few faster ones.
bool lacks_fast_statements(const Traffic& traffic, const Watched& watched, double fastest_ms) {
  constexpr double kMostMissing = 0.5;
  constexpr std::size_t kMostTexts = 1000;
  std::set<std::string> logged;
  for (std::size_t at = 0; at < std::min(kMostTexts, traffic.recording.texts.size()); ++at)
    logged.insert(class_key(traffic.recording.texts[at].sql, Dialect::postgres));
  double slow = 0;
  double fast = 0;
  for (const auto& [key, counted] : watched.ever) {
    const auto calls = static_cast<double>(counted.calls);
    if (counted.work.server_ms < 0.8 * fastest_ms * calls) {
      fast += calls;
    } else if (logged.contains(key)) {
      slow += calls;
    }
  }
  return slow > 0 ? fast > kMostMissing * slow : !traffic.closed_loop;
}

}  // namespace

Traffic traffic_in_log(Recording recording, const Watched& watched, const db::SourceFacts& facts) {
  Traffic traffic{.recording = std::move(recording)};
  const Recording& log = traffic.recording;
  double statements = 0;
  for (const Recording::Transaction& one : log.transactions) {
    traffic.seconds = std::max(traffic.seconds, one.end.seconds);
    statements += static_cast<double>(one.statements.size());
  }
  traffic.seconds += log.tick_seconds;
  traffic.connections = most_at_once(log);
  traffic.closed_loop = is_closed_loop(log, traffic.seconds);
  const auto refuse = [&](const std::string& why) {
    throw InputError(fmt::format("{}: {}", log.files.front(), why));
  };
  if (const auto fastest = suspected_threshold(log);
      fastest && lacks_fast_statements(traffic, watched, *fastest)) {
    refuse(fmt::format(
        "it has a duration threshold: no statement in it took less than {}, so most of the load is "
        "missing. Set log_min_duration_statement = 0{} for a minute or more.",
        format_ms(*fastest),
        facts.log_threshold_ms > 0.0
            ? fmt::format(" (it is {} now)", format_ms(*facts.log_threshold_ms))
            : ""));
  }
  if (!log.began_at)
    refuse("its lines have no times, so it has no rates. Put %m in log_line_prefix.");
  const double enough = traffic.seconds >= kShortSeconds ? kFewestStatements
                        : traffic.closed_loop
                            ? kEnoughWhenBusy
                            : kEnoughInShort * std::max(1.0, kShortSeconds / 2 / traffic.seconds);
  if (statements < enough) {
    refuse(fmt::format(
        "it is too short to learn a load from: {} in {}. Keep log_min_duration_statement = 0 for a "
        "minute or more, while the scheduler works.",
        format_count(static_cast<std::uint64_t>(statements), "statement"),
        format_ms(1000 * traffic.seconds)));
  }
  return traffic;
}

}  // namespace headroom::capture
