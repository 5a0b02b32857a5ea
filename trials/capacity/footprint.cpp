#include "trials/capacity/footprint.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "model/server/server_facts.h"
#include "model/server/sqlite_facts.h"
#include "model/traits.h"

namespace headroom::trials {
namespace {

constexpr double kFewestUnits = 20;
constexpr double kSmallStoreBytes = 100e6;  // any run reaches much of one

double rows_gained(const Table& table) {
  const TableActivity& done = table.activity;
  return done.inserts + done.deletes > 0 ? done.inserts - done.deletes
                                         : table.after.rows - table.before.rows;
}

// A short run's files grow by every version of a row. In the long run only those since the last
// vacuum stay dead, and a vacuum comes once a share of the table is dead, or new.
double table_bytes_gained(const Table& table, double rows) {
  const TableSize& before = table.before;
  const TableSize& after = table.after;
  const double measured = std::max(0.0, after.bytes - before.bytes);
  if (!table.autovacuum.enabled && table.activity.updates + table.activity.deletes > 0) {
    return measured;
  }
  if (rows <= 0) return 0;
  // Files that grow in large steps may not have grown at all.
  if (!after.free_share) return measured > 0 ? measured : rows * ratio(after.bytes, after.rows);

  const auto used = [](const TableSize& size) {
    return size.bytes * (1 - size.free_share.value_or(0));
  };
  const double versions = rows + after.dead_rows - before.dead_rows;
  const double row_bytes = versions >= rows / 2 && used(after) > used(before)
                               ? (used(after) - used(before)) / versions
                               : ratio(used(after), after.rows + after.dead_rows);
  const double dead_for_each_row = std::clamp(versions / rows - 1, 0.0, 1.0);
  const double dead_share = table.autovacuum.vacuum_scale_factor * dead_for_each_row;
  return rows * row_bytes * std::max(1 + dead_share, 100.0 / table.fill_factor);
}

double index_bytes_gained(const Index& index, const Table& table, double rows) {
  if (rows <= 0) return 0;
  // A partial index grows by entries that soon die, so its size at rest is the better guide.
  const double measured = index.after.bytes - index.before.bytes;
  const double at_rest = rows * ratio(index.before.bytes, table.before.rows);
  // The new rows fitted in the room that it had, so its size is shared among them too.
  if (measured <= 0) return rows * ratio(index.before.bytes, table.before.rows + rows);
  return index.predicate.empty() || at_rest == 0 ? measured : std::min(measured, at_rest);
}

// A clustered index is the table itself.
std::vector<const Index*> separate_indexes(const Catalog& catalog, const Table& table) {
  std::vector<const Index*> indexes = catalog.indexes_on(table.name);
  std::erase_if(indexes, [](const Index* index) { return index->clustered; });
  return indexes;
}

double index_bytes_of(const Catalog& catalog, const Table& table) {
  double bytes = 0;
  for (const Index* index : separate_indexes(catalog, table)) bytes += index->after.bytes;
  return bytes;
}

bool is_read_whole(const Table& table) {
  return table.activity.whole_scans > 0 && table.activity.rows_scanned >= table.before.rows / 2;
}

// A fresh copy has nothing in the cache, so each page that the load uses is read. An engine that
// counts no reads is taken to use the indexes that it searched.
double bytes_read_in(const Run& run) {
  constexpr double kPageBytes = 8192;
  double searched = 0;
  double all = 0;
  for (const Index& index : run.catalog.indexes) {
    searched += index.scans > 0 ? index.before.bytes : 0;
    all += index.before.bytes;
  }
  for (const Table& table : run.catalog.tables) all += table.before.bytes;
  const double read = run.total_work().buffers_read * kPageBytes;
  return std::min(all, read > 0 ? read : searched);
}

void add_key(const Table& table, const Column& column, double used, Footprint& footprint) {
  if (!column.last_key || !column.largest_key || used <= 0) return;
  footprint.keys.push_back({fmt::format("{}.{}", table.name.label(), column.name),
                            *column.largest_key - *column.last_key, used / footprint.units});
}

// Takes what the table gained in all.
void add_table(Footprint::Table gained, Footprint& footprint) {
  if (gained.rows == 0 && gained.table_bytes == 0 && gained.index_bytes == 0) return;
  for (double* figure : {&gained.rows, &gained.table_bytes, &gained.index_bytes}) {
    *figure /= footprint.units;
  }
  footprint.tables.push_back(std::move(gained));
}

double used_file_bytes(const Run& run) {
  return counter_of(run, sqlite::kFileBytes) - counter_of(run, sqlite::kFreeBytes);
}

// On SQLite a size takes reading the pages, which `inspect` does only up to its cap.
bool lacks_sizes(const Run& run) {
  const auto is_unread = [](const Index& index) {
    return !index.clustered && index.after.bytes == 0;
  };
  return !traits_of(run.server.dialect).shows_sizes &&
         (std::ranges::any_of(run.catalog.indexes, is_unread) ||
          std::ranges::any_of(run.catalog.tables,
                              [](const Table& table) { return table.after.bytes == 0; }));
}

Footprint sorted(Footprint footprint) {
  std::ranges::stable_sort(footprint.tables, std::greater(), [](const Footprint::Table& table) {
    return table.table_bytes + table.index_bytes;
  });
  return footprint;
}

}  // namespace

std::optional<Footprint> footprint_of(const Run& run) {
  const Load& load = run.load;
  Footprint footprint{.unit = load.tasks_finished ? "task" : "pass",
                      .units = load.tasks_finished ? static_cast<double>(*load.tasks_finished)
                                                   : std::round(load.per_second * load.seconds)};
  if (footprint.units < kFewestUnits || run.catalog.tables.empty()) return std::nullopt;
  const Operation* submit = load.tasks_finished ? run.find_operation("submit") : nullptr;
  const double jobs = submit ? static_cast<double>(submit->ok) : 0;
  if (jobs > 0) footprint.tasks_per_job = footprint.units / jobs;
  if (const double log = run.total_work().wal_bytes; log > 0) {
    footprint.log_bytes = log / footprint.units;
  }

  double all_bytes = 0;
  for (const Table& table : run.catalog.tables) {
    const double rows = std::max(0.0, rows_gained(table));
    Footprint::Table gained{
        .name = table.name.label(),
        .rows = rows,
        .table_bytes = table_bytes_gained(table, rows),
        .follows_jobs = footprint.tasks_per_job >= 1.5 && std::abs(rows - jobs) <= 0.05 * jobs};
    for (const Index* index : separate_indexes(run.catalog, table)) {
      gained.index_bytes += index_bytes_gained(*index, table, rows);
      footprint.store_index_bytes += index->before.bytes;
    }
    footprint.store_bytes += table.before.bytes;
    const double bytes = table.before.bytes + index_bytes_of(run.catalog, table);
    all_bytes += bytes;
    footprint.history_share += rows > 0 ? bytes : 0;
    footprint.scanned_share += is_read_whole(table) ? table.before.bytes : 0;
    add_table(std::move(gained), footprint);
    for (const Column& column : table.columns) add_key(table, column, column.keys_used, footprint);
  }
  footprint.store_bytes += footprint.store_index_bytes;
  footprint.bytes_in_use = std::max(0.0, bytes_read_in(run) - footprint.scanned_share);
  footprint.history_share = ratio(footprint.history_share, all_bytes);
  footprint.scanned_share = ratio(footprint.scanned_share, footprint.store_bytes);
  // A short run that reaches so much of the store reaches all of it in the end.
  if (constexpr double kMuch = 0.3; footprint.bytes_in_use > kMuch * footprint.store_bytes &&
                                    footprint.store_bytes > kSmallStoreBytes) {
    footprint.bytes_in_use = 0;
    footprint.scanned_share = 1;
  }
  return sorted(std::move(footprint));
}

double inspected_at(const Report& report) {
  if (report.command != "inspect") {
    throw InputError(
        fmt::format("it is a report of `{}`, and not of `inspect`", shortened(report.command, 40)));
  }
  if (!report.run || report.run->catalog.tables.empty()) throw InputError("it holds no tables");
  const std::optional<double> started = parse_date(report.started_at);
  if (!started) throw InputError("started_at is not a time such as 2025-03-01T12:00:00Z");
  return *started + report.seconds;
}

Footprint footprint_between(const Report& earlier, const Report& later) {
  const double seconds = inspected_at(later) - inspected_at(earlier);
  if (seconds < 1) throw InputError("the two reports were made at the same time");
  const Catalog& then = earlier.run->catalog;
  const Catalog& now = later.run->catalog;
  const auto is_in_both = [&](const Table& table) {
    return then.find_table(table.name) != nullptr;
  };
  if (earlier.run->server.dialect != later.run->server.dialect ||
      std::ranges::none_of(now.tables, is_in_both)) {
    throw InputError("the two reports have no table in common, so they are not of one store");
  }

  Footprint footprint{.unit = "day", .units = seconds / kSecondsPerDay};
  if (lacks_sizes(*earlier.run) || lacks_sizes(*later.run)) {
    footprint.store_bytes = used_file_bytes(*later.run);
    add_table({"the whole file", 0, footprint.store_bytes - used_file_bytes(*earlier.run), 0},
              footprint);
    return footprint;
  }
  const Table absent;
  for (const Table& table : now.tables) {
    const Table& old = is_in_both(table) ? *then.find_table(table.name) : absent;
    const double index_bytes = index_bytes_of(now, table);
    add_table({table.name.label(), table.after.rows - old.after.rows,
               table.after.bytes - old.after.bytes, index_bytes - index_bytes_of(then, old)},
              footprint);
    footprint.store_bytes += table.after.bytes + index_bytes;
    footprint.store_index_bytes += index_bytes;
    for (const Column& column : table.columns) {
      const Column* was = find_column(old, column.name);
      if (was && column.last_key) {
        add_key(table, column, *column.last_key - was->last_key.value_or(0), footprint);
      }
    }
  }
  // A store that is purged by dropping tables gives their space back.
  for (const Table& old : then.tables) {
    if (now.find_table(old.name)) continue;
    add_table({old.name.label(), -old.after.rows, -old.after.bytes, -index_bytes_of(then, old)},
              footprint);
  }
  return sorted(std::move(footprint));
}

}  // namespace headroom::trials
