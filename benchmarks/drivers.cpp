// The ODBC session against the libpqxx one, in turn on one private PostgreSQL.

#include <array>
#include <atomic>

#include <benchmark/benchmark.h>

#include "base/error.h"
#include "base/statistics.h"
#include "engines/postgres/odbc_session.h"
#include "loadgen/proxy/proxy.h"
#include "tests/support/postgres_target.h"

namespace headroom::postgres {
namespace {

constexpr int kPassesInTurn = 100;
constexpr int kJobs = 10'000;

// Every statement but BEGIN and COMMIT takes a job's id.
using Statements = std::vector<std::string>;

const Statements kLookUp{"SELECT state, attempt FROM jobs WHERE id = $1"};
const Statements kTransaction{
    "BEGIN", "UPDATE jobs SET state = 'running' WHERE id = $1 RETURNING id, attempt",
    "INSERT INTO events VALUES ($1, now())",
    "UPDATE jobs SET state = 'queued', attempt = attempt + 1 WHERE id = $1", "COMMIT"};

class Server {
 public:
  Server() {
    db::require(
        *connect(false, {}), "build the store",
        "CREATE TABLE jobs AS SELECT generate_series(1, " + std::to_string(kJobs) +
            ") AS id, 'queued' AS state, 0 AS attempt; ALTER TABLE jobs ADD PRIMARY KEY (id);"
            "CREATE TABLE events (job int, happened_at timestamptz); ANALYZE");
  }

  int port() const { return std::stoi(server_.conninfo().at("port")); }

  std::unique_ptr<db::Session> connect(bool through_odbc, const db::SessionOptions& options) const {
    db::Connected connected = through_odbc
                                  ? connect_through_odbc(server_.target(), "postgres", options)
                                  : postgres::connect(server_.conninfo(), options);
    if (connected.failure) throw MeasureError(connected.failure->message);
    return std::move(connected.session);
  }

 private:
  // Waiting for the disk would hide the driver.
  tests::PostgresTarget server_{{.settings = {{"synchronous_commit", "off"}}}};
};

// Returns the seconds that they took.
double run_passes(db::Session& session, const Statements& statements) {
  static int job = 0;
  const auto start = Clock::now();
  for (int pass = 0; pass < kPassesInTurn; ++pass) {
    const db::Row id{std::to_string(++job % kJobs + 1)};
    for (std::size_t slot = 0; slot < statements.size(); ++slot) {
      const bool takes_id = statements[slot].find('$') != std::string::npos;
      const db::Result result = session.execute(slot, statements[slot],
                                                takes_id ? id : db::Parameters(), db::Fetch::rows);
      if (result.failure) throw MeasureError(result.failure->message);
    }
  }
  return to_seconds(Clock::now() - start);
}

// On the wire: how often the server says that it is ready for more, once all is prepared.
double round_trips_of_a_pass(const Server& server, bool through_odbc,
                             const Statements& statements) {
  using namespace std::string_view_literals;
  std::atomic<int> replies = 0;
  const auto count = [&](std::string_view bytes) {
    constexpr std::string_view kReady = "Z\0\0\0\5"sv;
    for (std::size_t at = 0; (at = bytes.find(kReady, at)) != std::string::npos; ++at) ++replies;
    return false;
  };
  loadgen::Proxy proxy({.host = "127.0.0.1", .port = server.port(), .acknowledges_commit = count});
  proxy.lose_commit_replies(1);  // so that it shows us each reply; none is lost
  const auto session = server.connect(through_odbc, {.proxy_port = proxy.port()});
  run_passes(*session, statements);
  replies = 0;
  run_passes(*session, statements);
  return ratio(replies.load(), kPassesInTurn);
}

void odbc_against_libpqxx(benchmark::State& state, const Statements& statements) {
  const Server server;
  const std::array sessions{server.connect(true, {}), server.connect(false, {})};
  std::vector<double> odbc;
  std::vector<double> libpqxx;
  for ([[maybe_unused]] auto turn : state) {
    odbc.push_back(run_passes(*sessions[0], statements));
    libpqxx.push_back(run_passes(*sessions[1], statements));
  }
  state.counters["odbc_per_second"] = kPassesInTurn / median(odbc);
  state.counters["libpqxx_per_second"] = kPassesInTurn / median(libpqxx);
  state.counters["ratio"] = median(libpqxx) / median(odbc);
  state.counters["odbc_round_trips"] = round_trips_of_a_pass(server, true, statements);
  state.counters["libpqxx_round_trips"] = round_trips_of_a_pass(server, false, statements);
}
BENCHMARK_CAPTURE(odbc_against_libpqxx, look_up, kLookUp)->Iterations(300);
BENCHMARK_CAPTURE(odbc_against_libpqxx, transaction, kTransaction)->Iterations(100);

}  // namespace
}  // namespace headroom::postgres
