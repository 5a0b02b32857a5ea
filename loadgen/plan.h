#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/units.h"
#include "loadgen/share.h"
#include "model/change.h"
#include "model/load.h"

namespace headroom::loadgen {

// The client-side steps of a change, as overrides of the workload's own settings.
struct Adjustments {
  bool reuse_connections = false;
  bool end_held_transactions = false;
  std::optional<int> pool_size;
  std::map<std::string, std::int64_t> batch_sizes;  // by operation
  std::optional<Duration> statement_timeout;        // zero lifts the limit
  std::optional<Duration> lock_timeout;
  std::optional<Duration> connect_timeout;
  // A steady rate in place of the workload's own, with its phases gone: tasks a second for the
  // cluster, passes a second for scripts. Zero is as fast as the connections can go.
  std::optional<double> rate;
  std::optional<int> clients;                        // scripts; the cluster has `pool_size`
  std::map<std::string, std::string> scenario_keys;  // as for --set
  bool read_committed = false;
  std::vector<Rewrite> rewrites;
};

Adjustments adjustments_of(const Change& change);

// How much of a workload to run, and how.
struct Plan {
  // Measuring ends at whichever comes first. With neither, the workload's own length holds.
  std::optional<Duration> duration;
  std::optional<std::uint64_t> passes;  // of all clients together; scripts only

  // However rare a script or a log's class is, it runs this often. Operation::weight makes up for
  // it.
  std::uint64_t fewest_passes = 0;
  // So do backgrounds that repeat. With `skips_idle_time`, scripts do not sleep,
  // unless that is how one that runs once holds its transaction.
  bool runs_everything = false;
  // Of a log, in place of passes and warm-up: a selection from all of its length that took about
  // this long there. After `duration`, only what `fewest_passes` asks for is still sent.
  std::optional<Duration> excerpt;
  // What fails only in the replay of a log is not counted as a failed operation.
  bool sets_flaws_aside = false;

  std::uint64_t warm_up_passes = 0;  // scripts
  std::optional<Duration> warm_up;   // scenarios; empty for their own

  int parts = 1;  // of equal length; the observer is called after each
  // Only counts of work matter: idle time, pacing and added delays are skipped.
  bool skips_idle_time = false;
  bool is_trial = false;
  bool with_faults = false;
  bool checks_invariants = false;
  std::optional<Duration> added_round_trip;  // in place of the workload's own
  Duration grace = std::chrono::seconds(2);  // for operations that are under way at the end
  Adjustments adjustments;
  std::optional<std::uint64_t> seed;  // in place of the workload's own
  Share share;
  bool catches_plans = false;  // and sample calls: see SentStatement
};

// Calls from a run to whoever measures it. Only on_tick can overlap with another.
struct Observer {
  // Background scripts have started and the store has been aged.
  std::function<void()> on_ready = [] {};
  // The warm-up is over. The foreground load waits, and its counters are published.
  std::function<void()> on_start = [] {};
  // With the successful foreground operations since on_start. Scripts wait; scenarios run on.
  std::function<void(std::uint64_t)> on_part = [](std::uint64_t) {};
  // The load has ended and all its sessions are closed.
  std::function<void()> on_end = [] {};
  std::function<void(const Tick&)> on_tick = [](const Tick&) {};
};

}  // namespace headroom::loadgen
