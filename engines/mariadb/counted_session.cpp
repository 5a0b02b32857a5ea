#include "engines/mariadb/counted_session.h"

#include <functional>
#include <unordered_map>

#include "base/text.h"
#include "db/require.h"
#include "engines/mariadb/session.h"
#include "sql/kinds.h"
#include "sql/mask.h"

namespace headroom::mariadb {
namespace {

using db::Fetch;
using db::Parameters;
using db::Result;
using Send = std::function<Result()>;

bool mentions(const std::string& sql, std::string_view words) {
  return lower_case(sql).find(words) != std::string::npos;
}

class CountedSession : public Session {
 public:
  CountedSession(Host& host, std::string database, const db::SessionOptions& options,
                 std::atomic<bool>& reads_committed)
      : Session(host.connection_string(database), host.flavour(), options),
        ledger_(host.ledger()),
        database_(std::move(database)),
        reads_committed_(reads_committed) {
    if (options.read_committed) reads_committed_ = true;
  }

  Result execute(std::size_t slot, const std::string& sql, Parameters parameters,
                 Fetch fetch) override {
    return watched(sql, [&] { return Session::execute(slot, sql, parameters, fetch); });
  }

 protected:
  Result run_one(const std::string& sql, Parameters parameters, Fetch fetch) override {
    return watched(sql, [&] { return Session::run_one(sql, parameters, fetch); });
  }

  Result run_uncounted(std::string_view sql, Fetch fetch = Fetch::count) {
    return Session::run_one(std::string(sql), {}, fetch);
  }

  void enter(const db::StatementCounters& call) { ledger_.add(database_, call); }

 private:
  virtual Result counted(const std::string& sql, const Send& send) = 0;

  Result watched(const std::string& sql, const Send& send) {
    if (lower_case(sql.substr(0, 4)) == "set " && mentions(sql, "committed"))
      reads_committed_ = true;
    return counted(sql, send);
  }

  Ledger& ledger_;
  std::string database_;
  std::atomic<bool>& reads_committed_;
};

class LoggedSession final : public CountedSession {
 public:
  using CountedSession::CountedSession;

  void start() { run_uncounted(kStartLogging); }
  void publish_counters() override { run_uncounted(kFlushMark); }

 private:
  Result counted(const std::string& sql, const Send& send) override {
    Result result = send();
    if (flavour().logs_pages) {
      if (!result.ok() && !broken()) run_uncounted(kFailureMark);
    } else if (result.ok() && result.row_count > 0 && is_write(scan(sql, flavour().dialect))) {
      const auto rows = static_cast<double>(result.row_count);
      enter({.sql = sql, .work = {.buffers = rows, .rows = rows}});
    }
    return result;
  }
};

// Reading the counters takes two round trips more, so most quick calls are taken to have cost what
// the last sampled one of their class did.
class SampledSession final : public CountedSession {
 public:
  SampledSession(Host& host, std::string database, const db::SessionOptions& options,
                 std::atomic<bool>& reads_committed)
      : CountedSession(host, std::move(database), options, reads_committed),
        has_added_latency_(options.proxy_port.has_value()) {}

 private:
  struct Sampling {
    std::uint64_t calls = 0;
    double rows = 0;
    bool is_slow = false;
  };

  Result counted(const std::string& sql, const Send& send) override {
    // Primes, so as not to keep step with the load.
    const std::uint64_t stride = has_added_latency_ ? 101 : 13;
    constexpr double kSlowMs = 5;
    constexpr double kSlowLooks = 5;
    const auto [entry, is_new] = classes_.try_emplace(class_key(sql, flavour().dialect));
    // A look at the counters would change what these return.
    if (is_new && (mentions(sql, "row_count") || mentions(sql, "found_rows"))) may_look_ = false;
    Sampling& sampling = entry->second;
    const bool samples = may_look_ && (sampling.calls++ % stride == 0 || sampling.is_slow);
    const auto look_start = Clock::now();
    const std::optional<double> before = samples ? rows_handled() : std::nullopt;

    const auto start = Clock::now();
    Result result = send();
    const double ms = to_ms(Clock::now() - start);
    if (!result.ok()) return result;
    if (const std::optional<double> after = before ? rows_handled() : std::nullopt) {
      sampling.rows = *after - *before;
      // Over a slow link, or on a busy server, the look is as slow as any quick call.
      const double slow_ms = std::max(kSlowMs, kSlowLooks * to_ms(start - look_start));
      sampling.is_slow = !has_added_latency_ && ms > slow_ms && sampling.rows > 0;
    }
    enter({.sql = sql,
           .calls = 1,
           .work = {.buffers = sampling.rows,
                    .rows = static_cast<double>(result.row_count),
                    .server_ms = ms}});
    return result;
  }

  std::optional<double> rows_handled() {
    const Result status = run_uncounted("SHOW SESSION STATUS LIKE 'Handler%'", Fetch::rows);
    if (!status.ok()) return std::nullopt;
    double rows = 0;
    for (const db::Row& row : status.rows) {
      if (counts_rows_handled(*row[0])) rows += db::number(row[1]);
    }
    return rows;
  }

  bool has_added_latency_;
  bool may_look_ = true;
  std::unordered_map<std::string, Sampling> classes_;
};

}  // namespace

bool counts_rows_handled(std::string_view counter) {
  return counter.starts_with("Handler_read_") || counter == "Handler_icp_attempts" ||
         counter == "Handler_write" || counter == "Handler_update" || counter == "Handler_delete";
}

db::Connected connect_counted(Host& host, const std::string& database,
                              const db::SessionOptions& options,
                              std::atomic<bool>& reads_committed) {
  // Otherwise a search that tests a whole index could count as one row.
  std::vector<std::string> settings;
  if (!host.flavour().counts_pushed_conditions) settings.emplace_back(kNoPushedConditions);
  if (!host.slow_log()) {
    return Session::connect(
        std::make_unique<SampledSession>(host, database, options, reads_committed), settings);
  }
  auto session = std::make_unique<LoggedSession>(host, database, options, reads_committed);
  LoggedSession& logged = *session;
  db::Connected connected = Session::connect(std::move(session), settings);
  if (connected.session) logged.start();
  return connected;
}

}  // namespace headroom::mariadb
