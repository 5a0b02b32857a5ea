#include "analyzer/logs/sqlserver/traces.h"

#include <algorithm>

#include <fmt/core.h>

#include "analyzer/logs/limits.h"
#include "analyzer/logs/sqlserver/pairing.h"
#include "analyzer/logs/sqlserver/trace_tally.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "sql/fingerprint.h"
#include "sql/message.h"

namespace headroom::analyzer::logs {
namespace {

constexpr std::size_t kMostTraceEvents = 2'000'000;
constexpr std::size_t kLongestTraceName = 200;
constexpr std::size_t kLongestInDeadlock = 2000;
constexpr std::string_view kNoText = "(text not traced)";

}  // namespace

bool Traces::is_in_period(double at) const {
  const ReadOptions& reading = options_.reading;
  return at >= reading.since.value_or(at) && (!reading.until || at < *reading.until);
}

void Traces::note_entry(double at, LogFile& file) {
  if (file.entries == 0) read_.insert(file.name);
  ++file.entries;
  file.first_at = std::min(file.first_at.value_or(at), at);
  file.last_at = std::max(file.last_at.value_or(at), at);
  if (!is_in_period(at)) return;
  first_at_ = std::min(first_at_.value_or(at), at);
  last_at_ = std::max(last_at_.value_or(at), at);
}

void Traces::note_unread(std::string_view name) {
  const std::string shown = shortened(name, kLongestTraceName);
  ++unread_[unread_.size() < kMaxListed || unread_.contains(shown) ? shown : "others"];
}

// From paired events.
std::vector<std::string> Traces::doubts() const {
  constexpr double kLongSeconds = 30;
  std::vector<std::string> found;
  if (!unread_.empty()) {
    std::uint64_t all = 0;
    for (const auto& [name, count] : unread_) all += count;
    const auto most =
        std::ranges::max_element(unread_, {}, [](const auto& one) { return one.second; });
    found.push_back(fmt::format("The trace has {} that Headroom does not read, most often {}.",
                                format_count(all, "event"), most->first));
  }
  std::uint64_t open = 0;
  double longest = 0;
  for (const KeptEvent& one : events_) {
    if (one.kind != TraceEvent::Kind::started || *last_at_ - one.at < kLongSeconds) continue;
    ++open;
    longest = std::max(longest, *last_at_ - one.at);
  }
  if (open > 0) {
    found.push_back(
        fmt::format("{} began and never ended in the trace, the first {} before its end.",
                    format_count(open, "call"), format_ms(1000 * longest)));
  }
  const auto severe = std::ranges::find_if(events_, [](const KeptEvent& one) {
    return one.is_severe && kind_of_error(one.error) == LogEvent::other_errors;
  });
  if (severe != events_.end()) {
    found.push_back(fmt::format("The server reported {} as its own fault. Read its error log.",
                                name_of_error(severe->error)));
  }
  return found;
}

std::uint64_t Traces::class_of(std::string_view sql) {
  if (sql.empty()) return 0;
  const std::uint64_t key = fingerprint(sql, Dialect::sqlserver);
  classes_.find_or_add(key, sql, Dialect::sqlserver);
  return key;
}

std::uint64_t Traces::add_deadlock(const TraceText& text) {
  std::map<std::uint64_t, std::string_view> statements;
  std::uint64_t key = 0;
  for (const std::string& sql : text.others) statements.emplace(class_of(sql), sql);
  statements.emplace(class_of(text.sql), text.sql);
  statements.erase(0);
  for (const auto& [its_class, sql] : statements) key = key * 31 + its_class;
  if (deadlocks_.contains(key) || deadlocks_.size() >= kMaxListed) return key;
  LoggedDeadlock& deadlock = deadlocks_[key] = {.table = shortened(text.table, kLongestTraceName)};
  for (const auto& [its_class, sql] : statements)
    deadlock.statements.push_back(
        shortened(class_text(sql, Dialect::sqlserver), kLongestInDeadlock));
  return key;
}

void Traces::add(const TraceEvent& event, const TraceText& text, LogFile& file) {
  using enum TraceEvent::Kind;
  note_entry(event.at, file);
  note_traced(event.result == TraceEvent::Result::unknown ? event.kind : attention);
  if (!is_in_period(event.at)) return;
  if (events_.size() == kMostTraceEvents) {
    throw InputError(fmt::format("{}: traces may have {} events in all. Give fewer, or --since.",
                                 file.name, format_number(kMostTraceEvents)));
  }
  KeptEvent& kept = events_.emplace_back(KeptEvent{event});
  const bool needs_class = event.kind == finished || event.kind == attention;
  kept.fingerprint = class_of(text.sql.empty() && needs_class ? kNoText : text.sql);
  kept.sent = text.sent.empty() ? 0 : std::hash<std::string>()(text.sent);
  kept.file = read_.size();
  if (event.kind == deadlock) kept.other = add_deadlock(text);
  if (event.kind == blocked) kept.other = class_of(text.others.front());
  if (!text.database.empty() &&
      (databases_.size() < kMaxListed || databases_.contains(text.database)))
    kept.database = &*databases_.insert(shortened(text.database, kLongestTraceName)).first;
  if (!options_.shows_literals || event.kind != finished || may_hold_password(text.sent)) return;
  if (double& slowest = slowest_ms_[kept.fingerprint]; event.ms >= slowest) {
    slowest = *event.ms;
    classes_.keep(classes_.find(kept.fingerprint).figures.example, text.sent);
  }
}

Digest Traces::finish(std::vector<LogFile> files) && {
  using enum TraceEvent::Kind;
  for (const LogFile& file : files) {
    if (file.entries > 0 && !read_.contains(file.name)) {
      throw InputError(fmt::format(
          "{}: it is another server's log. Digest it apart from SQL Server's files.", file.name));
    }
  }
  if (!first_at_) throw InputError(files.front().name + ": nothing was logged in that period");
  const bool overflowed = classes_.overflowed();
  pair_events(events_);
  Digest digest = tally_events(events_, std::move(classes_), std::move(deadlocks_));
  // Those that could not be read have no dialect of their own.
  for (LogFile& file : files) file.dialect = Dialect::sqlserver;
  digest.files = std::move(files);
  digest.first_at = first_at_;
  digest.last_at = last_at_;
  Traced& traced = *digest.traced;
  if (traced.database.empty() && traced_.contains(client_timeout)) traced.database = "HPCScheduler";
  traced.shows_timeouts = traced_.contains(attention) || traced_.contains(client_timeout);
  traced.shows_deadlocks =
      traced_.contains(deadlock) || traced_.contains(error) || traced_.contains(client_timeout);
  traced.lost_events = lost_;
  traced.doubts = doubts();
  if (overflowed) {
    digest.notes.push_back(fmt::format(
        "The trace has too many classes of statements to keep apart. Some are summed as {}.",
        kOtherStatements));
  }
  return digest;
}

}  // namespace headroom::analyzer::logs
