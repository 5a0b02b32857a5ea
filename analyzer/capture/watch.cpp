#include <algorithm>
#include <set>
#include <thread>

#include "analyzer/capture/traffic.h"
#include "analyzer/statements.h"
#include "base/error.h"
#include "sql/kinds.h"
#include "sql/mask.h"

namespace headroom::capture {
namespace {

constexpr Duration kBetweenLooks = std::chrono::milliseconds(20);
constexpr std::size_t kMostSeen = 50'000;

Counters by_class(const std::vector<db::StatementCounters>& counted) {
  Counters all;
  for (const db::StatementCounters& one : counted) {
    if (one.nested || one.calls == 0) continue;
    const auto [sum, is_new] = all.try_emplace(class_key(one.sql, Dialect::postgres), one);
    if (is_new) continue;
    sum->second.calls += one.calls;
    sum->second.work += one.work;
  }
  return all;
}

// Rollbacks that no client asked for, or else calls of statements that never came to an end. A
// client also rolls back after an error, so once one was seen its rollbacks count too.
double failures_in(const Watched& watched, double rollbacks, bool saw_error) {
  for (const auto& [key, counted] : watched.during) {
    if (!saw_error &&
        token_at(scan(counted.sql, Dialect::postgres), 0).is_any({"rollback", "abort"}))
      rollbacks -= static_cast<double>(counted.calls);
  }
  const auto never_ended = std::ranges::count_if(watched.seen, [&](const db::SeenStatement& one) {
    const std::vector<Token> tokens = scan(one.sql, Dialect::postgres);
    return !one.cut_off && one.is_busy && is_query(tokens) && !has_word(tokens, {";"}) &&
           !tokens[0].is("execute") &&
           !watched.ever.contains(class_key(one.sql, Dialect::postgres));
  });
  return std::max(rollbacks, static_cast<double>(never_ended));
}

}  // namespace

const db::StatementCounters* Watched::find(const std::string& key) const {
  constexpr std::uint64_t kEnoughCalls = 3;
  if (const auto lately = during.find(key);
      lately != during.end() && lately->second.calls >= kEnoughCalls)
    return &lately->second;
  const auto found = ever.find(key);
  return found == ever.end() ? nullptr : &found->second;
}

Watched watch(db::Source& source, Duration length, const std::stop_token& stop) {
  Watched watched{.counters_seconds = source.live().facts().counters_seconds.value_or(0)};
  const std::vector<db::StatementCounters> before = source.live().statements();
  const StoreCounts counts_before = source.live().counts();
  const auto start = Clock::now();
  std::map<std::string, double> last_calls;
  std::set<std::string> senders;
  double busy = 0;
  double looks = 0;
  bool saw_error = false;
  for (; Clock::now() < start + length; std::this_thread::sleep_for(kBetweenLooks), ++looks) {
    if (stop.stop_requested()) throw Interrupted();
    int at_work = 0;
    for (db::SeenStatement& one : source.running()) {
      const auto [last, is_first] = last_calls.try_emplace(one.session, one.started);
      const bool is_new = std::exchange(last->second, one.started) != one.started;
      if (is_new) senders.insert(one.session);
      saw_error |= one.has_failed;
      watched.lock_waiters += one.waits_for_lock ? 1 : 0;
      at_work += one.is_busy || is_new ? 1 : 0;
      if ((is_new || is_first) && watched.seen.size() < kMostSeen)
        watched.seen.push_back(std::move(one));
    }
    busy += at_work;
    watched.most_busy = std::max(watched.most_busy, at_work);
  }
  const std::vector<db::StatementCounters> after =
      length > Duration() ? source.live().statements() : before;
  watched.seconds = to_seconds(Clock::now() - start);
  watched.busy_share = ratio(busy, looks * static_cast<double>(senders.size()));
  watched.during = by_class(analyzer::counted_between(before, after));
  watched.ever = by_class(after);
  watched.lock_waiters = ratio(watched.lock_waiters, looks);
  const StoreCounts counts = source.live().counts();
  const double rollbacks = counts.rollbacks.value_or(0) - counts_before.rollbacks.value_or(0);
  watched.transactions = rollbacks + counts.commits.value_or(0) - counts_before.commits.value_or(0);
  if (!after.empty()) watched.failed = failures_in(watched, rollbacks, saw_error);
  return watched;
}

}  // namespace headroom::capture
