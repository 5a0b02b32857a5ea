#include "engines/mariadb/probes/probes.h"

#include <thread>

#include "base/statistics.h"
#include "db/require.h"
#include "engines/mariadb/counted_session.h"
#include "engines/mariadb/probes/catalog.h"
#include "engines/mariadb/probes/plan.h"
#include "engines/mariadb/probes/server_state.h"

namespace headroom::mariadb {
namespace {

// Parsing takes from the load, so during a run the log is read only to keep it from filling the
// disk.
constexpr std::size_t kMostUnreadBytes = 64 << 20;

class MariadbProbes final : public db::Probes {
 public:
  MariadbProbes(Host& host, std::string database, const std::atomic<bool>& reads_committed)
      : host_(host),
        database_(std::move(database)),
        reads_committed_(reads_committed),
        probe_(host.connection_string(database_), host.flavour()) {}

  // Its counters run from the first reading of the statements.
  Server server() override {
    Server server = read_server(probe_);
    server.is_private = is_private();
    if (is_private()) server.cores = static_cast<int>(std::thread::hardware_concurrency());
    server.work_unit = is_private() && host_.flavour().logs_pages ? kLoggedUnit : kSampledUnit;
    if (reads_committed_) server.settings["transaction_isolation"] = "READ-COMMITTED";
    for (auto& [name, value] : server.counters) {
      const bool is_gauge = name == "Max_used_connections" || name == "Innodb_history_list_length";
      const double earlier = is_gauge ? 0 : counter(counters_at_start_, name).value_or(0);
      if (value >= earlier) value -= earlier;
    }
    return server;
  }

  db::SessionOptions default_timeouts() override {
    return mariadb::default_timeouts(read_server(probe_));
  }

  std::vector<Unseen> unseen() override {
    std::vector<Unseen> gaps = catalog_gaps_;
    if (!is_private() || !host_.flavour().logs_pages) {
      gaps.push_back({Evidence::files, host_.flavour().product() +
                                           " does not show when a session waits for a data file."});
    }
    if (is_private()) return gaps;
    gaps.push_back({Evidence::index_pages,
                    "InnoDB shows how full pages are only by walking the buffer pool, which we "
                    "spare your server."});
    if (!sees_transactions(probe_)) {
      gaps.push_back({Evidence::locks,
                      "The login cannot see transactions and their locks. GRANT PROCESS ON *.* "
                      "would let it."});
    }
    return gaps;
  }

  std::vector<std::string> outside_links() override {
    std::vector<std::string> links;
    for (const db::Row& row : probe_.ask("outside_links")) links.push_back(text(row[0]));
    return links;
  }

  Catalog catalog() override {
    Catalog catalog = read_catalog(probe_, catalog_gaps_);
    if (is_private()) add_densities(probe_, catalog);
    return catalog;
  }

  double store_bytes() override {
    double bytes = 0;
    for (const db::Row& row : probe_.ask("tables"))
      bytes += db::number(row[2]) + db::number(row[3]);
    return bytes;
  }

  std::vector<db::StatementCounters> statements() override {
    if (counters_at_start_.empty()) counters_at_start_ = read_counters(probe_);
    if (host_.slow_log()) host_.slow_log()->drain();
    return host_.ledger().totals(database_);
  }

  std::vector<db::BusySession> busy_sessions() override {
    if (host_.slow_log()) host_.slow_log()->drain(kMostUnreadBytes);
    std::vector<db::BusySession> busy;
    for (const db::LiveSession& session : watch_.look(probe_).sessions) {
      if (session.state != db::LiveSession::State::idle) busy.push_back(session.busy);
    }
    return busy;
  }

  std::optional<PlanNode> explain(const std::string& sql, db::Parameters parameters, Duration limit,
                                  std::string& why_not) override {
    if (reads_committed_) probe_.run("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
    return analyze_statement(probe_, sql, parameters, limit, why_not);
  }

  // The flush cannot be turned off for one session, so we compare with a write that is not yet
  // committed.
  double flush_ms() override {
    constexpr int kSamples = 21;
    const auto median_write_ms = [&] {
      std::vector<double> times;
      for (int n = 0; n < kSamples; ++n) {
        const auto start = Clock::now();
        probe_.run("UPDATE headroom_flush_probe SET n = n + 1");
        times.push_back(to_ms(Clock::now() - start));
      }
      return median(times);
    };
    probe_.run("DROP TABLE IF EXISTS headroom_flush_probe");
    probe_.run("CREATE TABLE headroom_flush_probe (id int PRIMARY KEY, n int) ENGINE = InnoDB");
    probe_.run("INSERT INTO headroom_flush_probe VALUES (1, 0)");
    const double committed = median_write_ms();
    probe_.run("START TRANSACTION");
    const double uncommitted = median_write_ms();
    probe_.run("ROLLBACK");
    probe_.run("DROP TABLE headroom_flush_probe");
    return std::max(0.0, committed - uncommitted);
  }

  // InnoDB purges all the time, by itself.
  void run_due_maintenance() override {}
  // Sessions publish their counters before they close.
  void await_closed_sessions() override {}

  // Of the whole server.
  std::optional<double> lock_waits() override {
    return counter(read_counters(probe_), "Innodb_row_lock_waits");
  }

 private:
  bool is_private() const { return host_.files().has_value(); }

  Host& host_;
  std::string database_;
  const std::atomic<bool>& reads_committed_;
  ProbeConnection probe_;
  SessionWatch watch_;
  std::vector<Unseen> catalog_gaps_;
  Counters counters_at_start_;
};

}  // namespace

std::unique_ptr<db::Probes> make_probes(Host& host, const std::string& database,
                                        const std::atomic<bool>& reads_committed) {
  return std::make_unique<MariadbProbes>(host, database, reads_committed);
}

}  // namespace headroom::mariadb
