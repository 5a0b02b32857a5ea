#include <algorithm>

#include <fmt/core.h>

#include "advisors/logs/forms.h"
#include "advisors/wording.h"
#include "base/units.h"

namespace headroom::advisors::logs {
namespace {

using enum LogEvent;

constexpr std::size_t kMostTables = 5;

std::string busiest_client(const LoggedConnections& logged) {
  const auto busiest =
      std::ranges::max_element(logged.by_client, {}, [](const auto& one) { return one.second; });
  if (busiest == logged.by_client.end()) return "";
  return fmt::format("{} opened {}.", busiest->first, format_count(busiest->second, "connection"));
}

// A pool that fills at its start opens many at once too, but keeps them.
std::optional<Severity> severity_of_churn(const Digest& digest) {
  constexpr std::uint64_t kMany = 50;
  constexpr double kShortSessionMs = 5000;
  constexpr std::uint64_t kSteadySeconds = 5;
  const LoggedConnections& logged = digest.connections;
  const std::uint64_t opened = std::max(count_of(digest.events, connections), logged.ended);
  const bool are_short = logged.median_session_ms ? *logged.median_session_ms < kShortSessionMs
                                                  : logged.seconds_with_any >= kSteadySeconds;
  if (opened < kMany || !are_short) return std::nullopt;
  const double seconds = digest.last_at.value_or(0) - digest.first_at.value_or(0);
  return static_cast<double>(opened) >= seconds / 2 ? Severity::warning : Severity::note;
}

bool has_vacuums(const Digest& digest) {
  return count_of(digest.events, autovacuums) + count_of(digest.events, aggressive_autovacuums) > 0;
}

void note_if_blind_to_upkeep(const Digest& digest, LogAdvice& advice) {
  if (has_vacuums(digest) || !digest.has_events()) return;
  advice.not_checked.push_back(
      {.reason =
           "the log has no autovacuum. With log_autovacuum_min_duration = 0, each is logged"});
}

}  // namespace

void connection_pool(const Digest& digest, LogAdvice& advice) {
  const LoggedConnections& logged = digest.connections;
  const std::uint64_t opened = std::max(count_of(digest.events, connections), logged.ended);
  const std::uint64_t refused = count_of(digest.events, refused_connections);
  if (opened == 0) {
    advice.not_checked.push_back(
        {.reason =
             digest.has_events()
                 ? "the log has no connections. Set log_connections and log_disconnections to on"
                 : "a slow log does not record connections"});
  }
  const std::optional<Severity> churn = severity_of_churn(digest);
  if (refused == 0 && !churn) return;
  Finding finding{
      .severity = refused > 0 ? Severity::critical : *churn,
      .actor = Actor::configuration,
      .subject = {About::connecting, "connections"},
      .summary = refused > 0 ? fmt::format("The server refused {} because none was free.",
                                           format_count(refused, "connection"))
                             : fmt::format("Clients opened {}, and soon closed them.",
                                           format_count(opened, "connection")),
      .action = "Keep connections in a pool of bounded size, in the client or in PgBouncer.",
      .evidence = {busiest_client(logged),
                   peak_of(digest, refused > 0 ? refused_connections : connections)}};
  if (logged.median_session_ms) {
    finding.evidence.push_back("Half of the sessions ended within " +
                               format_ms(*logged.median_session_ms) + ".");
  }
  if (logged.peak_in_a_second > 1) {
    finding.evidence.push_back("The busiest second had " +
                               format_count(logged.peak_in_a_second, "new connection") + ".");
  }
  advice.findings.push_back(std::move(finding));
}

void autovacuum(const Digest& digest, LogAdvice& advice) {
  constexpr std::uint64_t kLeastCancelled = 3;
  note_if_blind_to_upkeep(digest, advice);
  for (const LoggedVacuums& one : digest.vacuums) {
    const std::uint64_t cancelled = count_of(one.events, cancelled_autovacuums);
    const std::uint64_t finished =
        count_of(one.events, autovacuums) + count_of(one.events, aggressive_autovacuums);
    if (cancelled < kLeastCancelled || cancelled < finished ||
        advice.findings.size() == kMostTables)
      continue;
    advice.findings.push_back(
        {.severity = Severity::warning,
         .subject = {About::table, one.table},
         .summary = fmt::format("Autovacuum of {} was cancelled {}, and was logged as finished {}.",
                                one.table, format_count(cancelled, "time"),
                                format_count(finished, "time")),
         .action = fmt::format("Find what keeps locking {}, such as LOCK TABLE or ANALYZE, and "
                               "vacuum it by hand meanwhile.",
                               one.table),
         .evidence = {peak_of(digest, cancelled_autovacuums)}});
  }
  if (!has_vacuums(digest) || digest.vacuums.empty()) return;
  const LoggedVacuums& costliest = digest.vacuums.front();
  const std::uint64_t count =
      count_of(digest.events, autovacuums) + count_of(digest.events, aggressive_autovacuums);
  advice.findings.push_back(
      {.subject = {About::table, costliest.table},
       .summary =
           fmt::format("Autovacuum vacuumed {}, and spent the most time on {}: {}.",
                       format_count(count, "time"), costliest.table, format_ms(costliest.total_ms)),
       .evidence = {peak_of(digest, autovacuums)}});
}

void old_snapshot(const Digest& digest, LogAdvice& advice) {
  constexpr double kManyDeadRows = 1000;
  constexpr double kLargeShare = 0.2;
  note_if_blind_to_upkeep(digest, advice);
  for (const LoggedVacuums& one : digest.vacuums) {
    const double dead = one.dead_rows_left.value_or(0);
    if (dead < kManyDeadRows || dead < kLargeShare * one.rows_left.value_or(0)) continue;
    advice.findings.push_back(
        {.severity = Severity::warning,
         .subject = {About::table, one.table},
         .summary = fmt::format("The last vacuum of {} had to leave {} dead rows, which an old "
                                "snapshot could still see.",
                                one.table, format_number(dead)),
         .action = fmt::format("End the transaction, replication slot or standby query that keeps "
                               "the dead rows of {}.",
                               one.table),
         .evidence = {"The table had " + format_number(one.rows_left.value_or(0)) + " rows left."},
         .caveats = {"It may have ended since. `headroom inspect` names one that has not."}});
    if (advice.findings.size() == kMostTables) return;
  }
}

void server_settings(const Digest& digest, LogAdvice& advice) {
  if (const std::uint64_t count = count_of(digest.events, early_checkpoints); count > 0) {
    advice.findings.push_back(
        {.severity = count > 2 ? Severity::warning : Severity::note,
         .subject = {About::setting, "max_wal_size"},
         .summary = fmt::format("The server warned {} that checkpoints come too often.",
                                format_count(count, "time")),
         .action = "Raise max_wal_size until checkpoints come by the clock.",
         .evidence = {peak_of(digest, early_checkpoints)},
         .caveats = {"The WAL then takes more disk, and recovery from a crash more time."}});
  }
  if (!digest.temporary_bytes) return;
  Finding spills{.subject = {About::setting, "work_mem"},
                 .summary = fmt::format(
                     "Statements spilled {} into {}, because work_mem is too small.",
                     format_bytes(*digest.temporary_bytes),
                     format_count(count_of(digest.events, temporary_files), "temporary file"))};
  for (const LoggedStatement* one :
       worst_by(digest, [](const LoggedStatement& of) { return of.temporary_bytes.value_or(0); })) {
    spills.evidence.push_back(
        fmt::format("{} wrote {}.", cited(one->sql), format_bytes(*one->temporary_bytes)));
  }
  advice.findings.push_back(std::move(spills));
}

}  // namespace headroom::advisors::logs
