#include "analyzer/logs/incidents.h"

#include <fmt/core.h>

#include "analyzer/logs/limits.h"
#include "base/scanning.h"
#include "base/text.h"
#include "model/traits.h"
#include "sql/fingerprint.h"
#include "sql/message.h"

namespace headroom::analyzer::logs {
namespace {

constexpr std::size_t kLongestName = 200;
constexpr std::size_t kLongestListed = 2000;

std::string name_from(std::string_view text) { return shortened(take_line(text), kLongestName); }

// The detail has a line "Process 1 waits for ..." for each, and then "Process 1: ITS STATEMENT".
std::vector<std::string_view> deadlocked_statements(std::string_view detail) {
  constexpr std::size_t kMostProcesses = 16;
  std::vector<std::string> marks;
  for (std::string_view rest = detail; take(rest, "Process "); take_line(rest)) {
    const std::string_view process = take_while(rest, is_digit);
    if (!rest.starts_with(" waits for ") || marks.size() > kMostProcesses) break;
    marks.push_back(fmt::format("\nProcess {}: ", process));
  }
  std::vector<std::string_view> statements;
  if (marks.empty()) return statements;
  take_until(detail, marks[0]);
  for (std::size_t next = 1; next <= marks.size() && !detail.empty(); ++next) {
    statements.push_back(take_until(detail, next < marks.size() ? marks[next] : "\nProcess "));
  }
  return statements;
}

std::string client_in(std::string_view message) {
  const auto field = [&](std::string_view key) { return name_from(between(message, key, " ")); };
  std::string client = field("user=");
  if (const std::string database = field(" database="); !database.empty()) client += "@" + database;
  std::string_view application = between(message, " application_name=", " SSL ");
  application = take_until(application, " GSS ");
  return application.empty() ? client : fmt::format("{} ({})", client, name_from(application));
}

}  // namespace

void Incidents::add(const Event& event, const Place& place) {
  using enum LogEvent;
  switch (*event.counted) {
    case connections:
      return add_connection(event, place);
    case autovacuums:
    case aggressive_autovacuums:
    case cancelled_autovacuums:
    case autoanalyzes:
      return add_vacuum(event);
    case deadlocks:
      add_deadlock(event, place);
      break;
    case crash_reports:
    case disk_full_errors:
    case memory_errors:
    case storage_errors:
      return add_error(event, place);
    default:
      break;
  }
  if (event.kind != Event::Kind::upkeep) add_error(event, place);
}

void Incidents::add_error(const Event& event, const Place& place) {
  std::string message = traits_of(place.dialect).logs_events ? masked_message(event.message)
                                                             : "error " + name_from(event.message);
  const std::string_view code = event.entry->code;
  if (code.size() == 5 && std::ranges::all_of(code, is_alphanumeric)) {
    message += fmt::format(" ({})", code);
  }
  const LogEvent kind = *event.counted;
  if (errors_.size() >= kMaxListed && !errors_.contains({message, kind}))
    message = "further kinds of error";
  Error& error = errors_[{message, kind}];
  error = {error.count + 1, event.fingerprint, !event.may_be_malformed(),
           error.first_at ? error.first_at : place.at, std::max(error.last_at, place.at)};
}

void Incidents::add_deadlock(const Event& event, const Place& place) {
  std::vector<std::string_view> statements = deadlocked_statements(event.entry->detail);
  if (statements.empty() && !event.sql.empty()) statements.push_back(event.sql);
  std::vector<std::uint64_t> key;
  key.reserve(statements.size());
  for (const std::string_view sql : statements) key.push_back(fingerprint(sql, place.dialect));
  std::ranges::sort(key);
  if (deadlocks_.size() >= kMaxListed && !deadlocks_.contains(key)) return;
  LoggedDeadlock& deadlock = deadlocks_[key];
  if (deadlock.count++ > 0) return;
  std::string_view context = event.entry->context;
  if (context.starts_with("while ")) {
    deadlock.table = name_from(between(take_line(context), " in relation \"", "\""));
  }
  for (const std::string_view sql : statements) {
    deadlock.statements.push_back(shortened(class_text(sql, place.dialect), kLongestListed));
  }
}

void Incidents::add_connection(const Event& event, const Place& place) {
  std::string client = client_in(event.message);
  auto& counts = connections_.by_client;
  ++counts[counts.size() < kMaxListed || counts.contains(client) ? client : "others"];
  if (!place.at) return;
  if (std::floor(*place.at) != second_) {
    second_ = std::floor(*place.at);
    connections_in_second_ = 0;
    ++connections_.seconds_with_any;
  }
  connections_.peak_in_a_second = std::max(connections_.peak_in_a_second, ++connections_in_second_);
}

void Incidents::add_vacuum(const Event& event) {
  const std::string_view text =
      event.counted == LogEvent::cancelled_autovacuums ? event.entry->context : event.message;
  std::string table = name_from(between(text, " of table \"", "\""));
  if (table.empty()) return;
  if (vacuums_.size() >= kMaxTables && !vacuums_.contains(table)) table = "other tables";
  LoggedVacuums& vacuums = vacuums_[table];
  vacuums.table = table;
  ++vacuums.events[*event.counted];
  const double ms =
      1000 * number_after(text, contains(text, "elapsed:") ? "elapsed:" : " elapsed").value_or(0);
  vacuums.total_ms += ms;
  vacuums.longest_ms = std::max(vacuums.longest_ms, ms);
  const std::string_view tuples = between(text, "\ntuples:", "\n");
  if (tuples.empty()) return;
  vacuums.rows_removed += number_after(tuples, " ").value_or(0);
  vacuums.rows_left = number_after(tuples, "removed,");
  vacuums.dead_rows_left = number_after(tuples, "remain,");
}

void Incidents::describe(const Classes& classes, Digest& digest) const {
  for (const auto& [key, error] : errors_) {
    const bool is_safe = error.was_understood || classes.has_run(error.fingerprint);
    digest.errors.push_back(
        {key.first, error.count,
         is_safe ? shortened(classes.text_of(error.fingerprint), kLongestListed) : "", key.second,
         error.first_at, error.last_at});
  }
  for (const auto& [key, deadlock] : deadlocks_) digest.deadlocks.push_back(deadlock);
  for (const auto& [table, vacuums] : vacuums_) digest.vacuums.push_back(vacuums);
  std::ranges::stable_sort(digest.errors, std::greater(), &LoggedError::count);
  std::ranges::stable_sort(digest.deadlocks, std::greater(), &LoggedDeadlock::count);
  std::ranges::stable_sort(digest.vacuums, std::greater(), &LoggedVacuums::total_ms);
  digest.connections = connections_;
  digest.connections.ended = session_ms_.count();
  if (!session_ms_.empty()) digest.connections.median_session_ms = session_ms_.quantile(0.5);
}

}  // namespace headroom::analyzer::logs
