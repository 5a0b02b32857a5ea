#include "loadgen/replay/census.h"

#include <algorithm>
#include <set>

#include "base/units.h"
#include "loadgen/replay/quoted_values.h"

namespace headroom::loadgen {
namespace {

constexpr std::size_t kMostLines = 2000;  // each costs every lane a histogram
constexpr std::uint64_t kCallsLookedAt = 40;

struct LineTally {
  Census::Line line;
  double ms = 0;
  std::uint64_t timed = 0;
  std::set<std::string> keys;  // of its first calls

  void add(const Recording& recording, const Recording::Statement& statement) {
    if (line.logged.calls++ == 0) line.text = statement.text;
    line.is_control = recording.class_of(statement).is_control;
    if (line.logged.calls <= kCallsLookedAt && !line.is_control)
      keys.insert(key_in(recording.texts[statement.text].sql, statement.parameters));
    if (!statement.ms) return;
    ms += *statement.ms;
    line.logged.mean_ms = ratio(ms, ++timed);
    line.logged.max_ms = std::max<double>(line.logged.max_ms.value_or(0), *statement.ms);
  }
};

using LineTallies = std::map<std::pair<std::size_t, std::size_t>, LineTally>;  // class, operation

LineTallies tallies_of(const Recording& recording, const std::vector<Recording::Transaction>& all) {
  LineTallies tallies;
  for (const Recording::Transaction& one : all) {
    for (const Recording::Statement& statement : one.statements) {
      LineTally& tally = tallies[{recording.texts[statement.text].statement_class, one.operation}];
      tally.line.operation = one.operation;
      tally.add(recording, statement);
    }
  }
  return tallies;
}

}  // namespace

std::optional<std::size_t> Census::line_of(std::size_t operation,
                                           std::size_t statement_class) const {
  const auto found = numbers.find({operation, statement_class});
  return found == numbers.end() ? std::nullopt : std::optional(found->second);
}

double time_in_log(const LoggedCalls& logged) {
  return static_cast<double>(logged.calls) * logged.mean_ms.value_or(1);
}

Census census_of(const Recording& recording, const std::vector<Recording::Transaction>& earlier) {
  Census census{.passes = std::vector<std::uint64_t>(recording.operations.size())};
  for (const Recording::Transaction& one : recording.transactions) {
    ++census.passes[one.operation];
    census.seconds =
        std::max(census.seconds, one.end.seconds - recording.transactions.front().start.seconds);
  }
  LineTallies tallies = tallies_of(recording, recording.transactions);
  for (const auto& [key, tally] : tallies_of(recording, earlier)) {
    const auto same = tallies.lower_bound({key.first, 0});
    if (same == tallies.end() || same->first.first != key.first) {
      if (!tally.line.is_control) tallies.emplace(key, tally);
    } else {
      std::optional<double>& longest = same->second.line.logged.max_ms;
      longest = std::max(longest, tally.line.logged.max_ms);
    }
  }
  for (auto& [key, tally] : tallies) {
    constexpr std::size_t kFewestKeys = 5;
    tally.line.is_keyed = tally.keys.size() >= kFewestKeys;
    census.lines.push_back(tally.line);
  }
  std::ranges::stable_sort(census.lines, std::greater(),
                           [](const Census::Line& line) { return time_in_log(line.logged); });
  for (; census.lines.size() > kMostLines; census.lines.pop_back())
    census.classes_left_out += census.lines.back().is_control ? 0 : 1;
  for (const Census::Line& line : census.lines) {
    census.numbers.emplace(std::pair(line.operation, recording.texts[line.text].statement_class),
                           census.numbers.size());
  }
  return census;
}

}  // namespace headroom::loadgen
