#include "analyzer/live/uncounted.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/units.h"
#include "model/limits.h"
#include "model/server/live.h"
#include "model/server/server_record.h"
#include "sql/idiom.h"
#include "sql/kinds.h"

namespace headroom::analyzer {
namespace {

// No server counts the wait at a commit as a query's time.
std::string slow_commits(const Samples& samples, Dialect dialect) {
  constexpr std::uint64_t kFewestCalls = 3;
  for (const auto& [key, sample] : samples.by_key()) {
    const double ms = ratio(sample.total_ms, sample.calls);
    if (sample.calls >= kFewestCalls && ms >= limits::kSlowCallMs &&
        token_at(scan(sample.first, dialect), 0).is_any({"commit", "end"})) {
      return fmt::format("The commits that we saw took {} each.", format_ms(ms));
    }
  }
  return "";
}

}  // namespace

bool does_work(const Sample& sample, Dialect dialect) {
  const std::vector<Token> tokens = scan(sample.first, dialect);
  return !tokens.empty() && !tokens.front().is(";") && !is_control(tokens) && !is_sleep(tokens);
}

double sampled_ms(const Sample& sample, const Run& run) {
  constexpr std::uint64_t kOften = 5;
  const double watched_ms = 1000 * run.load.seconds;
  // A call may have begun long before the watch.
  const double seen_ms = sample.total_ms - std::max(0.0, sample.longest_ms - watched_ms);
  if (sample.times_running < kOften) return seen_ms;
  return std::max(seen_ms, watched_ms * ratio(sample.times_running, run.activity.looks));
}

double uncounted_share(const std::vector<const Sample*>& samples, const CountedCalls& counted,
                       const Run& run) {
  // To parse and plan a call, and for a write to flush its commit, on a busy machine.
  constexpr double kMsAroundARead = 5;
  constexpr double kMsAroundAWrite = 25;
  double ms = 0;
  double calls = 0;
  double around_ms = 0;
  for (const Sample* sample : samples) {
    const double own_ms = sampled_ms(*sample, run);
    // The calls that we missed are taken to be like those that we saw.
    const double own_calls =
        static_cast<double>(sample->calls) * std::max(1.0, ratio(own_ms, sample->total_ms));
    ms += own_ms;
    calls += own_calls;
    around_ms += own_calls * (is_write(scan(sample->first, run.server.dialect)) ? kMsAroundAWrite
                                                                                : kMsAroundARead);
  }
  const double explained = counted.ms + around_ms * std::min(1.0, ratio(counted.calls, calls));
  return ms > explained ? 1 - explained / ms : 0;
}

std::vector<std::string> doubts_about_watch(const Run& run, const Samples& samples) {
  const Live& live = *run.live;
  std::vector<std::string> doubts;
  if (run.catalog.tables.empty())
    doubts.emplace_back("No table was found in this database, so it may not be the store.");
  if (live.facts.single_look) {
    doubts.emplace_back(run.server.record && run.server.record->sample
                            ? "The results sample one minute, which may not be a slow one."
                            : "A single snapshot cannot tell what the server is waiting for now.");
  } else if (!live.facts.sees_sessions) {
    doubts.emplace_back("This login sees too little of what others do to call the store healthy.");
  } else if (!live.facts.counts_statements) {
    doubts.emplace_back("No count of statements could be read, so their work is not known.");
    const auto is_cut = [](const auto& entry) { return entry.second.cut_off; };
    const std::string_view remedy = idiom_of(run.server.dialect).longer_statement_texts;
    if (!remedy.empty() && std::ranges::any_of(samples.by_key(), is_cut)) {
      doubts.push_back(fmt::format(
          "The server shows only the start of long statements, so several may pass for one. {}",
          remedy));
    }
  }
  if (live.counts.statement_evictions > 0) {
    doubts.push_back(fmt::format(
        "The server had no room to count every statement, so a costly one may be missing. Raise "
        "{}, or send fewer different texts.",
        idiom_of(run.server.dialect).statement_count_limit));
  }
  doubts.push_back(slow_commits(samples, run.server.dialect));
  std::erase(doubts, "");
  return doubts;
}

}  // namespace headroom::analyzer
