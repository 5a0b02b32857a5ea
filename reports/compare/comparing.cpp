#include "reports/compare/comparing.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "model/commands/capacity.h"
#include "model/commands/digest.h"
#include "reports/presentation.h"
#include "reports/verdict.h"

namespace headroom::reports {
namespace {

using Row = SideBySide::Figure;
using Unit = Effect::Unit;
using enum Row::Better;

// Of each side. Where another side has the same one, its figures are shown too.
constexpr std::size_t kMostOfAKind = 12;

// Gathers figures, one side after another.
class Figures {
 public:
  explicit Figures(std::size_t sides) : sides_(sides) {}

  void turn_to(std::size_t side) { side_ = side; }
  // Rows are matched by group and by `key`, or by name where there is no key.
  void add(Row row, std::optional<double> value, const std::string& key = "") {
    if (!value) return;
    const auto [place, is_new] =
        places_.try_emplace({row.group, key.empty() ? row.name : key}, rows_.size());
    if (is_new) rows_.emplace_back(std::move(row)).values.resize(sides_);
    rows_[place->second].values[side_] = value;
  }
  std::vector<Row> rows() && { return std::move(rows_); }

 private:
  std::size_t sides_;
  std::size_t side_ = 0;
  std::map<std::pair<std::string, std::string>, std::size_t> places_;
  std::vector<Row> rows_;
};

std::optional<double> quantile(const Histogram& ms, double share) {
  return ms.empty() ? std::nullopt : std::optional(ms.quantile(share));
}

void add_load(const Run& run, Figures& figures) {
  if (run.operations.empty()) return;
  const std::string& work = run.server.work_unit;
  const Totals totals = totals_of(run);
  double done = 0;
  double buffers = 0;
  for (const Operation& operation : run.operations) {
    if (operation.background || !operation.work) continue;
    done += static_cast<double>(operation.ok);
    buffers += operation.work->buffers * static_cast<double>(operation.ok);
  }
  const char* group = "The load";
  figures.add({group, "operations a second", Unit::count, higher, true, true}, run.load.per_second);
  figures.add({group, "p50 latency", Unit::ms, lower, true}, quantile(totals.foreground_ms, 0.5));
  figures.add({group, "p99 latency", Unit::ms, lower, true, true},
              quantile(totals.foreground_ms, 0.99));
  if (buffers > 0) {
    figures.add({group, work + " per operation", Unit::count, lower, false, true}, buffers / done);
  }
  figures.add({group, "failed operations"}, totals.failed);
  figures.add({group, "timeouts"}, totals.timeouts);
  if (!run.invariants.empty()) figures.add({group, "invariant violations"}, run.violations());
  figures.add({group, "time measured", Unit::ms, neither}, run.load.seconds * 1e3);
  for (const UserWait& wait : run.user_waits) {
    figures.add({"What users wait for, at p95", wait.name, Unit::ms, lower, true},
                quantile(wait.ms, 0.95));
  }
  for (const Operation& operation : run.operations) {
    figures.add({"p99 latency of each operation", operation.name, Unit::ms, lower, true},
                quantile(operation.latency_ms, 0.99));
    if (!operation.work) continue;
    figures.add({"Work of one operation, in " + work, operation.name}, operation.work->buffers);
  }
}

// Adds to `keys` those of the heaviest items.
template <class T>
void choose(const std::vector<T>& items, const auto& key_of, const auto& weight_of,
            std::set<std::string>& keys) {
  std::multimap<double, const T*, std::greater<>> heaviest;
  for (const T& item : items) heaviest.emplace(weight_of(item), &item);
  auto next = heaviest.begin();
  for (std::size_t at = 0; at < kMostOfAKind && next != heaviest.end(); ++at, ++next) {
    keys.insert(key_of(*next->second));
  }
}

// The statements, tables and indexes that are among the heaviest of any side.
std::set<std::string> heaviest_in(const std::vector<SavedReport>& saved) {
  const auto sql_of = [](const auto& it) { return it.sql; };
  const auto logged_time_of = [](const LoggedStatement& it) { return it.total_ms.value_or(0); };
  const auto time_of = [](const Statement& it) { return it.work.server_ms + it.failed_ms.sum(); };
  const auto name_of = [](const auto& it) { return it.name.label(); };
  const auto size_of = [](const auto& it) { return it.after.bytes; };
  std::set<std::string> keys;
  for (const auto& [file, report] : saved) {
    if (report.digest) choose(report.digest->statements, sql_of, logged_time_of, keys);
    if (!report.run) continue;
    choose(report.run->statements, sql_of, time_of, keys);
    choose(report.run->catalog.tables, name_of, size_of, keys);
    choose(report.run->catalog.indexes, name_of, size_of, keys);
  }
  return keys;
}

void add_server(const Run& run, const std::set<std::string>& chosen, Figures& figures) {
  for (const Statement& it : run.statements) {
    if (it.calls == 0 || !chosen.contains(it.sql)) continue;
    const std::string name = it.name.empty() ? shortened(on_one_line(it.sql), 100) : it.name;
    figures.add({"Server time of one statement", name, Unit::ms, lower, true},
                ratio(it.work.server_ms, it.calls), it.sql);
    if (it.work.buffers == 0) continue;
    figures.add({"Work of one statement, in " + run.server.work_unit, name},
                ratio(it.work.buffers, it.calls), it.sql);
  }
  const auto add_size = [&](const char* group, const auto& it) {
    if (!chosen.contains(it.name.label())) return;
    figures.add({group, it.name.label(), Unit::bytes, neither}, it.after.bytes);
  };
  for (const Table& table : run.catalog.tables) add_size("Size of tables", table);
  for (const Index& index : run.catalog.indexes) add_size("Size of indexes", index);
  if (const auto& connection = run.connection) {
    const char* group = "Connection cost";
    figures.add({group, "connecting", Unit::ms, lower, true}, connection->connect_ms);
    figures.add({group, "round trip", Unit::ms, lower, true}, connection->round_trip_ms);
    figures.add({group, "flush for a commit", Unit::ms, lower, true}, connection->flush_ms);
  }
}

void add_log(const Digest& digest, const std::set<std::string>& chosen, Figures& figures) {
  const char* group = "The log";
  figures.add({group, "statements logged", Unit::count, neither, false, true}, digest.calls);
  figures.add({group, "time in statements", Unit::ms, neither, true, true}, digest.total_ms);
  if (digest.first_at && digest.last_at) {
    figures.add({group, "time covered", Unit::ms, neither},
                (*digest.last_at - *digest.first_at) * 1e3);
  }
  for (const LoggedStatement& it : digest.statements) {
    if (it.timed_calls == 0 || !it.total_ms || !chosen.contains(it.sql)) continue;
    figures.add({"Server time of one statement", shortened(on_one_line(it.sql), 100), Unit::ms,
                 lower, true},
                ratio(*it.total_ms, it.timed_calls), it.sql);
  }
}

void add_scorecard(const Scorecard& scorecard, Figures& figures) {
  for (const Figure& it : scorecard.figures) {
    const Unit unit = it.unit == Figure::Unit::ms      ? Unit::ms
                      : it.unit == Figure::Unit::bytes ? Unit::bytes
                                                       : Unit::count;
    const std::string name =
        it.label + (it.basis == Figure::Basis::projected ? " (projected)" : "");
    figures.add({"Scorecard", name, unit, it.more_is_better ? higher : lower, unit != Unit::bytes},
                it.value, it.id);
  }
  for (const Scorecard::Conformance& it : scorecard.conformance) {
    if (it.cases > 0) figures.add({"Scorecard", "Violations of: " + it.rule}, it.violations);
  }
}

std::vector<Row> figures_in(const std::vector<SavedReport>& saved) {
  const std::set<std::string> chosen = heaviest_in(saved);
  Figures figures(saved.size());
  for (std::size_t side = 0; side < saved.size(); ++side) {
    const Report& report = saved[side].report;
    figures.turn_to(side);
    if (const auto& capacity = report.capacity) {
      const char* name =
          capacity->unit == "task" ? "most tasks per second" : "most transactions per second";
      figures.add({"Capacity", name, Unit::count, higher, true, true},
                  capacity->tasks_per_second());
    }
    if (report.scorecard) add_scorecard(*report.scorecard, figures);
    if (report.digest) add_log(*report.digest, chosen, figures);
    if (report.run) {
      add_load(*report.run, figures);
      add_server(*report.run, chosen, figures);
    }
    if (const auto& trace = report.trace) {
      const bool is_key = !report.run;
      figures.add({"Job history", "jobs", Unit::count, neither, false, is_key}, trace->jobs);
      figures.add({"Job history", "tasks", Unit::count, neither, false, is_key}, trace->tasks);
      if (!trace->first_submit) continue;
      figures.add({"Job history", "jobs in the busiest minute", Unit::count, neither},
                  trace->peak_jobs_in_a_minute);
    }
  }
  return std::move(figures).rows();
}

std::vector<SideBySide::Fault> faults_in(const std::vector<SavedReport>& saved) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> statuses;
  for (std::size_t side = 0; side < saved.size(); ++side) {
    for (const Finding* finding : groups_of(saved[side].report).changes) {
      auto& row = statuses[{finding->rule, finding->subject.name}];
      row.resize(saved.size());
      if (!row[side].empty()) continue;
      row[side] =
          joined({std::string(name_of(finding->severity)), std::string(name_of(finding->status))});
    }
  }
  std::vector<SideBySide::Fault> faults;
  faults.reserve(statuses.size());
  for (auto& [key, row] : statuses) faults.push_back({key.first, key.second, std::move(row)});
  return faults;
}

std::vector<Curve::Point> latency_by_rate(const Report& report) {
  std::vector<Curve::Point> points;
  if (!report.capacity || !report.capacity->search) return points;
  for (const RateRun& run : report.capacity->search->runs) {
    if (run.p99_ms) points.push_back({run.rate, *run.p99_ms});
  }
  std::ranges::stable_sort(points, {}, &Curve::Point::x);
  return points;
}

template <class Member>
std::vector<Curve::Point> over_time(const Report& report, Member member) {
  std::vector<Curve::Point> points;
  if (!report.run) return points;
  for (const Tick& tick : report.run->load.timeline) {
    if (const std::optional<double> y = tick.*member) points.push_back({tick.at_seconds, *y});
  }
  return points;
}

std::vector<SideBySide::Overlay> overlays_in(const std::vector<SavedReport>& saved) {
  std::vector<SideBySide::Overlay> overlays{
      {"p99 latency at each rate", "a second", Unit::ms},
      {"Operations a second", "seconds from the start", Unit::count},
      {"p99 latency", "seconds from the start", Unit::ms}};
  for (const auto& [file, report] : saved) {
    overlays[0].curves.push_back(latency_by_rate(report));
    overlays[1].curves.push_back(over_time(report, &Tick::per_second));
    overlays[2].curves.push_back(over_time(report, &Tick::p99_ms));
  }
  std::erase_if(overlays, [](const SideBySide::Overlay& overlay) {
    return std::ranges::all_of(overlay.curves, [](const auto& curve) { return curve.size() < 2; });
  });
  return overlays;
}

}  // namespace

SideBySide side_by_side(const std::vector<SavedReport>& saved) {
  SideBySide compared{.conditions = conditions_in(saved),
                      .figures = figures_in(saved),
                      .faults = faults_in(saved),
                      .overlays = overlays_in(saved)};
  char label = 'A';
  for (const auto& [file, report] : saved) {
    const Verdict verdict = presentation_of(report).verdict(report);
    auto& side = compared.sides.emplace_back(SideBySide::Side{
        {label++}, file, report.command, report.started_at, verdict.headline.words});
    for (const Text& remark : verdict.remarks) side.remarks.push_back(remark.words);
  }
  return compared;
}

}  // namespace headroom::reports
