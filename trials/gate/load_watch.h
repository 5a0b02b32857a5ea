#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "db/engine.h"
#include "trials/gate/migration/runner.h"

namespace headroom::gate {

// The first failure of one class of the load's statements.
struct LoadFailure {
  Clock::time_point at;
  std::string sql;
  Failure failure;
  std::uint64_t count = 0;

  // The statement no longer fits the schema. Unlike a duplicate key, that is never chance.
  bool is_about_schema() const {
    return failure.code.starts_with("42") || failure.code.starts_with("0A") ||
           failure.code.starts_with("3F");
  }
};

// A database that notes how long the load's statements wait and how they fail, while they do.
// Thread-safe.
class LoadWatch final : public db::Database {
 public:
  // Only statements with these class keys can stall: others, such as a background's, may be slow
  // by design.
  LoadWatch(db::Database& database, std::set<std::string> quick_classes, Dialect dialect)
      : database_(database), dialect_(dialect), quick_classes_(std::move(quick_classes)) {}

  db::Connected connect(const db::SessionOptions& options) override;
  bool multiplexes() const override { return database_.multiplexes(); }
  std::unique_ptr<db::Probes> probes() override { return database_.probes(); }
  std::unique_ptr<db::Database> clone() override { return database_.clone(); }
  void checkpoint() override { database_.checkpoint(); }

  // Returns once the load has sent this many more statements, or has ended, or after `patience`.
  void await_calls(std::uint64_t calls, Duration patience);
  void note_load_ended();

  std::uint64_t calls() const;
  // Of the statements that are waiting now.
  Duration longest_wait() const;
  // The longest that any one statement waited within the span.
  Duration stall_in(const Span& span) const;
  std::vector<LoadFailure> failures() const;

 private:
  class Session;
  struct Call {
    Clock::time_point start;
    const std::string* sql = nullptr;
  };

  void begin(const Session* session, const std::string& sql);
  void end(const Session* session, const db::Result& result);
  bool can_stall(const Call& call, Clock::time_point now) const;

  db::Database& database_;
  const Dialect dialect_;
  const std::set<std::string> quick_classes_;
  mutable std::mutex mutex_;
  std::condition_variable progressed_;
  std::map<const Session*, Call> under_way_;
  std::vector<Span> waits_;
  std::map<std::string, LoadFailure> failures_;  // by class key and SQLSTATE
  bool has_ended_ = false;
};

}  // namespace headroom::gate
