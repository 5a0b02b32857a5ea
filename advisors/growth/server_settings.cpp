#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "advisors/failed_tries.h"
#include "advisors/logs/forms.h"
#include "advisors/mariadb/forms.h"
#include "advisors/pages/upkeep.h"
#include "advisors/rules.h"
#include "advisors/sqlite/forms.h"
#include "advisors/sqlserver/forms.h"
#include "advisors/wording.h"
#include "base/error.h"
#include "base/units.h"
#include "model/limits.h"
#include "model/server/server_facts.h"

namespace headroom::advisors {
namespace {

using Check = std::optional<Finding> (*)(const Run&);

Snippet conf_line(std::string_view name, double bytes) {
  return {"postgresql.conf",
          fmt::format("{} = {:.0f}MB", name, round_up(std::ceil(bytes / 0x1p20)))};
}

std::optional<Finding> small_cache(const Run& run) {
  constexpr double kManyMisses = 0.1;
  double store_bytes = 0;
  for (const Table& table : run.catalog.tables) store_bytes += table.after.bytes;
  for (const Index& index : run.catalog.indexes) store_bytes += index.after.bytes;
  const Work work = run.total_work();
  const double misses = ratio(work.buffers_read, work.buffers);
  // A fresh copy starts cold, so reading each page once proves nothing.
  // A live one is warm, and only has to miss often enough to tell.
  constexpr double kLeastBuffersRead = 5000;
  const bool rereads =
      run.live ? work.buffers_read >= kLeastBuffersRead : work.buffers_read * 8192 > store_bytes;
  if (misses < kManyMisses || !rereads || store_bytes <= run.server.cache_bytes)
    return std::nullopt;
  const double waiting = wait_share(run.activity, WaitKind::data_io);
  // On a server that is nearly idle, a large share of the time is still next to none.
  const bool is_felt = !run.live || 2 * busy_samples(run.activity) >= run.activity.looks;
  return Finding{
      .severity = severity_at(is_felt ? waiting : 0),
      .subject = {About::setting, "shared_buffers"},
      .summary = fmt::format(
          "The cache of {} misses {} of the pages that this {} store is asked for.",
          format_bytes(run.server.cache_bytes), format_share(misses), format_bytes(store_bytes)),
      .action =
          "Fix the statements that read most; then raise shared_buffers, up to a quarter of "
          "the machine's memory.",
      .evidence = {fmt::format("Sessions spent {} of their time waiting for data files.",
                               format_share(waiting))},
      .caveats = {"It takes a restart. The line below holds the whole store."},
      .snippets = {conf_line("shared_buffers", store_bytes)}};
}

std::optional<Finding> autovacuum_off(const Run& run) {
  if (setting_of(run, "autovacuum") != "off") return std::nullopt;
  const bool churns = std::ranges::any_of(
      run.catalog.tables, [](const Table& table) { return rows_churned(table) > 0; });
  const bool is_overdue =
      run.live && std::ranges::any_of(run.catalog.tables, [](const Table& table) {
        return table.after.dead_rows > std::max(10'000.0, vacuum_trigger(table));
      });
  return Finding{.severity = is_overdue || (churns && work_drift(run) >= limits::kLeastGain)
                                 ? Severity::warning
                                 : Severity::note,
                 .subject = {About::setting, "autovacuum"},
                 .summary =
                     "Autovacuum is off for the whole server, so dead rows and stale "
                     "statistics stay until someone clears them.",
                 .action = "Turn autovacuum on.",
                 .snippets = {{"postgresql.conf", "autovacuum = on"}}};
}

std::optional<Finding> unsafe_writes(const Run& run) {
  for (const std::string name : {"fsync", "full_page_writes"}) {
    if (setting_of(run, name) != "off") continue;
    return Finding{.subject = {About::setting, name},
                   .summary = fmt::format("With {} off, a power cut can corrupt the store, and "
                                          "these times are better than a safe server's.",
                                          name),
                   .snippets = {{"postgresql.conf", name + " = on"}}};
  }
  return std::nullopt;
}

std::optional<Finding> few_connections(const Run& run) {
  const bool refused = std::ranges::any_of(run.operations, [](const Operation& operation) {
    return operation.failed > 0 &&
           (operation.first_error.find("too many clients") != std::string::npos ||
            operation.first_error.find("connection slots") != std::string::npos);
  });
  const int most = run.server.max_connections;
  if (!refused && (most == 0 || run.client.connections * 5 <= most * 4)) return std::nullopt;
  return Finding{
      .severity = refused ? Severity::critical : Severity::note,
      .subject = {About::setting, "max_connections"},
      .summary = refused ? fmt::format("The server refused connections at its limit of {}.", most)
                         : fmt::format("The load takes {} of the server's {} connections, which "
                                       "leaves few for maintenance or a failover.",
                                       run.client.connections, most),
      .action = "Share fewer connections through a pool before raising max_connections."};
}

std::optional<Finding> early_checkpoints(const Run& run) {
  double limit_bytes = 0;
  double interval_seconds = 0;
  try {
    limit_bytes = parse_bytes(setting_of(run, "max_wal_size"), "max_wal_size");
    interval_seconds =
        to_seconds(parse_duration(setting_of(run, "checkpoint_timeout"), "checkpoint_timeout"));
  } catch (const InputError&) {
    return std::nullopt;  // the server has no such settings
  }
  // The limit must hold the log of one interval while the checkpoint of the last is being written.
  const double per_second = ratio(run.total_work().wal_bytes, run.load.seconds);
  const double needed = 2 * per_second * interval_seconds;
  if (needed <= limit_bytes) return std::nullopt;
  return Finding{
      .subject = {About::setting, "max_wal_size"},
      .summary = fmt::format("If this load's {} of log a second were kept up, it would "
                             "force checkpoints early, and each brings full-page writes.",
                             format_bytes(per_second)),
      .caveats = {"A larger log takes disk, and lengthens recovery after a crash."},
      .snippets = {conf_line("max_wal_size", needed)}};
}

std::optional<Finding> spills(const Run& run) {
  const auto spilt = [](const Statement& statement) {
    return ratio(statement.work.temp_bytes, statement.calls);
  };
  const auto worst = std::ranges::max_element(run.statements, {}, spilt);
  if (worst == run.statements.end() || spilt(*worst) <= 0) return std::nullopt;
  constexpr double kInMemory = 3;  // rows take more room there than in a file
  return Finding{
      .subject = {About::setting, "work_mem"},
      .summary = fmt::format("{} spills {} a call to temporary files.", cited(worst->sql),
                             format_bytes(spilt(*worst))),
      .caveats = {"An index that gives the order is the better fix. Every sort of every session "
                  "may take work_mem, so raise it for this statement only."},
      .snippets = {{"In the statement's transaction",
                    fmt::format("SET LOCAL work_mem = '{:.0f}MB';",
                                round_up(kInMemory * spilt(*worst) / 0x1p20))}}};
}

// It weakens durability, so it is always a note.
std::optional<Finding> waits_for_commits(const Run& run) {
  constexpr double kMuch = 0.25;
  const double share = wait_share(run.activity, WaitKind::log_flush);
  if (!run.server.durable || share < kMuch) return std::nullopt;
  return Finding{
      .actor = Actor::authors,
      .subject = {About::setting, "synchronous_commit"},
      .summary = fmt::format("Sessions spend {} of their time waiting for commits to reach the "
                             "disk; writes that may be lost, such as heartbeats, need not wait.",
                             format_share(share)),
      .caveats = {"A crash then loses the last moments of those writes. Never do this for a claim "
                  "or a result: a task could run twice."},
      .snippets = {{"In those transactions only", "SET LOCAL synchronous_commit = off;"}}};
}

Advice server_settings(const Run& run) {
  Advice advice;
  std::vector<Check> checks{spills, waits_for_commits};
  if (run.server.is_private) {
    advice.not_checked.push_back({.reason = "The private server's settings are not yours: use "
                                            "--target to have your server's judged."});
  } else {
    checks.insert(checks.begin(),
                  {few_connections, small_cache, autovacuum_off, unsafe_writes, early_checkpoints});
  }
  for (const Check check : checks) {
    if (auto finding = check(run)) advice.proposals.push_back({.finding = std::move(*finding)});
  }
  return advice;
}

}  // namespace

const Rule kServerSettings{.id = "server-settings",
                           .needs = {Evidence::statements},
                           .in_run = server_settings,
                           .in_log = logs::server_settings,
                           .log_order = 11,
                           .on_engines = {{Dialect::mariadb, mariadb::server_settings},
                                          {Dialect::mysql, mariadb::server_settings},
                                          {Dialect::sqlite, sqlite::server_settings},
                                          {Dialect::sqlserver,
                                           sqlserver::server_settings,
                                           {Evidence::settings, Evidence::waits},
                                           "No harmful option is on, and the cache keeps up."}},
                           .ruled_out = "The cache, the log and the memory for sorts keep up."};

}  // namespace headroom::advisors
