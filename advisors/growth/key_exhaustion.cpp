#include <algorithm>

#include <fmt/core.h>

#include "advisors/logs/forms.h"
#include "advisors/rules.h"
#include "advisors/wording.h"
#include "base/text.h"
#include "base/units.h"
#include "sql/idiom.h"

namespace headroom::advisors {
namespace {

// Severity goes by the share used, not by the time left: a test's rate is seldom the site's.
constexpr double kNearlyOut = 0.9;
constexpr double kHalfGone = 0.5;
// The run's rate is seldom the site's, so by itself it gives only a note.
constexpr double kYearMs = 365 * 864e5;

std::optional<double> largest_of_type(const Column& column) {
  if (column.type == "smallint") return 32'767;
  if (column.type == "smallint unsigned") return 65'535;
  if (column.type == "mediumint") return 8'388'607;
  if (column.type == "mediumint unsigned") return 16'777'215;
  if (column.type == "integer" || column.type == "int") return 2'147'483'647;
  if (column.type == "int unsigned") return 4'294'967'295;
  return std::nullopt;
}

// The narrow columns that must hold the key: its own, and those of foreign keys to it.
std::vector<KeyHolder> narrow_holders(const Catalog& catalog, const Table& table,
                                      const Column& key) {
  std::vector<KeyHolder> holders{{&table, &key}};
  for (const ForeignKey& foreign : catalog.foreign_keys) {
    const Table* child = catalog.find_table(foreign.table);
    const auto place = static_cast<std::size_t>(
        std::ranges::find(foreign.parent_columns, key.name) - foreign.parent_columns.begin());
    if (foreign.parent != table.name || !child || place >= foreign.columns.size()) continue;
    holders.push_back({child, find_column(*child, foreign.columns[place])});
  }
  std::erase_if(holders, [](const KeyHolder& holder) {
    return !holder.column || !largest_of_type(*holder.column);
  });
  return holders;
}

std::optional<Finding> judge(const Run& run, const Table& table, const Column& key) {
  const std::vector<KeyHolder> holders = narrow_holders(run.catalog, table, key);
  double largest = *key.largest_key;
  std::vector<std::string> names;
  for (const KeyHolder& holder : holders) {
    largest = std::min(largest, *largest_of_type(*holder.column));
    names.push_back(holder.table->name.label() + "." + holder.column->name);
  }
  const double used = std::min(1.0, ratio(*key.last_key, largest));
  const double left = std::max(0.0, largest - *key.last_key);
  const bool is_in_use = key.keys_used > 0 && run.load.seconds > 0;
  const double left_ms = is_in_use ? left / key.keys_used * run.load.seconds * 1e3 : kYearMs;
  if (used < kHalfGone && left_ms >= kYearMs) return std::nullopt;

  const std::string name = table.name.label() + "." + key.name;
  Finding finding{
      .subject = {About::column, name},
      .summary = fmt::format("{} has used {} of its keys, and inserts fail when the other {} are "
                             "gone.",
                             name, format_share(used), format_number(left)),
      .caveats = {"Changing a column's type rewrites its table and blocks it meanwhile; on a large "
                  "one, fill a new column in batches and swap it in.",
                  "Clients must read the key as 64 bits. A sequence that is meant to cycle needs "
                  "none of this."},
      .snippets = {idiom_of(run.server.dialect).widen_key(table, key, holders)}};
  if (used >= kNearlyOut) {
    finding.severity = Severity::critical;
  } else if (used >= kHalfGone && is_in_use) {
    finding.severity = Severity::warning;
  }
  if (finding.severity != Severity::note) {
    finding.action = names.empty() ? "Raise its sequence's limit."
                                   : fmt::format("Widen {} to bigint.", joined(names));
  }
  if (is_in_use) {
    finding.evidence = {fmt::format("At this run's {} keys a second, they would last {}.",
                                    format_number(key.keys_used / run.load.seconds),
                                    format_ms(left_ms))};
  }
  return finding;
}

Advice key_exhaustion(const Run& run) {
  Advice advice;
  for (const Table& table : run.catalog.tables) {
    for (const Column& column : table.columns) {
      if (!column.last_key || column.largest_key.value_or(0) <= 0) continue;
      if (auto finding = judge(run, table, column)) {
        advice.proposals.push_back({.finding = std::move(*finding)});
      }
    }
  }
  return advice;
}

}  // namespace

const Rule kKeyExhaustion{.id = "key-exhaustion",
                          .needs = {Evidence::catalog, Evidence::sequences},
                          .in_run = key_exhaustion,
                          .in_log = logs::key_exhaustion,
                          .log_order = 2,
                          .ruled_out = "No key from a sequence is near its limit."};

}  // namespace headroom::advisors
