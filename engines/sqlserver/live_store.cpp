#include "engines/sqlserver/live_store.h"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "base/statistics.h"
#include "db/require.h"
#include "engines/sqlserver/activity.h"
#include "engines/sqlserver/catalog.h"
#include "engines/sqlserver/ddl.h"
#include "engines/sqlserver/server.h"
#include "engines/sqlserver/session.h"
#include "engines/sqlserver/waits.h"
#include "sql/mask.h"
#include "sql/tsql.h"

namespace headroom::sqlserver {
namespace {

// The plan cache counts only the calls that finish, and would leave out a statement that is sent
// and cut off all day.
void add_aborted_calls(const CutOff& cut, Run& run) {
  constexpr double kLeastMs = 1000;
  constexpr double kLeastTries = 3;
  if (cut.tries < kLeastTries || cut.tries <= cut.finished || cut.mean_ms < kLeastMs) return;
  const std::string sql = normalize(cut.sql, Dialect::sqlserver);
  auto statement = std::ranges::find(run.statements, sql, &Statement::sql);
  if (statement == run.statements.end()) statement = run.statements.insert(statement, {.sql = sql});
  const auto tries = static_cast<std::uint64_t>(cut.tries);
  statement->errors[FailureKind::timeout] += tries;
  statement->failed_ms.merge({{{cut.mean_ms, tries}}, cut.tries * cut.mean_ms, cut.longest_ms});
}

// All that the named results tell.
class DescribedStore : public db::LiveStore {
 public:
  explicit DescribedStore(Results results) : results_(std::move(results)) {}

  LiveFacts facts() override {
    const Server described = read_server(results_);
    online_ = tsql::builds_indexes_online(described.edition);
    // Each closing clears the database's counts, and nothing says when it last closed.
    const auto option = described.settings.find("auto_close");
    const bool closes = option != described.settings.end() && option->second == "ON";
    return {.database = described.record->database,
            .counters_seconds = closes ? std::nullopt : std::optional(described.record->seconds),
            .single_look = true,
            .sees_sessions = false};
  }

  Server server() override {
    Server server = read_server(results_);
    add_wanted_indexes(results_, server);
    add_history(results_, server);
    server.record->sample = sample();
    return server;
  }

  void complete(Run& run) override {
    run.live->chains = chains_in(results_.read_or_none("blocking"));
    for (const CutOff& cut : run.server.record->cut_offs.value_or(std::vector<CutOff>()))
      add_aborted_calls(cut, run);
  }

  std::vector<Unseen> unseen() override { return results_.unseen(); }

  // Its pages have been measured already.
  Catalog catalog() override {
    Catalog catalog = read_catalog(results_);
    add_pages(results_.read_or_none("pages"), catalog);
    return catalog;
  }

  std::vector<db::StatementCounters> statements() override {
    return statements_in(results_.read_or_none("statements"));
  }

  ChangeSql render(const Change& change, const Catalog& catalog) const override {
    return to_sql(change, catalog, online_);
  }

 protected:
  Results& results() { return results_; }
  virtual std::optional<WaitSample> sample() { return sample_in(results_.read_or_none("sample")); }

 private:
  Results results_;
  bool online_ = false;
};

// Adds what only watching shows.
class ConnectedStore final : public DescribedStore {
 public:
  ConnectedStore(std::unique_ptr<ProbeConnection> probe, Connect connect)
      : DescribedStore(probe->results()),
        probe_(std::move(probe)),
        connect_(std::move(connect)),
        standing_(probe_->ask("probe/standing").at(0)) {}

  LiveFacts facts() override {
    const bool sees_server = standing_.flag("sees_server");
    return {.database = standing_.text("database_name"),
            .login = standing_.text("login_name"),
            .counters_seconds = DescribedStore::facts().counters_seconds,
            .standby = standing_.flag("is_read_only"),
            .counts_statements = sees_server,
            .sees_sessions = sees_server};
  }

  Server server() override {
    Server server = DescribedStore::server();
    server.version = standing_.text("product_version");
    server.driver = driver_of(probe_->session());
    return server;
  }

  std::vector<Unseen> unseen() override {
    std::vector<Unseen> spots = DescribedStore::unseen();
    if (why_no_sessions_.empty()) return spots;
    for (const Evidence evidence : {Evidence::locks, Evidence::connections}) {
      spots.push_back({evidence, why_no_sessions_});
    }
    return spots;
  }

  Catalog catalog() override { return read_catalog(results()); }
  void complete(Run& /*run*/) override {}  // the watch has seen who blocks whom

  double measure_pages(Catalog& catalog, double most_pages) override {
    add_values(try_to_ask("probe/values").rows.value_or(Rows()), catalog);
    const Answer pages = probe_->try_to_ask(
        "pages", boost::algorithm::replace_first_copy(query("collect/pages"), "= 200000;",
                                                      fmt::format("= {:.0f};", most_pages)));
    if (pages.rows) return add_pages(*pages.rows, catalog);
    results().distrust("pages", pages.why_not);
    return 0;
  }

  StoreCounts counts() override {
    StoreCounts counts;
    for (const Row& row : try_to_ask("probe/counters").rows.value_or(Rows())) {
      const std::string name = row.text("counter_name");
      if (name.starts_with("Write")) counts.commits = row.count("total");
      if (name.starts_with("Number of Deadlocks")) counts.deadlocks = row.count("total");
      if (name.starts_with("Logins")) counts.connections_opened = row.count("total");
    }
    return counts;
  }

  db::LiveLook look() override {
    const Answer sessions = try_to_ask("probe/sessions");
    why_no_sessions_ = sessions.why_not;
    return look_in(sessions.rows.value_or(Rows()));
  }

  std::optional<Connection> link() override {
    constexpr int kPings = 15;
    const auto start = Clock::now();
    const db::Connected second = connect_();
    const double connect_ms = to_ms(Clock::now() - start);
    if (!second.session) return std::nullopt;
    std::vector<double> pings(kPings);
    for (double& ms : pings) {
      const auto sent = Clock::now();
      db::require(*second.session, "ping the server", "SELECT /* headroom */ 1");
      ms = to_ms(Clock::now() - sent);
    }
    return Connection{.connect_ms = connect_ms,
                      .first_statement_ms = pings.front(),
                      .round_trip_ms = median(pings)};
  }

 private:
  // Since the first call.
  std::optional<WaitSample> sample() override {
    const std::optional<WaitSample> totals =
        sample_in(try_to_ask("probe/sample").rows.value_or(Rows()));
    if (!totals) return std::nullopt;
    std::optional<WaitSample> since = sample_between(first_totals_.value_or(*totals), *totals);
    if (!since) first_totals_ = totals;
    return since;
  }

  Answer try_to_ask(std::string_view name) { return probe_->try_to_ask(name, query(name)); }

  std::unique_ptr<ProbeConnection> probe_;
  Connect connect_;
  Row standing_;
  std::string why_no_sessions_;
  std::optional<WaitSample> first_totals_;
};

}  // namespace

std::unique_ptr<db::LiveStore> connected_store(Connect connect) {
  // The script's own settings: we wait briefly for a lock, and lose any deadlock.
  auto probe = std::make_unique<ProbeConnection>([connect] {
    db::Connected connected = connect();
    if (connected.session) db::require(*connected.session, "set limits", query("collect/preface"));
    return connected;
  });
  return std::make_unique<ConnectedStore>(std::move(probe), std::move(connect));
}

std::unique_ptr<db::LiveStore> described_store(Results results) {
  return std::make_unique<DescribedStore>(std::move(results));
}

}  // namespace headroom::sqlserver
