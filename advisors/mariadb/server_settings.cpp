#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "advisors/mariadb/forms.h"
#include "advisors/timing.h"
#include "base/units.h"
#include "model/server/server_facts.h"
#include "model/traits.h"

namespace headroom::advisors::mariadb {
namespace {

using Check = std::optional<Finding> (*)(const Run&);

constexpr double kPageBytes = 16'384;

Snippet option_line(const Run& run, std::string_view name, std::string_view value) {
  if (traits_of(run.server.dialect).persists_settings) return set_persist(name, value);
  return {"my.cnf, under [mysqld]", fmt::format("{} = {}", name, value)};
}

// The next power of two. SET takes no unit.
Snippet size_line(const Run& run, std::string_view name, double bytes) {
  const double mebibytes = std::exp2(std::ceil(std::log2(std::max(1.0, bytes / 0x1p20))));
  const bool persists = traits_of(run.server.dialect).persists_settings;
  return option_line(run, name,
                     fmt::format("{:.0f}{}", mebibytes, persists ? " * 1024 * 1024" : "M"));
}

std::optional<Finding> small_buffer_pool(const Run& run) {
  // Each miss costs as much as a hundred hits, or more.
  constexpr double kManyMisses = 0.01;
  double store_bytes = 0;
  for (const Table& table : run.catalog.tables) store_bytes += table.after.bytes;
  for (const Index& index : run.catalog.indexes)
    store_bytes += index.clustered ? 0 : index.after.bytes;
  const double pool = run.server.cache_bytes;
  const double reads = counter_of(run, "Innodb_buffer_pool_reads") +
                       counter_of(run, "Innodb_buffer_pool_read_ahead");
  const double misses =
      std::min(1.0, ratio(reads, counter_of(run, "Innodb_buffer_pool_read_requests")));
  // A pool starts cold, so reading each page once proves nothing.
  if (pool <= 0 || store_bytes <= pool * 0.9 || reads * kPageBytes <= store_bytes)
    return std::nullopt;
  return Finding{
      .severity = misses >= kManyMisses ? Severity::warning : Severity::note,
      .actor = Actor::configuration,
      .subject = {About::setting, "innodb_buffer_pool_size"},
      .summary = fmt::format(
          "The buffer pool of {} misses {} of the pages asked for, and the store takes {}.",
          format_bytes(pool), format_share(misses), format_bytes(store_bytes)),
      .action = misses < kManyMisses
                    ? ""
                    : "Fix the statements that read most; then raise innodb_buffer_pool_size, up "
                      "to three "
                      "quarters of the memory of a machine that does nothing else.",
      .evidence = {fmt::format("The server read {} from its data files.",
                               format_bytes(reads * kPageBytes))},
      .caveats = {"The counts are the whole server's. The line below holds the whole store, with "
                  "room to grow."},
      .snippets = {size_line(run, "innodb_buffer_pool_size", store_bytes * 1.25)}};
}

std::optional<Finding> small_redo_log(const Run& run) {
  // A log that fills sooner forces pages out in bursts.
  constexpr double kLeastSeconds = 300;
  const bool is_one_setting = !setting_of(run, "innodb_redo_log_capacity").empty();
  const std::string name = is_one_setting ? "innodb_redo_log_capacity" : "innodb_log_file_size";
  const double files =
      std::max(1.0, std::atof(setting_of(run, "innodb_log_files_in_group").c_str()));
  const double capacity = files * std::atof(setting_of(run, name).c_str());
  const double seconds = run.live ? counter_of(run, "Uptime") : run.load.seconds;
  const double per_second = ratio(counter_of(run, "Innodb_os_log_written"), seconds);
  if (capacity <= 0 || per_second * kLeastSeconds <= capacity ||
      (run.live && seconds < kLeastSeconds))
    return std::nullopt;
  return Finding{
      .subject = {About::setting, name},
      .summary = fmt::format("At {} a second, the redo log of {} fills every {}, and InnoDB must "
                             "then write pages out in a hurry.",
                             format_bytes(per_second), format_bytes(capacity),
                             format_ms(1000 * capacity / per_second)),
      .caveats = {"A larger log takes disk, and lengthens recovery after a crash."},
      .snippets = {size_line(run, name, per_second * kLeastSeconds / files)}};
}

std::optional<Finding> few_connections(const Run& run) {
  const bool refused = counter_of(run, "Connection_errors_max_connections") > 0;
  const int most = run.server.max_connections;
  const double used = counter_of(run, "Max_used_connections");
  if (!refused && (most == 0 || used * 5 <= most * 4)) return std::nullopt;
  return Finding{
      .severity = refused ? Severity::warning : Severity::note,
      .subject = {About::setting, "max_connections"},
      .summary = refused
                     ? fmt::format("The server has refused connections at its limit of {}.", most)
                     : fmt::format("Up to {} of the server's {} connections have been in use.",
                                   format_number(used), most),
      .action =
          refused ? "Share fewer connections through a pool before raising max_connections." : ""};
}

std::optional<Finding> unsafe_commits(const Run& run) {
  if (run.server.durable) return std::nullopt;
  return Finding{.subject = {About::setting, "innodb_flush_log_at_trx_commit"},
                 .summary =
                     "Commits do not wait for the disk, so a power cut can lose the last second of "
                     "them, and a task could run twice.",
                 .snippets = {option_line(run, "innodb_flush_log_at_trx_commit", "1")}};
}

// It weakens durability, so it is always a note.
std::optional<Finding> waits_for_commits(const Run& run) {
  constexpr double kMuch = 0.25;
  const double share = wait_share(run.activity, WaitKind::log_flush);
  if (!run.server.durable || share < kMuch || busy_samples(run.activity) < 20) return std::nullopt;
  return Finding{
      .actor = Actor::authors,
      .subject = {About::setting, "innodb_flush_log_at_trx_commit"},
      .summary = fmt::format("Sessions spend {} of their time waiting for commits to reach the "
                             "disk; fewer, larger transactions would wait less.",
                             format_share(share)),
      .caveats = {"innodb_flush_log_at_trx_commit = 2 ends the wait, but for every session, and a "
                  "power cut then loses the last second of commits."}};
}

// Such a table has no transactions, and each write locks all of it.
std::optional<Finding> other_storage(const Run& run) {
  Finding finding{.subject = {About::server, "storage engine"}};
  for (const Table& table : run.catalog.tables) {
    const std::string engine = table.options.empty() ? "" : table.options.front().second;
    if (engine != "MyISAM" && engine != "Aria") continue;
    finding.evidence.push_back(fmt::format("{} uses {}.", table.name.label(), engine));
  }
  if (finding.evidence.empty()) return std::nullopt;
  finding.summary =
      "Some tables are not in InnoDB, so each write locks all of one and cannot be rolled back.";
  finding.snippets = {{"For each, in a maintenance window", "ALTER TABLE ... ENGINE = InnoDB;"}};
  return finding;
}

}  // namespace

Snippet set_persist(std::string_view name, std::string_view value) {
  const bool needs_restart = name == "innodb_log_file_size";
  return {needs_restart ? "As an admin; it takes effect at the next restart, and overrides my.cnf"
                        : "As an admin; it needs no restart, and overrides my.cnf from then on",
          fmt::format("SET {} {} = {};", needs_restart ? "PERSIST_ONLY" : "PERSIST", name, value)};
}

Advice server_settings(const Run& run) {
  Advice advice;
  std::vector<Check> checks{small_buffer_pool, waits_for_commits, other_storage};
  if (run.server.is_private) {
    advice.not_checked.push_back({.reason = "The private server's settings are not yours: use "
                                            "--target to have your server's judged."});
  } else {
    checks.insert(checks.end(), {few_connections, small_redo_log, unsafe_commits});
  }
  for (const Check check : checks) {
    if (auto finding = check(run)) advice.proposals.push_back({.finding = std::move(*finding)});
  }
  return advice;
}

}  // namespace headroom::advisors::mariadb
