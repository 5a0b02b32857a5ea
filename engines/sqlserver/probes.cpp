#include "engines/sqlserver/probes.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/statistics.h"
#include "db/require.h"
#include "engines/odbc/watchdog.h"
#include "engines/sqlserver/activity.h"
#include "engines/sqlserver/catalog.h"
#include "engines/sqlserver/plan.h"
#include "engines/sqlserver/server.h"
#include "engines/sqlserver/session.h"

namespace headroom::sqlserver {
namespace {

class TsqlProbes final : public db::Probes {
 public:
  explicit TsqlProbes(Connect connect) : probe_(std::move(connect)), results_(probe_.results()) {
    probe_.session();
  }

  // The instance's waits and tempdb are mostly other people's, and the load knows its own timeouts.
  Server server() override {
    Server server = read_server(results_);
    server.driver = driver_of(probe_.session());
    std::erase_if(server.files,
                  [](const StoreFile& file) { return file.kind == StoreFile::Kind::temporary; });
    server.record->seconds.reset();
    server.record->neighbours.clear();
    add_wanted_indexes(results_, server);
    return server;
  }

  // A client sets both limits: no database or login does.
  db::SessionOptions default_timeouts() override { return {}; }

  std::vector<Unseen> unseen() override {
    std::vector<Unseen> spots = results_.unseen();
    if (is_empty_)
      spots.push_back({Evidence::statements, "Query Store has recorded no statement."});
    return spots;
  }

  std::vector<std::string> outside_links() override {
    std::vector<std::string> links;
    for (const Row& row : probe_.ask("probe/outside_links")) {
      links.push_back("a reference to another database in " + row.text("link_name"));
    }
    return links;
  }

  Catalog catalog() override {
    Catalog catalog = read_catalog(results_);
    add_pages(results_.read_or_none("pages"), catalog);
    add_values(probe_.ask("probe/values"), catalog);
    return catalog;
  }

  double store_bytes() override { return probe_.ask("probe/totals").at(0).count("store_bytes"); }

  std::optional<double> lock_waits() override {
    return probe_.ask("probe/totals").at(0).count("lock_waits");
  }

  std::vector<db::StatementCounters> statements() override {
    const Rows store = probe_.ask("collect/query_store");
    const std::string why_not = store.empty() ? "it is off" : why_not_counting(store.front());
    if (!why_not.empty()) {
      throw MeasureError("Query Store does not count the statements of our database: " + why_not);
    }
    const Rows work = probe_.ask("probe/work");
    is_empty_ = work.empty();
    return statements_in(work);
  }

  std::vector<db::BusySession> busy_sessions() override {
    std::vector<db::BusySession> busy;
    for (db::LiveSession& session : look_in(probe_.ask("probe/sessions")).sessions) {
      if (session.state != db::LiveSession::State::idle) busy.push_back(std::move(session.busy));
    }
    return busy;
  }

  // The plan comes as a result of its own, after the statement's.
  std::optional<PlanNode> explain(const std::string& sql, db::Parameters parameters, Duration limit,
                                  std::string& why_not) override {
    db::Session& session = probe_.session();
    db::require(session, "explain", "SET NOCOUNT ON; SET STATISTICS XML ON; BEGIN TRANSACTION");
    db::Result result;
    {
      odbc::Watchdog watchdog(limit, [&] { session.cancel(); });
      watchdog.start();
      result = session.run(sql, parameters, db::Fetch::rows);
    }
    session.run("ROLLBACK", {}, db::Fetch::count);
    session.run("SET STATISTICS XML OFF; SET NOCOUNT OFF", {}, db::Fetch::count);
    if (result.failure) {
      why_not = result.failure->kind == FailureKind::timeout
                    ? "it ran for more than " + format_ms(to_ms(limit))
                    : fmt::format("the server answered with error {}", result.failure->native_code);
      return std::nullopt;
    }
    try {
      const std::vector<PlanNode> plans =
          plans_in(result.rows.empty() ? "" : result.rows[0].at(0).value_or(""));
      if (!plans.empty()) return *std::ranges::max_element(plans, {}, &PlanNode::work);
      why_not = "the server gave no plan";
    } catch (const InputError& error) {
      why_not = error.what();
    }
    return std::nullopt;
  }

  // A rollback does all that a commit does, but does not wait for the log.
  double flush_ms() override {
    constexpr int kCommits = 25;
    const auto run = [&](const std::string& sql) {
      const auto start = Clock::now();
      db::require(probe_.session(), "time a commit", sql);
      return to_ms(Clock::now() - start);
    };
    run("CREATE TABLE headroom_flush (n int)");
    const std::string write =
        "BEGIN TRANSACTION; INSERT /* headroom */ INTO headroom_flush VALUES (1); ";
    std::vector<double> extra(kCommits);
    for (double& ms : extra) ms = run(write + "COMMIT") - run(write + "ROLLBACK");
    run("DROP TABLE headroom_flush");
    return std::max(0.0, median(extra));
  }

  // The server clears deleted rows every few seconds, and counts work as it is done.
  void run_due_maintenance() override {}
  void await_closed_sessions() override {}

 private:
  ProbeConnection probe_;
  Results results_;
  bool is_empty_ = false;  // Query Store, when it was last read
};

}  // namespace

std::unique_ptr<db::Probes> make_probes(Connect connect) {
  return std::make_unique<TsqlProbes>(std::move(connect));
}

}  // namespace headroom::sqlserver
