#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/traits.h"
#include "reports/sections.h"
#include "reports/wording.h"
#include "sql/abridge.h"

namespace headroom::reports {
namespace {

constexpr std::size_t kMostStatements = 25;
constexpr std::size_t kMostServerRows = 60;
constexpr std::size_t kMostBars = 12;

// The first `most` items by falling `weight`. Says so in `blocks` where that is not all of them.
template <class T>
std::vector<const T*> heaviest(const std::vector<T>& items, std::size_t most,
                               double (*weight)(const T&), Blocks& blocks, std::string_view what) {
  std::vector<const T*> chosen;
  chosen.reserve(items.size());
  for (const T& item : items) chosen.push_back(&item);
  std::stable_sort(chosen.begin(), chosen.end(),
                   [&](const T* left, const T* right) { return weight(*left) > weight(*right); });
  if (chosen.size() > most) {
    blocks.add(Text(fmt::format("Only the {} {} are shown; report.json has all {}.", most, what,
                                count(items.size())),
                    Tone::muted));
    chosen.resize(most);
  }
  return chosen;
}

double time_of(const Statement& statement) { return statement.total_ms(); }
double size_of(const Index& index) { return index.after.bytes; }
double size_of(const Table& table) { return table.after.bytes; }

std::string for_each_call(const Statement& statement, double total, Formatter format) {
  return statement.calls == 0 ? kNotMeasured : format(ratio(total, statement.calls));
}

void add_plans(const Statement& statement, std::span<const Finding> findings, Card& card) {
  if (statement.plan) card.blocks.add(Code{"Plan", plan_text(*statement.plan), "plan"});
  for (const Finding& finding : findings) {
    const std::optional<Trial>& trial = finding.trial;
    if (!finding.in_apply_sql || !trial || !trial->plan_after ||
        trial->statement != statement.sql) {
      continue;
    }
    card.badges.emplace_back(change(trial->before, trial->after) + " with apply.sql", Tone::good);
    card.blocks.add(Code{"Plan after this change: " + title_of(finding),
                         plan_text(*trial->plan_after), "plan"});
  }
}

Card card_of(const Statement& statement, const Run& run, bool folded) {
  Card card{.title = label_of(statement), .folded = folded};
  card.badges.emplace_back(
      format_share(run.share_of_work(statement)) + " of " + run.server.work_unit, Tone::muted);
  if (statement.plan) card.badges.emplace_back("plan", Tone::muted);
  if (!statement.errors.empty()) card.badges.emplace_back(words_for(statement.errors), Tone::bad);
  card.blocks.add(Code{"", statement.sql, "sql"});
  const Histogram& ms = statement.latency_ms;
  const std::string latency =
      fmt::format("p50 {}, p95 {}, p99 {}, max {}", percentile(ms, 0.5), percentile(ms, 0.95),
                  percentile(ms, 0.99), percentile(ms, 1));
  const double spilled = statement.work.temp_bytes;
  card.blocks.add(Facts{{"Operations", joined(statement.operations)},
                        {"Latency", ms.empty() ? "" : latency},
                        {"Temporary files", spilled > 0 ? format_bytes(spilled) : ""}});
  return card;
}

void add_indexes(const Catalog& catalog, Blocks& blocks) {
  Bars densities{"Density of the largest indexes, before and after the load", format_share, {}, 1};
  Sheet sheet{"Indexes, before and after the load", {"Index", "Table", "Size", "Density", "Scans"}};
  for (const Index* index :
       heaviest(catalog.indexes, kMostServerRows, size_of, blocks, "largest indexes")) {
    const std::string name = index->name.label() + (index->valid ? "" : " (invalid)");
    const auto& [before, after] = std::pair(index->before.density, index->after.density);
    sheet.rows.push_back(
        {name, index->table.label(), from_to(index->before.bytes, index->after.bytes, format_bytes),
         before || after ? figure(before, format_share) + " → " + figure(after, format_share)
                         : kNotMeasured,
         format_number(index->scans)});
    if (before && after && densities.rows.size() < kMostBars) {
      densities.rows.push_back({name, *before, *after});
    }
  }
  blocks.add(sheet);
  blocks.add(densities);
}

void drop_column(Sheet& sheet, std::string_view heading) {
  const auto at = std::ranges::find(sheet.columns, heading) - sheet.columns.begin();
  sheet.columns.erase(sheet.columns.begin() + at);
  for (auto& row : sheet.rows) row.erase(row.begin() + at);
}

void add_tables(const Catalog& catalog, const Traits& engine, Blocks& blocks) {
  Sheet sheet{
      "Tables, before and after the load",
      {"Table", "Size", "Rows", "Dead rows", "Fill factor", "Updates", "Heap-only", "Whole scans"}};
  for (const Table* table :
       heaviest(catalog.tables, kMostServerRows, size_of, blocks, "largest tables")) {
    const TableActivity& activity = table->activity;
    sheet.rows.push_back(
        {table->name.label(), from_to(table->before.bytes, table->after.bytes, format_bytes),
         format_number(table->after.rows),
         from_to(table->before.dead_rows, table->after.dead_rows, format_number),
         std::to_string(table->fill_factor), format_number(activity.updates),
         activity.updates > 0 ? format_share(activity.heap_only_updates / activity.updates)
                              : kNotMeasured,
         format_number(activity.whole_scans)});
  }
  if (!engine.vacuum) drop_column(sheet, "Dead rows");
  if (!engine.fill_factor) drop_column(sheet, "Fill factor");
  if (!engine.heap_only_updates) drop_column(sheet, "Heap-only");
  blocks.add(sheet);
}

Facts facts_of(const Connection& connection) {
  const auto if_measured = [](const std::optional<double>& ms) { return ms ? format_ms(*ms) : ""; };
  std::string connecting = format_ms(connection.connect_ms);
  if (connection.round_trip_ms > 0) {
    connecting += fmt::format(", as long as {} round trips",
                              format_number(connection.connect_ms / connection.round_trip_ms));
  }
  return {{"Connecting", connecting},
          {"Of that, TCP", if_measured(connection.tcp_ms)},
          {"Of that, authentication", if_measured(connection.authentication_ms)},
          {"First statement", format_ms(connection.first_statement_ms)},
          {"Round trip", format_ms(connection.round_trip_ms)},
          {"Bandwidth",
           connection.bytes_per_second ? format_bytes(*connection.bytes_per_second) + "/s" : ""},
          {"Flush for a commit", if_measured(connection.flush_ms)}};
}

Sheet driver_sheet(const Run& run, const DriverCost& cost) {
  const auto row = [](const char* what, double driver_ms, double library_ms) {
    return std::vector<Text>{what, format_ms(driver_ms), format_ms(library_ms),
                             change(library_ms, driver_ms)};
  };
  std::uint64_t statements = 0;
  double service_ms = 0;
  for (const Operation& operation : run.operations) {
    statements += operation.round_trips;
    service_ms += operation.service_ms.sum();
  }
  Sheet sheet{"What the ODBC driver costs",
              {"Median, taken in turn", run.server.driver, cost.library, "Difference"},
              {row("Connecting", cost.connect_ms, cost.library_connect_ms),
               row("A prepared statement", cost.statement_ms, cost.library_statement_ms)}};
  const double extra_ms =
      static_cast<double>(statements) * (cost.statement_ms - cost.library_statement_ms);
  if (extra_ms > 0 && service_ms > 0) {
    sheet.title += fmt::format(": about {} of the time of this load's operations",
                               format_share(std::min(1.0, extra_ms / service_ms)));
  }
  return sheet;
}

const char* state_of(WaitKind kind) {
  constexpr std::array words{"running",
                             "waiting for a lock",
                             "reading or writing data",
                             "flushing the log",
                             "waiting for a replica",
                             "contending inside the server",
                             "idle in a transaction",
                             "sleeping",
                             "other"};
  return words.at(static_cast<std::size_t>(kind));
}

}  // namespace

Section statements_section(const Run& run) { return statements_with_fixes_section(run, {}); }

Section statements_with_fixes_section(const Run& run, std::span<const Finding> findings) {
  Section section{"Slow statements"};
  Sheet sheet{"By total time. Work, rows and log are for one call.",
              {"Statement", "Calls", "Server time", "p50", "p99", work_heading(run), "Rows",
               log_heading(run), "Failed tries"}};
  for (const Statement* statement :
       heaviest(run.statements, kMostStatements, time_of, section.blocks, "costliest")) {
    const Work& work = statement->work;
    sheet.rows.push_back(
        {label_of(*statement), count(statement->calls), format_ms(work.server_ms),
         percentile(statement->latency_ms, 0.5), percentile(statement->latency_ms, 0.99),
         for_each_call(*statement, work.buffers, format_number),
         for_each_call(*statement, work.rows, format_number),
         counts_log(run) ? for_each_call(*statement, work.wal_bytes, format_bytes) : kNotMeasured,
         trouble(total_of(statement->errors))});
    section.cards.push_back(card_of(*statement, run, /*folded=*/!section.cards.empty()));
    add_plans(*statement, findings, section.cards.back());
  }
  section.blocks.add(sheet);
  return section;
}

Section storage_section(const Run& run) {
  Section section{"Indexes and tables"};
  add_indexes(run.catalog, section.blocks);
  add_tables(run.catalog, traits_of(run.server.dialect), section.blocks);
  return section;
}

Section connection_section(const Run& run) {
  Section section{"Connection cost"};
  if (!run.connection) return section;
  std::uint64_t opened = 0;
  double connecting_ms = 0;
  for (const Operation& operation : run.operations) {
    opened += operation.connections_opened;
    connecting_ms += operation.connecting_ms;
  }
  const Load& load = run.load;
  Facts facts = facts_of(*run.connection);
  facts.push_back(
      {"Opened by operations",
       fmt::format("{}, in {}", format_count(opened, "connection"), format_ms(connecting_ms))});
  if (load.peak_busy_connections > 0) {
    facts.push_back(
        {"Busy connections",
         fmt::format("{} on average, {} at most, of {}", format_number(load.mean_busy_connections),
                     load.peak_busy_connections, run.client.connections)});
  }
  if (!load.pool_wait_ms.empty()) {
    facts.push_back({"Wait for the pool", "p99 " + percentile(load.pool_wait_ms, 0.99)});
  }
  section.blocks.add(facts);
  if (const auto& cost = run.connection->driver_cost) section.blocks.add(driver_sheet(run, *cost));
  return section;
}

Section activity_section(const Run& run) {
  Section section{"What the server waited for"};
  const Activity& activity = run.activity;
  std::uint64_t samples = 0;
  for (const Wait& wait : activity.waits) samples += wait.samples;
  Sheet waits{fmt::format("Busy sessions, sampled {}", format_count(activity.looks, "time")),
              {"State", "Event", "Share", "Sessions on average"}};
  for (const Wait& wait : activity.waits) {
    waits.rows.push_back({state_of(wait.kind), wait.event,
                          format_share(ratio(wait.samples, samples)),
                          format_number(ratio(wait.samples, activity.looks))});
  }
  section.blocks.add(waits);
  Sheet blockings{"Who blocked whom", {"Waiter", "Holder", "Lock", "Samples"}};
  for (const Blocking& blocking : activity.blockings) {
    blockings.rows.push_back({blocking.waiter_sql,
                              (blocking.holder_idle ? "idle after: " : "") + blocking.holder_sql,
                              blocking.lock, count(blocking.samples)});
  }
  section.blocks.add(blockings);
  if (const auto& oldest = activity.oldest_snapshot) {
    section.blocks.add(Facts{
        {"Oldest snapshot", fmt::format("{} old, {} transactions behind", format_ms(oldest->age_ms),
                                        format_number(oldest->transactions_behind))},
        {"Held by", oldest->application},
        {"Its statement", oldest->sql}});
  }
  return section;
}

}  // namespace headroom::reports
