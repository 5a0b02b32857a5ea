#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "analyzer/capture/slots.h"
#include "analyzer/capture/traffic.h"
#include "analyzer/logs/commands.h"
#include "base/error.h"
#include "sql/kinds.h"
#include "sql/mask.h"

namespace headroom::capture {
namespace {

constexpr std::size_t kMostExamples = 200;
constexpr std::size_t kMostStatements = 300;
constexpr std::size_t kBlindExamples = 20;

bool is_constant(const Token& token) {
  return token.is_literal() || token.is_any({"true", "false", "null"});
}

// A counted statement has $n for its parameters and for its constants alike.
class Counted {
 public:
  explicit Counted(const db::StatementCounters& counted)
      : counted_(counted), tokens_(scan(counted.sql, Dialect::postgres)) {}

  // The text with the constants that the start of a call shows. Empty where it is of another
  // statement.
  std::optional<std::string> completed(const std::string& start) {
    const std::vector<Token> seen = scan(start, Dialect::postgres);
    std::string sql;
    std::size_t at = 0;
    std::optional<std::size_t> first_constant;
    std::size_t last_parameter = 0;
    // The last word may be cut too.
    for (std::size_t next = 0; next + 1 < seen.size() && at < tokens_.size(); ++next, ++at) {
      const std::size_t number = tokens_[at].position();
      const bool is_negative = number > 0 && seen[next].is("-");
      if (is_negative) ++next;
      const bool is_filled =
          number > 0 && (is_constant(seen[next]) || token_at(seen, next - 2).is("extract"));
      if (!is_filled && seen[next].value() != tokens_[at].value()) return std::nullopt;
      if (is_filled && !first_constant) first_constant = number;
      last_parameter = std::max(last_parameter, seen[next].position());
      sql += std::string(tokens_[at].spaced ? " " : "") + (is_negative ? "-" : "") +
             std::string(seen[next].text);
    }
    return sql + from(at, first_constant ? *first_constant - 1 : last_parameter);
  }

  std::string blind() { return from(0, 0); }
  const db::StatementCounters& counters() const { return counted_; }
  std::string unknown() { return fmt::format("{}{}", kUnknown, ++unknowns_); }

 private:
  std::string from(std::size_t at, std::size_t parameters) {
    std::string sql;
    std::map<std::size_t, std::string> values;
    for (; at < tokens_.size(); ++at) {
      if (tokens_[at].spaced) sql += ' ';
      const std::size_t number = tokens_[at].position();
      if (number > parameters && !values.contains(number)) values[number] = "'" + unknown() + "'";
      sql += number > parameters ? values[number] : std::string(tokens_[at].text);
    }
    return sql;
  }

  const db::StatementCounters& counted_;
  std::vector<Token> tokens_;
  std::uint64_t unknowns_ = 0;
};

using Examples = std::vector<std::pair<std::string, double>>;  // texts, and when they were sent

std::map<std::string, Examples> examples_of(const Watched& watched,
                                            std::map<std::string, Counted>& counted) {
  std::map<std::string, Examples> examples;
  const auto add = [&](const std::string& key, std::string sql, double at) {
    if (examples[key].size() < kMostExamples) examples[key].emplace_back(std::move(sql), at);
  };
  std::size_t cut_off = 0;
  for (const db::SeenStatement& seen : watched.seen) {
    const std::vector<Token> tokens = scan(seen.sql, Dialect::postgres);
    const std::vector<Tokens> parts = parts_of(tokens);
    for (const Tokens& part : parts) {
      const std::string sql(text_of(part));
      if (!seen.cut_off || &part != &parts.back()) {
        const std::string key = class_key(sql, Dialect::postgres);
        if (counted.contains(key)) add(key, sql, seen.started);
      } else if (++cut_off <= kMostExamples * 10) {
        for (auto& [key, one] : counted) {
          if (auto whole = one.completed(sql)) add(key, std::move(*whole), seen.started);
        }
      }
    }
  }
  return examples;
}

// The costliest, without those that need a transaction around them.
std::map<std::string, Counted> load_among(const Counters& counters, bool is_history) {
  constexpr std::uint64_t kFewestInHistory = 10;  // fewer are someone's own work, or a migration's
  std::vector<const Counters::value_type*> kept;
  for (const auto& entry : counters) {
    const analyzer::logs::Command command = analyzer::logs::command_of(entry.second.sql);
    if (is_query(scan(entry.second.sql, Dialect::postgres)) && command.reads_store &&
        !command.administers && (!is_history || entry.second.calls >= kFewestInHistory)) {
      kept.push_back(&entry);
    }
  }
  std::ranges::stable_sort(kept, std::greater(),
                           [](const auto* one) { return one->second.work.server_ms; });
  kept.resize(std::min(kept.size(), kMostStatements));
  std::map<std::string, Counted> load;
  for (const auto* entry : kept) load.emplace(entry->first, Counted(entry->second));
  return load;
}

void add_calls(Counted& counted, Examples examples, Traffic& traffic) {
  Recording& recording = traffic.recording;
  const analyzer::logs::Command command = analyzer::logs::command_of(counted.counters().sql);
  recording.classes.push_back(
      {.changes = command.changes, .claims = command.claims, .name = command.name});
  // With several, an unknown value does not pass for a constant.
  const bool was_seen = !examples.empty();
  while (examples.size() < (was_seen ? 2 : kBlindExamples))
    examples.push_back(was_seen ? examples.front()
                                : std::pair(counted.blind(), *recording.began_at));
  const auto calls = static_cast<double>(counted.counters().calls);
  for (auto& [sql, at] : examples) {
    Recording::Statement statement{
        .text = recording.texts.size(),
        .seconds = at - *recording.began_at,
        .ms = static_cast<float>(counted.counters().work.server_ms / calls)};
    statement.parameters.resize(analyzer::logs::parameter_count(sql));
    for (db::Value& parameter : statement.parameters) parameter = counted.unknown();
    recording.texts.push_back({std::move(sql), recording.classes.size() - 1});
    recording.transactions.push_back({.statements = {std::move(statement)}});
    traffic.weights.push_back(ratio(calls, examples.size()));
  }
}

}  // namespace

Traffic traffic_in_counters(const Watched& watched) {
  constexpr double kNeverIdle = 0.9;
  std::map<std::string, Counted> load = load_among(watched.during, false);
  Traffic traffic{.seconds = watched.seconds,
                  .connections = std::max(1, watched.most_busy),
                  .closed_loop = watched.busy_share >= kNeverIdle && watched.lock_waiters < 0.5};
  std::vector<std::string>& notes = traffic.recording.notes;
  if (load.empty()) {
    load = load_among(watched.ever, true);
    traffic.seconds = std::max(watched.counters_seconds, watched.seconds);
    notes.emplace_back(
        "Nothing ran during the watch, so the rates are means since the server's counters began.");
  }
  if (load.empty()) {
    throw MeasureError(
        "the server has counted no statement of this store. Capture it while the scheduler works, "
        "or give a log with --log");
  }
  notes.emplace_back(
      "Without --log, each statement is a transaction of its own, at an even rate. Locks that are "
      "held "
      "across statements, bursts, and the values of bound parameters were not seen: those values "
      "are "
      "drawn from the store. What did not run during the watch, such as a purge, is missing.");
  traffic.recording.began_at = watched.seen.empty() ? 0 : watched.seen.back().started;
  std::map<std::string, Examples> examples = examples_of(watched, load);
  for (auto& [key, counted] : load) add_calls(counted, std::move(examples[key]), traffic);
  return traffic;
}

}  // namespace headroom::capture
