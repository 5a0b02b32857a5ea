#include <algorithm>

#include <fmt/core.h>

#include "advisors/rules.h"
#include "advisors/sqlserver/forms.h"
#include "base/units.h"
#include "sql/tsql.h"

// The limits at which the store can grow no further, and every insert fails.
namespace headroom::advisors::sqlserver {
namespace {

constexpr double kNear = 0.8;
constexpr double kAt = 0.95;

Severity severity_of(double share) { return share >= kAt ? Severity::critical : Severity::warning; }

double bytes_of(const Run& run, StoreFile::Kind kind, bool used) {
  double bytes = 0;
  for (const StoreFile& file : run.server.files) {
    if (file.kind == kind) bytes += used ? file.used_bytes.value_or(file.bytes) : file.bytes;
  }
  return bytes;
}

Grid largest_tables(const Catalog& catalog) {
  constexpr std::size_t kMost = 5;
  std::vector<std::pair<double, const Table*>> sizes;
  for (const Table& table : catalog.tables) {
    double bytes = table.after.bytes;
    for (const Index* index : catalog.indexes_on(table.name)) {
      bytes += index->clustered ? 0 : index->after.bytes;
    }
    sizes.emplace_back(bytes, &table);
  }
  std::ranges::stable_sort(sizes, std::greater(), [](const auto& size) { return size.first; });
  sizes.resize(std::min(sizes.size(), kMost));
  Grid grid{.title = "The largest tables", .columns = {"Table", "Rows", "With indexes"}};
  for (const auto& [bytes, table] : sizes) {
    grid.rows.push_back(
        {table->name.label(), format_number(table->after.rows), format_bytes(bytes)});
  }
  return grid;
}

Finding near_the_cap(const std::string& database, double bytes, double cap) {
  return {.severity = severity_of(bytes / cap),
          .subject = {About::server, "size cap of " + database},
          .summary = fmt::format("{} has reached {} of the {:.0f} GB that the Express edition "
                                 "allows a database, past which every insert fails.",
                                 database, format_share(bytes / cap), cap / 0x1p30),
          .action = "Shorten the retention and pack thin indexes, or move to the Standard edition.",
          .caveats = {"The cap is on the data files together, without the log. Room that a purge "
                      "frees inside them is reused, so do not shrink them."}};
}

void add_caps(const Run& run, std::vector<Finding>& findings) {
  const std::optional<double> cap = run.server.size_cap_bytes;
  if (!cap) return;
  if (const double used = bytes_of(run, StoreFile::Kind::data, true); used >= kNear * *cap) {
    findings.push_back(near_the_cap(record_of(run).database, used, *cap));
    findings.back().grids = {largest_tables(run.catalog)};
  }
  for (const auto& [database, bytes] : record_of(run).neighbours) {
    if (bytes < kNear * *cap) continue;
    Finding& finding = findings.emplace_back(near_the_cap(database, bytes, *cap));
    finding.severity = Severity::warning;
    finding.caveats.emplace_back(
        "That is the size of its files. Inspect that database to see how "
        "much of them is in use.");
  }
}

// Files of one kind stand in for each other, but may share a volume's free space.
std::optional<Finding> out_of_room(const Run& run, StoreFile::Kind kind) {
  std::map<std::string, double> growth;  // by volume
  for (const StoreFile& file : run.server.files) {
    if (file.kind != kind) continue;
    if (!file.used_bytes || (!file.volume_free_bytes && !file.most_bytes)) return std::nullopt;
    constexpr double kEndless = 1e30;
    growth[file.volume] = std::min(
        file.volume_free_bytes.value_or(kEndless),
        growth[file.volume] + std::max(0.0, file.most_bytes.value_or(kEndless) - file.bytes));
  }
  double most = bytes_of(run, kind, false);
  for (const auto& [volume, bytes] : growth) most += bytes;
  const double share = ratio(bytes_of(run, kind, true), most);
  if (share < kNear) return std::nullopt;
  const std::string_view what = kind == StoreFile::Kind::log ? "log" : "data";
  return Finding{.severity = severity_of(share),
                 .subject = {About::server, fmt::format("room for the {}", what)},
                 .summary = fmt::format("The store's {} fills {} of the {} that its files' limits "
                                        "and their volumes leave it.",
                                        what, format_share(share), format_bytes(most)),
                 .action = tsql::is_azure(run.server.edition)
                               ? "Keep less history, or raise the database's maximum size."
                               : "Let the files grow further, or free space on their volumes."};
}

std::optional<Finding> log_not_backed_up(const Run& run) {
  constexpr double kLeastBytes = 1e9;
  if (tsql::is_azure(run.server.edition)) return std::nullopt;  // which takes the backups itself
  const double log = bytes_of(run, StoreFile::Kind::log, true);
  const double data = bytes_of(run, StoreFile::Kind::data, true);
  if (setting_of(run, "log_reuse_wait") != "LOG_BACKUP" || log < std::max(kLeastBytes, data)) {
    return std::nullopt;
  }
  return Finding{
      .severity = Severity::warning,
      .subject = {About::server, "log backups"},
      .summary = fmt::format("The log holds {} for {} of data, and grows until it is backed up.",
                             format_bytes(log), format_bytes(data)),
      .action = "Back up the log regularly.",
      .evidence = {fmt::format("The recovery model is {}.", setting_of(run, "recovery_model"))},
      .caveats = {"The simple recovery model needs no log backups, but rules out Always On and a "
                  "restore to a point in time."}};
}

}  // namespace

Advice history_growth(const Run& run) {
  std::vector<Finding> findings;
  add_caps(run, findings);
  for (const auto& finding : {out_of_room(run, StoreFile::Kind::data),
                              out_of_room(run, StoreFile::Kind::log), log_not_backed_up(run)}) {
    if (finding) findings.push_back(*finding);
  }
  Advice advice = kHistoryGrowth.in_run(run);
  for (Finding& finding : findings) advice.proposals.push_back({.finding = std::move(finding)});
  return advice;
}

}  // namespace headroom::advisors::sqlserver
