#include "advisors/bottleneck/signs.h"

#include <algorithm>

#include "advisors/timing.h"
#include "base/units.h"
#include "model/traits.h"

namespace headroom::advisors {
namespace {

constexpr double kFullPool = 0.8;
constexpr double kFullHost = 0.8;
constexpr double kSharedHost = 0.25;  // the kernel's own work for a load stays well under this

void add_client_side(const Run& run, Signs& signs) {
  const double ms = run.load.seconds * 1000;
  for (const Operation& operation : run.operations) {
    if (operation.background) continue;
    signs.round_trips_per_second += ratio(operation.round_trips, run.load.seconds);
    signs.commits_per_second += ratio(operation.commits, run.load.seconds);
    signs.connecting += ratio(operation.connecting_ms, ms);
    if (!operation.serial) continue;
    // Latency covers a call that the end of the run cut off, but also the wait for a connection.
    const double queued_ms =
        run.load.pool_wait_ms.mean() * static_cast<double>(operation.latency_ms.count());
    const double own_ms = std::max(operation.service_ms.sum() + operation.wasted_ms,
                                   operation.latency_ms.sum() - queued_ms);
    signs.serial = &operation;
    signs.serial_use = std::min(1.0, ratio(own_ms, ms));
  }
  if (const UserWait* behind = run.find_user_wait("validation")) {
    signs.waiting_behind_serial = behind->unfinished;
  }
  if (run.connection) {
    signs.round_trip_ms = run.connection->round_trip_ms;
    signs.flush_ms = run.server.durable ? run.connection->flush_ms.value_or(0) : 0;
  }
}

// Shares out the connections' time, the surest figures first.
void add_time_spent(const Run& run, Signs& signs) {
  const auto sessions = [&](WaitKind kind) {
    return ratio(samples_of(run.activity, kind), run.activity.looks);
  };
  const double flushing = sessions(WaitKind::log_flush) + sessions(WaitKind::replica);
  const double in_server = sessions(WaitKind::processor) + sessions(WaitKind::lock) +
                           sessions(WaitKind::latch) + sessions(WaitKind::data_io) + flushing;
  signs.sampled = !run.activity.waits.empty();
  // The client's figure lacks operations that never ended.
  signs.busy =
      std::max(run.load.mean_busy_connections, std::min<double>(signs.connections, in_server));

  double left = signs.busy;
  const auto take = [&](double wanted) {
    const double taken = std::min(wanted, left);
    left -= taken;
    return taken;
  };
  signs.connecting = take(signs.connecting);
  signs.network = take(signs.round_trips_per_second * signs.round_trip_ms / 1000);
  signs.locks = take(sessions(WaitKind::lock));
  // The session that does the flushing may not show as waiting, so its cost is also reckoned.
  const bool may_flush = flushing > 0 || !signs.sampled || signs.connections <= 2;
  const double reckoned = may_flush ? signs.commits_per_second * signs.flush_ms / 1000 : 0;
  signs.flush = take(std::max(flushing, reckoned));
  signs.reads = take(std::max(sessions(WaitKind::data_io),
                              ratio(run.total_work().io_ms, run.load.seconds * 1000)));
  signs.latches = take(sessions(WaitKind::latch));
  if (signs.sampled) {
    signs.processor = take(sessions(WaitKind::processor));
  } else if (run.host && run.host->server != HostUsage::Server::remote) {
    const HostUsage& host = *run.host;
    const bool is_inside = host.server == HostUsage::Server::embedded;
    signs.processor = take(is_inside ? host.generator_cores.mean
                                     : host.busy_cores.mean - host.generator_cores.mean);
  } else {
    signs.processor = take(left);
  }
  // SQLite has one writer at a time, and the others sleep until it is done.
  if (!traits_of(run.server.dialect).row_locks && signs.connections > 1) signs.locks += take(left);
  signs.elsewhere = left;
  signs.asleep = take(sessions(WaitKind::sleep));
}

std::optional<Signs::Cores> cores_of(const HostUsage& host, const Signs& signs) {
  if (host.server == HostUsage::Server::remote || host.cores <= 0) return std::nullopt;
  Signs::Cores cores{host.cores, host.server_cores.mean, host.generator_cores.mean,
                     host.other_cores.mean};
  if (host.server == HostUsage::Server::embedded) std::swap(cores.server, cores.generator);
  if (host.server == HostUsage::Server::local) {
    // It can have used no more cores than it had connections that were not waiting.
    cores.server = std::min(cores.other, signs.processor + signs.network + signs.connecting);
    cores.other -= cores.server;
  }
  return cores;
}

}  // namespace

double Signs::share(double connections_at_it) const { return ratio(connections_at_it, busy); }
bool Signs::pool_is_full() const { return pool_use >= kFullPool; }
bool Signs::host_is_full() const { return cores && cores->use() >= kFullHost; }
bool Signs::host_is_shared() const { return cores && cores->other >= kSharedHost * cores->all; }

Signs signs_of(const Run& run) {
  Signs signs{.connections = run.client.connections};
  add_client_side(run, signs);
  add_time_spent(run, signs);
  signs.pool_use = std::min(1.0, ratio(signs.busy, signs.connections));
  const Work work = run.total_work();
  signs.miss_share = ratio(work.buffers_read, work.buffers);
  if (run.host) signs.cores = cores_of(*run.host, signs);
  return signs;
}

}  // namespace headroom::advisors
