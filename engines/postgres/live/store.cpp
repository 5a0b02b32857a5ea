#include "engines/postgres/live/store.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/error.h"
#include "base/statistics.h"
#include "db/require.h"
#include "engines/postgres/ddl.h"
#include "engines/postgres/live/pages.h"
#include "engines/postgres/live/planner.h"
#include "engines/postgres/live/sessions.h"
#include "engines/postgres/live/statement_view.h"
#include "engines/postgres/probes/catalog.h"
#include "engines/postgres/probes/probes.h"
#include "engines/postgres/probes/queries.h"

namespace headroom::postgres {
namespace {

constexpr int kOldestLiveVersion = 130000;
constexpr int kVersionWithFlush = 150000;
// These need no form of their own for a live store.
constexpr std::array kLockFreeProbes{"foreign_keys", "checks",           "index_parts", "triggers",
                                     "loose_tables", "index_extensions", "own_settings"};

std::optional<double> less(const db::Value& count, double ours) {
  return count ? std::optional(db::number(count) - ours) : std::nullopt;
}

class PostgresStore final : public db::LiveStore {
 public:
  explicit PostgresStore(Conninfo conninfo) : reader_(std::move(conninfo)) {
    first_statement_ms_ = ping("1");
    const db::Row row = need("live/standing").at(0);
    facts_ = {.database = *row[0],
              .login = *row[1],
              .counters_seconds = db::number(row[6]),
              .standby = is_true(row[2]),
              .pooler = !reader_.address().host.starts_with('/') &&
                        db::integer(row[7]) != reader_.address().port,
              .sees_sessions = is_true(row[3]) && is_true(row[4])};
    version_ = db::integer(row[8]);
    text_bytes_ = static_cast<std::size_t>(db::integer(row[9]));
    if (version_ < kOldestLiveVersion) throw MeasureError("inspect needs PostgreSQL 13 or later");
    is_monitor_ = is_true(row[3]);
    tracked_ = row[10].value_or("");
    view_.emplace(reader_, row[10].has_value(), facts_.database, facts_.login);
    note_standing(is_true(row[4]), is_true(row[5]));
  }

  LiveFacts facts() override {
    facts_.counts_statements = view_->why_not().empty() && tracked_ != "none";
    const auto if_set = [](const db::Value& ms) {
      return db::number(ms) > 0 ? maybe_number(ms) : std::nullopt;
    };
    if (const std::optional<Rows> limits = reader_.ask("live/timeouts")) {
      facts_.statement_timeout_ms = if_set(limits->at(0).at(0));
      facts_.lock_timeout_ms = if_set(limits->at(1).at(0));
    }
    return facts_;
  }

  Server server() override {
    Server server = read_server([&](std::string_view name) { return need(name); });
    server.is_private = false;
    server.driver = "libpq";
    server.counters["transaction_id_age"] = db::number(need("live/wraparound").at(0).at(0));
    return server;
  }

  std::vector<Unseen> unseen() override {
    std::string why = view_->why_not();
    if (why.empty() && tracked_ == "none") {
      why = "Statements were only sampled, since pg_stat_statements.track is none.";
    }
    if (!is_monitor_) {
      why = fmt::format("Other logins' statements are hidden. {} {}", grant("pg_monitor"), why);
      if (why.ends_with(' ')) why.pop_back();
    }
    blind_[Evidence::statements] = why;
    std::vector<Unseen> all;
    for (const auto& [evidence, reason] : blind_) {
      if (!reason.empty()) all.push_back({evidence, reason});
    }
    return all;
  }

  Catalog catalog() override {
    std::string refusal;
    // A lock may be taken between our looking for locks and our needing one.
    for (int tries = 0; tries < 2; ++tries) {
      refusal.clear();
      Catalog catalog = read_catalog([&](std::string_view name) {
        if (!refusal.empty()) return Rows{};
        const bool is_shared = std::ranges::count(kLockFreeProbes, name) > 0;
        auto rows = reader_.ask(is_shared ? std::string(name) : fmt::format("live/{}", name));
        if (!rows) refusal = reader_.refusal();
        return std::move(rows).value_or(Rows{});
      });
      if (!refusal.empty()) continue;
      note_gaps_in(catalog);
      return catalog;
    }
    blind_[Evidence::catalog] = "The catalog could not be read: " + refusal;
    return {};
  }

  double measure_pages(Catalog& catalog, double most_pages) override {
    PagesRead read = read_pages(reader_, catalog, most_pages, facts_.login, blind_);
    density_estimates_ = std::move(read.density_estimates);
    return read.pages;
  }

  std::vector<db::StatementCounters> statements() override { return view_->read(); }

  StoreCounts counts() override {
    // So that the totals hold exactly the transactions of ours that we take off them.
    if (version_ >= kVersionWithFlush) reader_.send(marked("SELECT pg_stat_force_next_flush()"));
    const double our_commits = reader_.commits();
    const Rows rows = reader_.ask("live/counts").value_or(Rows{});
    if (rows.empty()) return {};
    const db::Row& row = rows.front();
    if (!row[3]) {
      blind_[Evidence::connections] = "PostgreSQL counts new connections from version 14 on.";
    }
    return {.commits = less(row[0], our_commits),
            .rollbacks = less(row[1], reader_.rollbacks()),
            .deadlocks = maybe_number(row[2]),
            .connections_opened = less(row[3], reader_.connections()),
            .connections_refused = maybe_number(row[4]),
            .statement_evictions = view_->evictions(),
            .uptime_seconds = maybe_number(row[5])};
  }

