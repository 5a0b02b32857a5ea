#include <array>

#include <fmt/core.h>

#include "advisors/sqlserver/forms.h"
#include "base/units.h"
#include "sql/tsql.h"

namespace headroom::advisors::sqlserver {
namespace {

struct DatabaseOption {
  const char* setting;
  const char* harmful;
  const char* option;
  const char* fix;
  Severity severity;
  const char* summary;
};

constexpr std::array kOptions{
    DatabaseOption{"auto_shrink", "ON", "AUTO_SHRINK", "OFF", Severity::warning,
                   "AUTO_SHRINK is on, so the files shrink after each purge and must grow again, "
                   "which scatters the indexes' pages."},
    DatabaseOption{
        "auto_close", "ON", "AUTO_CLOSE", "OFF", Severity::warning,
        "AUTO_CLOSE is on, so the database closes with its last connection, and the next "
        "one waits for it to open with a cold cache."},
    DatabaseOption{"auto_update_stats", "OFF", "AUTO_UPDATE_STATISTICS", "ON", Severity::warning,
                   "AUTO_UPDATE_STATISTICS is off, so plans go on fitting a queue that has long "
                   "changed."},
    DatabaseOption{"query_store_state", "OFF", "QUERY_STORE =", "ON", Severity::note,
                   "Query Store is off, so nothing records the statements that time out."}};

Finding finding_for(const DatabaseOption& option, const std::string& database) {
  const auto set = [&](const char* value) {
    return fmt::format("ALTER DATABASE {} SET {} {};", tsql::identifier(database), option.option,
                       value);
  };
  return {.severity = option.severity,
          .subject = {About::setting, option.setting},
          .summary = option.summary,
          .action = fmt::format("Turn it {}.", option.fix == std::string("ON") ? "on" : "off"),
          .apply = set(option.fix),
          .undo = set(option.harmful)};
}

std::optional<Finding> cache_misses(const Run& run) {
  constexpr double kMuchWaiting = 0.3;
  double data = 0;
  for (const StoreFile& file : run.server.files) {
    if (file.kind == StoreFile::Kind::data) data += file.used_bytes.value_or(file.bytes);
  }
  const double share = share_of_waits(run, WaitKind::data_io);
  const double cache = run.server.cache_bytes;
  if (cache <= 0 || data <= cache || share < kMuchWaiting) return std::nullopt;
  const bool is_capped = tsql::is_express(run.server.edition);
  return Finding{
      .severity = Severity::warning,
      .subject = {About::server, "memory"},
      .summary = fmt::format("The store's {} do not fit in the {} that the server may cache.",
                             format_bytes(data), format_bytes(cache)),
      .action = is_capped ? "Keep less history, or leave the Express edition, which caps the cache."
                : tsql::is_azure(run.server.edition)
                    ? "Keep less history, or move to a higher service tier."
                    : "Keep less history, or give the server more memory.",
      .evidence = {fmt::format("Reading data files is {} of the instance's waits {}.",
                               format_share(share), span_of(run))},
      .caveats = {"A missing or thin index makes it read more than it needs: fix those first."}};
}

std::optional<Finding> unlimited_memory(const Run& run) {
  if (setting_of(run, "max_server_memory_mb") != "2147483647" ||
      tsql::is_express(run.server.edition) || tsql::is_azure(run.server.edition)) {
    return std::nullopt;
  }
  return Finding{.subject = {About::setting, "max server memory"},
                 .summary =
                     "SQL Server may take all of the machine's memory. Where it shares the "
                     "head node with the scheduler, set max server memory."};
}

}  // namespace

Advice server_settings(const Run& run) {
  Advice advice;
  // A database of ours has the options that we gave it.
  for (const DatabaseOption& option : kOptions) {
    if (!run.live || setting_of(run, option.setting) != option.harmful) continue;
    advice.proposals.push_back({.finding = finding_for(option, record_of(run).database)});
  }
  std::vector<Finding> short_of = shortages(run);
  if (auto finding = cache_misses(run)) short_of.push_back(std::move(*finding));
  // They hold up every statement.
  for (const Finding& finding : short_of)
    advice.proposals.push_back({.finding = finding, .load_share = 1});
  if (slow_files(run)) short_of.push_back({.subject = {About::server, "disks"}});
  for (const auto& finding : {size_answer(run, short_of), unlimited_memory(run)}) {
    if (finding) advice.proposals.push_back({.finding = *finding});
  }
  if (!run.catalog.tables.empty()) advice.proposals.push_back({.finding = maintenance_plan(run)});
  return advice;
}

}  // namespace headroom::advisors::sqlserver
