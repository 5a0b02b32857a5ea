#include "reports/inspect/sections.h"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "reports/sections.h"
#include "reports/wording.h"
#include "sql/abridge.h"

namespace headroom::reports::live {
namespace {

constexpr std::size_t kMostLiveStatements = 25;
constexpr std::size_t kMostLiveRows = 60;

template <class T, class Weight>
std::vector<const T*> heaviest(const std::vector<T>& items, std::size_t most, Weight weight) {
  std::vector<const T*> chosen;
  chosen.reserve(items.size());
  for (const T& item : items) chosen.push_back(&item);
  std::stable_sort(chosen.begin(), chosen.end(),
                   [&](const T* one, const T* other) { return weight(*one) > weight(*other); });
  chosen.resize(std::min(most, chosen.size()));
  return chosen;
}

Plots timeline_plots(const Live& live) {
  if (live.timeline.size() < 2) return {};
  const Axis time{"time", format_seconds};
  Plot sessions{.title = "Sessions",
                .x = time,
                .y = {"sessions", format_number},
                .series = {{"busy, peak"}, {"busy, average"}, {"blocked, peak"}}};
  Plot commits{
      .title = "Commits", .x = time, .y = {"a second", format_number}, .series = {{"commits"}}};
  for (const Moment& moment : live.timeline) {
    sessions.series[0].points.push_back({moment.at_seconds, moment.busy.peak});
    sessions.series[1].points.push_back({moment.at_seconds, moment.busy.mean});
    sessions.series[2].points.push_back({moment.at_seconds, moment.blocked.peak});
    if (moment.commits_per_second)
      commits.series[0].points.push_back({moment.at_seconds, *moment.commits_per_second});
  }
  Plots plots;
  if (live.facts.sees_sessions) plots.push_back(std::move(sessions));
  if (!commits.series[0].points.empty()) plots.push_back(std::move(commits));
  return plots;
}

Sheet chains_sheet(const Live& live) {
  Sheet sheet{"Blocking chains", {"Head", "Its statement", "Waiting", "Depth", "Longest wait"}};
  for (const Chain& chain : live.chains) {
    const Culprit& head = chain.head;
    sheet.rows.push_back({head.id + " " + head.application,
                          (head.idle ? "idle after: " : "") + shortened(head.sql, 120),
                          std::to_string(chain.waiting),
                          std::to_string(chain.links.empty() ? 1 : chain.links.back().depth),
                          format_ms(chain.longest_wait_ms)});
  }
  return sheet;
}

Sheet tables_sheet(const Run& run) {
  Sheet sheet{"The largest tables, with their partitions added up",
              {"Table", "Partitions", "Size", "Rows", "Dead rows", "Inserts", "Updates",
               "Heap-only", "Deletes", "Whole scans"}};
  const auto written = [&](double rows) {
    return run.live->facts.standby ? kNotMeasured : format_number(rows);
  };
  for (const Table* table : heaviest(run.catalog.tables, kMostLiveRows,
                                     [](const Table& one) { return one.after.bytes; })) {
    const TableActivity& activity = table->activity;
    sheet.rows.push_back(
        {table->name.label(),
         table->partitions.empty() ? kNotMeasured : count(table->partitions.size()),
         format_bytes(table->after.bytes), format_number(table->after.rows),
         written(table->after.dead_rows), written(activity.inserts), written(activity.updates),
         activity.updates > 0 ? format_share(activity.heap_only_updates / activity.updates)
                              : kNotMeasured,
         written(activity.deletes), format_number(activity.whole_scans)});
  }
  return sheet;
}

Sheet indexes_sheet(const Run& run) {
  Sheet sheet{"The largest indexes",
              {"Index", "Table", "Size", "Density", "Scans", "Scans ever counted"}};
  for (const Index* index : heaviest(run.catalog.indexes, kMostLiveRows,
                                     [](const Index& one) { return one.after.bytes; })) {
    sheet.rows.push_back({index->name.label() + (index->valid ? "" : " (invalid)"),
                          index->table.label(), format_bytes(index->after.bytes),
                          figure(index->after.density, format_share), format_number(index->scans),
                          figure(index->all_time_scans, format_number)});
  }
  return sheet;
}

}  // namespace

Sheet gauges_sheet(const Run& run) {
  const Live& live = *run.live;
  Sheet sheet{"", {"Sessions and traffic", "Average", "Peak"}};
  if (run.activity.looks == 0) return sheet;
  const auto add = [&](const char* what, const Gauge& gauge, bool is_seen) {
    sheet.rows.push_back({what, is_seen ? format_number(gauge.mean) : kNotMeasured,
                          is_seen ? format_number(gauge.peak) : kNotMeasured});
  };
  add("Busy", live.busy, live.facts.sees_sessions);
  add("Waiting for a lock", live.blocked, live.facts.sees_sessions || live.blocked.peak > 0);
  add("Idle in a transaction", live.idle_in_transaction, live.facts.sees_sessions);
  add("Connected", live.connections, true);
  Gauge commits{run.load.per_second, run.load.per_second};
  for (const Moment& moment : live.timeline)
    commits.peak = std::max(commits.peak, moment.commits_per_second.value_or(0));
  add("Commits a second", commits, live.counts.commits.has_value());
  return sheet;
}

Sheet statements_sheet(const Run& run, std::size_t most) {
  const bool sampled = run.live->statements_sampled;
  Sheet sheet{"",
              {"Statement", sampled ? "Calls seen" : "Calls", "Time in all", "Mean",
               run.server.work_unit + (sampled ? " a call (estimated)" : " a call")}};
  for (const Statement* statement :
       heaviest(run.statements, most, std::mem_fn(&Statement::total_ms))) {
    const auto each = [&](double total, Formatter format) {
      return statement->calls > 0 ? format(ratio(total, statement->calls)) : kNotMeasured;
    };
    const Work& work = statement->work;
    sheet.rows.push_back(
        {label_of(*statement), count(statement->calls), format_ms(statement->total_ms()),
         each(work.server_ms, format_ms),
         sampled && work.buffers <= 0 ? kNotMeasured : each(work.buffers, format_number)});
  }
  return sheet;
}

Section sessions_section(const Run& run) {
  Section section{"Sessions"};
  section.blocks.add(gauges_sheet(run));
  section.blocks.add(timeline_plots(*run.live));
  section.blocks.add(chains_sheet(*run.live));
  return section;
}

Section statements_section(const Run& run) {
  Section section{"Slow statements"};
  if (run.statements.size() > kMostLiveStatements) {
    section.blocks.add(
        Text(fmt::format("Only the {} that took longest are shown; report.json has all {}.",
                         kMostLiveStatements, count(run.statements.size())),
             Tone::muted));
  }
  section.blocks.add(statements_sheet(run, kMostLiveStatements));
  for (const Statement* statement :
       heaviest(run.statements, kMostLiveStatements, std::mem_fn(&Statement::total_ms))) {
    Card card{.title = label_of(*statement), .folded = !section.cards.empty()};
    if (!statement->errors.empty())
      card.badges.emplace_back(words_for(statement->errors), Tone::bad);
    card.blocks.add(Code{"", statement->sql, "sql"});
    card.blocks.add(Code{"One call, with its literals", statement->example, "sql"});
    const Work& work = statement->work;
    const auto if_any = [&](double total, Formatter format) {
      return total > 0 ? format(ratio(total, statement->calls)) : "";
    };
    card.blocks.add(Facts{
        {"Longest call known", statement->longest_ms ? format_ms(*statement->longest_ms) : ""},
        {"Rows a call", if_any(work.rows, format_number)},
        {"Log a call", if_any(work.wal_bytes, format_bytes)},
        {"Temporary files a call", if_any(work.temp_bytes, format_bytes)}});
    section.cards.push_back(std::move(card));
  }
  return section;
}

Section storage_section(const Run& run) {
  Section section{"Indexes and tables"};
  section.blocks.add(tables_sheet(run));
  section.blocks.add(indexes_sheet(run));
  return section;
}

Section link_section(const Run& run) {
  Section section{"Connections and the link"};
  const Live& live = *run.live;
  const auto counted = [](const std::optional<double>& value) {
    return value ? format_number(*value) : "";
  };
  Facts facts{
      {"Connections opened", counted(live.counts.connections_opened)},
      {"Ended by the server", counted(live.counts.connections_refused)},
      {"Open on the whole server",
       live.server_connections > 0 && run.server.max_connections > 0
           ? fmt::format("up to {} of {}", live.server_connections, run.server.max_connections)
           : ""}};
  if (const std::optional<Connection>& link = run.connection) {
    facts.push_back({"Connecting from here", format_ms(link->connect_ms)});
    facts.push_back({"Round trip from here", format_ms(link->round_trip_ms)});
    facts.push_back({"Bandwidth to here",
                     link->bytes_per_second ? format_bytes(*link->bytes_per_second) + "/s" : ""});
  }
  section.blocks.add(facts);
  return section;
}

Section conditions_section(const Run& run) {
  const Live& live = *run.live;
  const LiveFacts& facts = live.facts;
  const Server& server = run.server;
  Section section{"Conditions"};
  section.blocks.add(Facts{
      {"Store", facts.database},
      {"Scheduler",
       live.scheduler ? live.scheduler->name : "not recognised; the analysis is the same"},
      {"Server", fmt::format("{} {}{}{}{}", server.engine, server.version,
                             server.edition.empty() ? "" : ", " + server.edition,
                             facts.standby ? ", read-only" : "",
                             facts.pooler ? ", through a pooler or proxy" : "")},
      {"Login", facts.login},
      {"Watched for", facts.single_look ? "" : format_seconds(live.watched_seconds)},
      {"Findings cover", run.load.seconds > 0 ? format_seconds(run.load.seconds) : ""},
      {"Counters have run for",
       facts.counters_seconds ? "at least " + format_seconds(*facts.counters_seconds) : ""},
      {"Pages of the store read",
       facts.single_look ? ""
                         : fmt::format("{}, under a cap of {}", format_number(live.pages_read),
                                       format_number(live.most_pages))}});
  Sheet settings{"", {"Setting", "Value"}};
  for (const auto& [name, value] : server.settings) settings.rows.push_back({name, value});
  if (!settings.rows.empty())
    section.cards.emplace_back(Card{.title = "The server's settings", .folded = true})
        .blocks.add(settings);
  return section;
}

}  // namespace headroom::reports::live
