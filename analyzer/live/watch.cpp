#include "analyzer/live/watch.h"

#include <algorithm>
#include <cmath>
#include <thread>

#include "analyzer/churn.h"
#include "analyzer/live/profile.h"
#include "analyzer/live/uncounted.h"
#include "analyzer/live/workload.h"
#include "analyzer/statements.h"
#include "base/error.h"
#include "base/text.h"
#include "model/server/server_record.h"
#include "sql/mask.h"

namespace headroom::analyzer {
namespace {

using namespace std::chrono_literals;
using State = db::LiveSession::State;

// Looking takes at most a twentieth of one of the server's cores. The pauses are uneven, so as not
// to keep step with a scheduler that polls.
Duration pause_after(Duration work, std::uint64_t looks) {
  constexpr double kGoldenRatio = 1.618034;
  const double unevenness = 0.5 + std::fmod(static_cast<double>(looks) * kGoldenRatio, 1);
  return scaled(std::clamp<Duration>(20 * work, 50ms, 600ms), unevenness);
}

// A count that we take our own part off can dip a little. One that fell far was reset.
StoreCounts counts_between(const StoreCounts& before, StoreCounts after) {
  using C = StoreCounts;
  for (const auto count : {&C::commits, &C::rollbacks, &C::deadlocks, &C::connections_opened,
                           &C::connections_refused, &C::statement_evictions}) {
    std::optional<double>& value = after.*count;
    if (!value || !(before.*count)) {
      value.reset();
    } else {
      const double earlier = *(before.*count);
      value = std::max(0.0, earlier > 0 && *value < earlier / 2 ? *value : *value - earlier);
    }
  }
  return after;
}

// With the counters as totals, and no change in size.
Catalog as_totals(const Catalog& now) {
  Catalog zero = now;
  for (Table& table : zero.tables) table.activity = {};
  for (Index& index : zero.indexes) index = {.name = index.name, .after = index.after};
  return catalog_between(zero, now);
}

Catalog with_all_time(Catalog catalog) {
  for (Table& table : catalog.tables) table.all_time = table.activity;
  for (Index& index : catalog.indexes) index.all_time_scans = index.scans;
  return catalog;
}

// What was measured earlier holds until the table or index is rebuilt or grows.
bool is_much_the_same(double bytes, double measured_bytes) {
  return bytes >= measured_bytes && bytes <= 1.25 * measured_bytes;
}

std::optional<Run> earlier_run(const Run& run, const Catalog& now,
                               const std::vector<db::StatementCounters>& totals) {
  Run earlier{.server = run.server};
  earlier.statements = earlier_statements(totals, run.statements, run.catalog);
  if (earlier.statements.empty()) return std::nullopt;
  earlier.catalog = as_totals(now);
  // An index may be newer than the calls, so it has not been passed over for having no scans.
  for (Index& index : earlier.catalog.indexes) index.all_time_scans = std::max(1.0, index.scans);
  earlier.load.seconds = run.live->facts.counters_seconds.value_or(0);
  earlier.live = run.live;
  return earlier;
}

// A database that was renamed, or restored under another name, keeps its files' own names.
std::optional<Scheduler> scheduler_of(const std::vector<Scheduler>& profiles, const Run& run,
                                      const std::string& database) {
  std::optional<Scheduler> found = recognise(profiles, run.catalog, database);
  if (found || run.server.files.empty()) return found;
  return recognise(profiles, {.dialect = run.catalog.dialect}, run.server.files.front().name);
}

void remove_literals_from_record(const Server& server) {
  if (!server.record || !server.record->cut_offs) return;
  for (CutOff& cut : *server.record->cut_offs) cut.sql = normalize(cut.sql, server.dialect);
}

}  // namespace

Watch::Watch(db::LiveStore& store, WatchOptions options)
    : store_(store), options_(std::move(options)), facts_(store.facts()), server_(store.server()) {
  if (!facts_.single_look) link_ = store_.link();
  const Reading& start = windows_.emplace_back(first_reading(), server_.dialect).start;
  began_ = slice_began_ = start.at;
  timeline_.emplace(start.counts.commits);
  outages_.note_uptime(0, start.counts.uptime_seconds);
}

StoreCounts Watch::counts() {
  const StoreCounts counts = store_.counts();
  has_restarted_ |= outages_.note_uptime(seconds_at(Clock::now()), counts.uptime_seconds);
  return counts;
}

void Watch::start_afresh_if_restarted() {
  if (!has_restarted_) return;
  Reading start = first_reading();
  windows_.clear();
  windows_.emplace_back(std::move(start), server_.dialect);
  has_restarted_ = false;
}

void Watch::note_failure(Clock::time_point asked, const std::exception& error) {
  outages_.note_failure(seconds_at(asked), seconds_at(Clock::now()), on_one_line(error.what()));
}

// The slowest part comes first here and last there, so that the counts cover the same time.
Watch::Reading Watch::first_reading() {
  if (facts_.single_look) return {};
  return {store_.catalog(), store_.statements(), store_.counts(), Clock::now()};
}

Watch::Reading Watch::last_reading() {
  Reading reading{.counts = counts(), .at = Clock::now()};
  reading.statements = store_.statements();
  reading.catalog = with_all_time(store_.catalog());
  return reading;
}

void Watch::look() {
  const db::LiveLook look = store_.look();
  std::vector<db::BusySession> busy;
  for (const db::LiveSession& session : look.sessions) {
    if (session.state == State::running || session.state == State::idle_in_transaction) {
      busy.push_back(session.busy);
    }
  }
  timeline_->add_look(look.sessions);
  for (Window& window : windows_) {
    window.activity.add_look(busy);
    window.culprits.add_look(look.sessions, Clock::now());
    window.samples.add_look(look.sessions);
    window.server_connections = std::max(window.server_connections, look.server_connections);
  }
}

void Watch::go_on(Clock::time_point end, const std::stop_token& stop,
                  const std::function<void(const Moment&)>& tell) {
  const Duration round_trip = from_ms(link_ ? link_->round_trip_ms : 0);
  constexpr Duration kPauseWhileDown = 400ms;
  for (std::uint64_t looks = 0; !facts_.single_look; ++looks) {
    const auto start = Clock::now();
    auto now = start;
    const auto is_last = [&] { return now >= end || stop.stop_requested(); };
    try {
      look();
      now = Clock::now();
      const bool was_down = outages_.goes_on();
      outages_.note_answer(seconds_at(start), seconds_at(now));
      if (was_down || now - slice_began_ >= (is_last() ? 500ms : 1000ms)) {
        tell(timeline_->end_slice(seconds_at(now), counts().commits));
        slice_began_ = now;
      }
      start_afresh_if_restarted();
    } catch (const MeasureError& error) {
      note_failure(start, error);
      now = Clock::now();
    }
    if (is_last()) return;
    const Duration pause =
        outages_.goes_on() ? kPauseWhileDown : pause_after(now - start - round_trip, looks);
    std::this_thread::sleep_until(std::min(end, now + pause));
  }
}

void Watch::add_pages(Run& run) {
  const bool is_fresh = !measured_;
  if (is_fresh) {
    measured_ = run.catalog;
    pages_read_ = store_.measure_pages(*measured_, options_.most_pages);
  }
  for (Index& index : run.catalog.indexes) {
    const auto known = std::ranges::find(measured_->indexes, index.name, &Index::name);
    if (known == measured_->indexes.end() ||
        !is_much_the_same(index.after.bytes, known->after.bytes))
      continue;
    for (IndexSize* size : {&index.before, &index.after}) {
      const double bytes = size->bytes;
      *size = known->after;
      size->bytes = bytes;
    }
  }
  for (Table& table : run.catalog.tables) {
    const Table* known = measured_->find_table(table.name);
    if (!known || !known->after.free_share ||
        !is_much_the_same(table.after.bytes, known->after.bytes))
      continue;
    table.before.free_share = table.after.free_share = known->after.free_share;
    if (is_fresh) table.after.dead_rows = known->after.dead_rows;
  }
  run.live->pages_read = pages_read_;
  run.live->most_pages = options_.most_pages;
}

Watched Watch::conclude() {
  const auto start = Clock::now();
  try {
    Watched watched = read_to_end();
    if (outages_.goes_on()) outages_.note_answer(seconds_at(start), seconds_at(start));
    watched.run.live->outages = outages_.all();
    return watched;
  } catch (const MeasureError& error) {
    if (facts_.single_look) throw;
    note_failure(start, error);
    return while_down();
  }
}

Watched Watch::while_down() const {
  Run run{.workload = "the store " + facts_.database, .server = server_, .connection = link_};
  run.server.is_private = false;
  run.server.record.reset();  // it may hold literals
  run.doubts = {"The server does not answer."};
  run.live = std::make_shared<Live>(Live{
      .facts = facts_, .watched_seconds = seconds_at(Clock::now()), .outages = outages_.all()});
  timeline_->conclude(*run.live);
  return {std::move(run)};
}

Watched Watch::read_to_end() {
  Reading end = last_reading();
  if (has_restarted_) {
    start_afresh_if_restarted();
    end = last_reading();
  }
  const Window& window = windows_.front();
  const Reading& start = window.start;
  facts_ = store_.facts();
  const bool is_total = facts_.single_look;

  Run run{.server = store_.server(), .connection = link_, .activity = window.activity.activity()};
  run.server.is_private = false;
  run.load.seconds = is_total ? facts_.counters_seconds.value_or(0) : to_seconds(end.at - start.at);
  run.client.statement_timeout_ms = facts_.statement_timeout_ms;
  run.client.lock_timeout_ms = facts_.lock_timeout_ms;
  // Where the first reading failed, totals must not pass for the work of a few seconds.
  run.catalog = is_total
                    ? as_totals(end.catalog)
                    : catalog_between(start.catalog.tables.empty() ? end.catalog : start.catalog,
                                      end.catalog);
  run.live = std::make_shared<Live>(
      Live{.facts = facts_,
           .scheduler = scheduler_of(options_.profiles, run, facts_.database),
           .counts = is_total ? end.counts : counts_between(start.counts, end.counts),
           .all_time = end.counts,
           .statements_sampled = !facts_.counts_statements && !is_total,
           .server_connections = window.server_connections,
           .watched_seconds = is_total ? 0 : to_seconds(end.at - began_)});
  const Live& live = *run.live;
  run.workload = (live.scheduler ? live.scheduler->name + " in " : "the store ") + facts_.database;
  run.load.per_second = ratio(live.counts.commits.value_or(0), run.load.seconds);
  timeline_->conclude(*run.live);
  window.culprits.conclude(run);
  run.statements = watched_statements(counted_between(start.statements, end.statements),
                                      window.samples, run, options_.shows_literals);
  run.doubts = doubts_about_watch(run, window.samples);
  add_pages(run);
  store_.complete(run);
  remove_literals_from_record(run.server);
  run.unseen = store_.unseen();

  Watched watched{.earlier =
                      is_total ? std::nullopt : earlier_run(run, end.catalog, end.statements)};
  watched.run = std::move(run);
  if (!is_total && end.at - windows_.back().start.at >= options_.memory) {
    if (windows_.size() > 1) windows_.pop_front();
    windows_.emplace_back(std::move(end), watched.run.server.dialect);
  }
  return watched;
}

}  // namespace headroom::analyzer
