#pragma once

#include <atomic>
#include <deque>

#include "loadgen/capture/capture_run.h"
#include "loadgen/capture/dispatcher.h"
#include "loadgen/script_client.h"

namespace headroom::capture {

// A script as one run sends it.
struct KindInRun {
  struct Statement {
    std::size_t id = 0;  // for the meter
    Wording wording;
    loadgen::Writes writes = loadgen::Writes::nothing;
    bool is_prepared = false;
    bool as_text = false;
    bool sets_timeout = false;
  };

  KindInRun(const PreparedCapture& prepared, std::size_t kind, const loadgen::Stage& stage);

  const Script& script;
  std::size_t operation;
  std::vector<Statement> statements;
  bool writes = false;
  std::atomic<std::uint64_t> passes = 0;
};

// Keeps backlogs at their size, on a connection that is no part of the load. Thread-safe.
class Refiller {
 public:
  Refiller(const Supply& supply, db::Database& database) : supply_(supply), database_(database) {}

  void note(const Command& refill, std::size_t rows_claimed);

 private:
  const Supply& supply_;
  db::Database& database_;
  std::mutex mutex_;
  std::map<const Command*, double> owed_;
  std::unique_ptr<db::Session> session_;
};

// What the clients of one run share.
struct Shared {
  const PreparedCapture& prepared;
  const loadgen::Stage& stage;
  std::deque<KindInRun> kinds;
  Board board;
  Refiller refiller;
  loadgen::Retries retries;
  std::atomic<std::uint64_t> passes = 0;
};

// One connection.
class CaptureClient final : private Sender {
 public:
  CaptureClient(Shared& shared, std::uint64_t seed);

  loadgen::Caller& caller() { return caller_; }
  const loadgen::DryWatch& dry_watch() const { return dry_watch_; }
  loadgen::Ending run(const Dispatcher::Start& start, Dispatcher& dispatcher);

 private:
  std::optional<db::Result> send(std::size_t number, const std::vector<db::Row>& values) override;
  bool sleep(double ms) override;

  Shared& shared_;
  loadgen::Caller caller_;
  Pass::Random random_;
  loadgen::DryWatch dry_watch_;
  bool is_set_up_ = false;
  // Of the pass under way.
  KindInRun* kind_ = nullptr;
  std::uint64_t pass_of_kind_ = 0;
  std::uint64_t pass_ = 0;
};

}  // namespace headroom::capture