  db::LiveLook look() override { return to_look(need("live/sessions"), text_bytes_); }

  // Over the one connection: a store in trouble may have no other to spare.
  std::optional<Connection> link() override {
    constexpr int kBytes = 256 * 1024;
    Connection link{.connect_ms = reader_.connect_ms(),
                    .first_statement_ms = first_statement_ms_,
                    .round_trip_ms = median_ping("1", 15)};
    const double ms = median_ping(fmt::format("repeat('x', {})", kBytes), 3) - link.round_trip_ms;
    if (ms > 0) link.bytes_per_second = kBytes / ms * 1e3;
    return link;
  }

  void complete(Run& run) override {
    run.live->density_estimates.assign(density_estimates_.begin(), density_estimates_.end());
    for (const db::Row& row : reader_.ask("live/generated_columns").value_or(Rows{})) {
      note_generated(run, {*row[0], *row[1]}, *row[2], *row[3]);
    }
  }

  PlannerOpinion consult_planner(const std::string& sql,
                                 const std::vector<CreateIndex>& indexes) override {
    return plan_with_imagined(reader_, sql, indexes);
  }

  ChangeSql render(const Change& change, const Catalog& catalog) const override {
    return to_advice_sql(change, catalog);
  }

 private:
  // For what every login may read.
  Rows need(std::string_view name) {
    std::optional<Rows> rows = reader_.ask(name);
    if (!rows)
      throw MeasureError(fmt::format("the probe '{}' failed: {}", name, reader_.refusal()));
    return std::move(*rows);
  }

  double ping(const std::string& value) {
    const auto start = Clock::now();
    reader_.send(marked("SELECT " + value));
    return to_ms(Clock::now() - start);
  }

  double median_ping(const std::string& value, std::size_t most) {
    const auto deadline = Clock::now() + std::chrono::milliseconds(500);
    std::vector times{ping(value)};
    while (times.size() < most && Clock::now() < deadline) times.push_back(ping(value));
    return median(times);
  }

  std::string grant(std::string_view role) const {
    return fmt::format("That needs: GRANT {} TO {};", role, facts_.login);
  }

  void note_standing(bool tracks_activities, bool tracks_counts) {
    if (!tracks_activities) {
      blind_[Evidence::sessions] =
          "The server shows no sessions. That needs track_activities = on.";
    } else if (!is_monitor_) {
      blind_[Evidence::sessions] =
          "What other logins' sessions do is hidden. " + grant("pg_monitor");
    }
    if (!tracks_counts) {
      blind_[Evidence::catalog] = "The server counts nothing. That needs track_counts = on.";
    }
    if (facts_.standby) {
      blind_[Evidence::writes] =
          "This is a standby, which shows only its own readers. Inspect the primary for "
          "writes, dead rows and the statements that run there.";
    }
  }

  void note_gaps_in(const Catalog& catalog) {
    bool hides_keys = false;
    bool hides_statistics = false;
    for (const Table& table : catalog.tables) {
      hides_keys |= std::ranges::any_of(table.columns, [](const Column& column) {
        return column.largest_key && !column.last_key;
      });
      hides_statistics |= table.analyzed && table.after.rows >= 1000 &&
                          std::ranges::none_of(table.columns, [](const Column& column) {
                            return column.distinct_values.has_value();
                          });
    }
    const auto note = [&](Evidence sight, bool is_blind, const std::string& reason) {
      blind_[sight] = is_blind ? reason : "";
    };
    note(Evidence::sequences, hides_keys, "Sequences are hidden. " + grant("pg_read_all_data"));
    note(Evidence::column_statistics, hides_statistics,
         "Column statistics are hidden, so an index may be in a worse order, or whole where a "
         "partial one would do. " +
             grant("pg_read_all_data"));
    const auto locked = std::ranges::find(catalog.indexes, "", &Index::definition);
    note(Evidence::index_definitions, locked != catalog.indexes.end(),
         fmt::format(
             "{} is locked, so its indexes could not be read. Inspect again once it is free.",
             locked == catalog.indexes.end() ? "" : locked->table.label()));
    note(Evidence::nested_statements, tracked_ == "top" && !catalog.functions.empty(),
         "Statements inside functions and triggers are not counted one by one. That needs "
         "pg_stat_statements.track = all.");
  }

  // An update also writes the columns that are generated from those it sets.
  static void note_generated(Run& run, const Relation& table, const std::string& made,
                             const std::string& source) {
    for (Statement& statement : run.statements) {
      if (!statement.shape) continue;
      for (Access& access : statement.shape->accesses) {
        std::vector<std::string>& written = access.columns_written;
        if (access.table == table && std::ranges::count(written, source) > 0 &&
            std::ranges::count(written, made) == 0) {
          written.push_back(made);
        }
      }
    }
  }

  ReadOnlyConnection reader_;
  std::optional<StatementView> view_;
  LiveFacts facts_;
  std::map<Evidence, std::string> blind_;
  std::int64_t version_ = 0;
  std::size_t text_bytes_ = 0;
  bool is_monitor_ = false;
  std::string tracked_;  // pg_stat_statements.track
  double first_statement_ms_ = 0;
  std::map<Relation, double> density_estimates_;
};

}  // namespace

std::unique_ptr<db::LiveStore> inspect_store(Conninfo conninfo) {
  return std::make_unique<PostgresStore>(std::move(conninfo));
}

}  // namespace headroom::postgres
