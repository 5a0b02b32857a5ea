#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include <boost/random/linear_congruential.hpp>

#include "db/engine.h"
#include "loadgen/meter.h"
#include "loadgen/retry.h"

namespace headroom::loadgen {

struct CallerOptions {
  db::SessionOptions session;
  Duration connect_delay{};  // added to each connection opened during the load
  std::uint64_t seed = 0;
  bool background = false;
  Recorder* recorder = nullptr;  // that of another caller on its thread; null for one of its own
};

// What a statement does to its transaction, as far as its text tells. `unseen` is a change that no
// count of rows shows, such as DDL or a call of the store's own function.
enum class Writes { nothing, maybe, unseen, rows, commit };
Writes writes_of(std::string_view sql);

// A statement to send.
struct Outgoing {
  std::size_t id = 0;  // from Meter::add_statement
  const std::string& sql;
  db::Parameters parameters;
  std::optional<std::size_t> slot;  // where to keep it prepared; empty to send it as it is
  Writes writes = Writes::nothing;
  db::Fetch fetch = db::Fetch::count;
};

// An operation to perform.
struct Call {
  std::size_t operation = 0;  // from Meter::add_operation
  Clock::time_point due;
  bool own_connection = false;
  bool idempotent = false;  // safe to retry when its commit may have happened
};

using SqlBySlot = std::map<std::size_t, std::string>;

enum class Ending { ok, failed, skipped };

// One client thread's connection: it connects, retries, and records each try. Only cut_off() is
// thread-safe.
class Caller {
 public:
  Caller(db::Database& database, const CallerOptions& options, Meter& meter, Retries& retries);

  Recorder& recorder() { return recorder_; }
  // Connects ahead of the load, and prepares these statements. Throws MeasureError.
  void open(const SqlBySlot& statements = {});
  // The next operation connects anew, and counts that as its own time.
  void close() { replace(kept_, nullptr); }
  void publish_counters();

  // Runs `body(retry)` until none of its statements fails or the policy gives up. The caller has
  // counted the operation as scheduled.
  template <class Body>
  Ending perform(const Call& call, const Body& body) {
    begin();
    for (int retry = 0;; ++retry) {
      if (begin_try(call)) body(retry);
      if (const std::optional<Ending> ending = end_try(call, retry)) return *ending;
    }
  }

  // For a body. After a failure, the rest of the try's statements fail without being sent.
  db::Result send(const Outgoing& statement);
  // For a statement of our own, which is not tallied and may fail.
  void send_aside(const std::string& sql) { session_->run(sql, {}, db::Fetch::count); }
  void fail(Failure failure) { failure_ = std::move(failure); }
  bool in_transaction() const { return session_->in_transaction(); }
  bool failed() const { return failure_.has_value(); }

  // False where the caller was cut off meanwhile.
  bool sleep_until(Clock::time_point time);

  // Ends the operation under way as skipped. May have to be repeated, since a cancel that arrives
  // between two statements is lost.
  void cut_off();
  bool is_cut_off() const { return cut_.stop_requested(); }
  void resume() { cut_ = {}; }

 private:
  struct Try {
    Clock::time_point start;
    std::uint64_t round_trips = 0;
    std::uint64_t commits = 0;
    std::optional<Duration> connecting;
    bool has_written = false;  // in the open transaction
  };

  void begin();
  bool begin_try(const Call& call);
  std::optional<Ending> end_try(const Call& call, int retry);
  Ending end(const Call& call, Ending ending, Clock::time_point now);
  void connect(bool own_connection);
  void release(bool own_connection);
  // True where the session is to catch this call's plan.
  bool sample(const Outgoing& statement);
  void record(const Outgoing& statement, const db::Result& result, double ms);
  void replace(std::unique_ptr<db::Session>& held, std::unique_ptr<db::Session> with);

  db::Database& database_;
  CallerOptions options_;
  Meter& meter_;
  Recorder& recorder_;
  Retries& retries_;
  boost::random::minstd_rand jitter_;
  std::stop_source cut_;

  std::mutex sessions_mutex_;  // lets cut_off() use a session that may be replaced
  std::unique_ptr<db::Session> kept_;
  std::unique_ptr<db::Session> own_;
  db::Session* session_ = nullptr;  // one of the two, during a try
  Try try_;
  std::optional<Failure> failure_;
  std::vector<std::uint64_t> calls_;  // by statement, where plans are caught
};

}  // namespace headroom::loadgen
