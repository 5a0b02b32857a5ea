#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/histogram.h"
#include "model/failure.h"

// A run as the client saw it.
namespace headroom {

// What the server spent. Buffers are pages touched, whether cached or read.
struct Work {
  double buffers = 0;
  double buffers_read = 0;  // the part that was not in the server's cache
  double rows = 0;
  double wal_bytes = 0;
  double temp_bytes = 0;
  double server_ms = 0;
  double io_ms = 0;

  Work& operator+=(const Work& other);
  Work operator*(double factor) const;
};

// Present on an operation whose items (tasks, rows) the load can send in batches of another size.
struct Batch {
  std::int64_t size = 0;        // items in one call; 0 for all at once
  std::uint64_t items = 0;      // asked for in the run, whether or not the call succeeded
  std::uint64_t sequences = 0;  // the runs of calls, one after another, that they took
  std::int64_t largest = 0;     // the most items that one sequence had to get through
  std::string setting;          // the scenario key that sets `size`
};

// One thing that the scheduler does: a named step of the cluster model, or one pass of a script.
// Always: scheduled = ok + failed + skipped.
struct Operation {
  std::string name;
  bool background = false;
  std::uint64_t scheduled = 0;
  std::uint64_t ok = 0;
  std::uint64_t failed = 0;   // gave up, after any retries
  std::uint64_t skipped = 0;  // too late to start, or cut off by the end of the run
  std::uint64_t retries = 0;
  FailureCounts errors;  // every failed try
  std::string first_error;
  double wasted_ms = 0;  // spent on failed tries
  Histogram latency_ms;  // from the scheduled time, with queueing and retries; all that started
  Histogram service_ms;  // the successful try alone, with its connecting
  // Totals over successful tries. Round trips count BEGIN and COMMIT; commits, only those that
  // wrote.
  std::uint64_t round_trips = 0;
  std::uint64_t commits = 0;
  std::uint64_t connections_opened = 0;
  double connecting_ms = 0;
  std::optional<Work> work;  // for one operation, on average
  std::optional<Batch> batch;
  bool serial = false;  // the client has only one under way at a time, however large its pool
  // The passes of the true mix that each measured pass stands for. Below 1 where a rare operation
  // was made to run, and above 1 where only some of a log's were sent.
  double weight = 1;
};

// A wait that the scheduler's users feel, such as turn-around. It can span many operations.
struct UserWait {
  std::string name;
  std::string description;  // "from a job's submission until it is validated"
  Histogram ms;
  // Waits that had not ended with the run. They are in `ms` with their time so far, which makes
  // its figures lower bounds.
  std::uint64_t unfinished = 0;
  std::optional<double> objective_ms;  // for the 95th percentile

  bool misses_objective() const {
    return objective_ms && !ms.empty() && ms.quantile(0.95) > *objective_ms;
  }
};

// How the load's client side was set. A timeout that is not set is empty.
struct Client {
  int connections = 0;
  bool pooled = false;      // operations share the connections, so their number can be tuned
  bool reconnects = false;  // some or all operations open a connection of their own
  bool open_loop = false;   // arrivals do not wait for earlier operations
  double connect_delay_ms = 0;
  double added_round_trip_ms = 0;
  std::optional<double> statement_timeout_ms;  // from a flag, a script's own SET, or the database
  std::optional<double> lock_timeout_ms;
  std::optional<double> connect_timeout_ms;
  std::optional<int> retry_limit;  // empty: no limit
  double retry_backoff_ms = 0;
};

// One slice of the time series. Times count from the start of the load, warm-up included.
struct Tick {
  double at_seconds = 0;  // the slice's end
  double per_second = 0;
  std::optional<double> p50_ms;
  std::optional<double> p99_ms;
  std::uint64_t errors = 0;   // failed tries
  std::uint64_t backlog = 0;  // operations that are due and have not started
};

struct PhaseSpan {
  std::string name;
  double from_seconds = 0;
  double to_seconds = 0;
  bool measured = true;
};

struct FaultOutcome {
  std::string kind;  // "drop", "lost-commit", "restart", "pause"
  double at_seconds = 0;
  double lasted_seconds = 0;
  std::uint64_t errors = 0;  // failed tries from its start until recovery
  // From its start until operations succeed again with no new error and no backlog. Empty where
  // that never happened.
  std::optional<double> recovery_seconds;
  std::string note;  // why it had no effect, where it had none
};

// How true a run was to the server log that it replayed. All counts are of statements.
struct ReplayOutcome {
  std::uint64_t recorded = 0;  // in the log, and fit to replay
  std::uint64_t sent = 0;      // in this run, warm-up included
  // Of those, the ones that the server refused. Timeouts and deadlocks are not among them.
  std::uint64_t failed = 0;
  std::map<std::string, std::uint64_t> failures;  // by message, without its values
  std::map<std::string, std::uint64_t> left_out;  // in the log but never sent, by reason
  std::vector<std::string> notes;                 // what had to be assumed
  std::optional<std::string> invalid;             // why the run says nothing of the real load
};

struct Load {
  double seconds = 0;          // measured time
  double per_second = 0;       // successful foreground operations
  Histogram lag_ms;            // how late the generator itself was; empty in a closed loop
  double generator_cores = 0;  // processor time that we used, per second
  std::optional<std::string> generator_limit;  // why we, not the server, were the limit
  Histogram pool_wait_ms;                      // for a free connection; empty without a pool
  double mean_busy_connections = 0;
  int peak_busy_connections = 0;
  std::optional<std::uint64_t> tasks_finished;
  std::optional<std::uint64_t> ran_dry_after;  // passes, after which the writes found no rows
  std::vector<Tick> timeline;
  std::vector<PhaseSpan> phases;
  std::vector<FaultOutcome> faults;
  std::optional<std::uint64_t>
      tasks_submitted;  // in jobs that came due, whether or not they got in
  std::optional<std::uint64_t> tasks_validated;
  std::optional<std::uint64_t> jobs_ended;
  std::optional<ReplayOutcome> replay;
};

struct InvariantCheck {
  std::string name;  // "no task ran twice"
  std::uint64_t violations = 0;
};

}  // namespace headroom
