#include "advisors/bottleneck/bottleneck.h"

#include <algorithm>
#include <array>

#include "advisors/bottleneck/explanation.h"
#include "advisors/bottleneck/signs.h"

namespace headroom::advisors {
namespace {

constexpr double kMost = 0.5;
constexpr double kAddedLatencyMs = 1;  // a round trip beyond the machine room
constexpr double kSlowMs = 5;          // a round trip or a flush that no design should have to hide
constexpr int kTinyPool = 2;
constexpr double kSlowLinkBytesPerSecond = 12.5e6;

// It never rests, or it rests only before the job that stopped it, while connections stand free.
bool serial_is_stuck(const Signs& signs) {
  const double enough = signs.waiting_behind_serial >= 3 ? 0.55 : 0.85;
  return signs.serial_use >= enough && !signs.pool_is_full() &&
         (!signs.load_fills_host() || signs.serial_use >= 0.9);
}

bool generator_is_behind(const Run& run, const Signs& signs) {
  if (run.host && run.host->server == HostUsage::Server::embedded) return false;
  if (signs.load_fills_host()) return signs.cores->generator > signs.cores->server;
  // On a shared host everything is late, and that is not the generator's doing.
  if (!run.load.generator_limit || signs.host_is_shared()) return false;
  return !signs.pool_is_full() || signs.share(signs.elsewhere) >= kMost;
}

bool cache_misses(const Run& run, const Signs& signs) {
  const bool goes_to_disk = signs.miss_share >= 0.02 || run.total_work().temp_bytes > 0;
  return goes_to_disk && signs.reads >= 0.3 * (signs.busy - signs.locks) && signs.reads > 0;
}

// A slow link or disk is the cause even where most sessions queue for the locks held across it.
std::optional<Resource> slow_wait(const Signs& signs) {
  if (signs.load_fills_host()) return std::nullopt;
  const double most = kMost * (signs.busy - signs.locks);
  const bool is_tiny = signs.connections <= kTinyPool && signs.pool_is_full();
  if (signs.network > most && signs.round_trip_ms >= (is_tiny ? kSlowMs : kAddedLatencyMs)) {
    return Resource::network;
  }
  if (signs.flush > most && signs.flush_ms >= kSlowMs) return Resource::flush;
  return std::nullopt;
}

Resource largest_wait(const Run& run, const Signs& signs) {
  // Connections that are all taken while cores are free would do more if there were more of them.
  const bool has_free_cores = signs.cores && signs.cores->use() < 0.7;
  const bool wants_connections = signs.pool_is_full() && has_free_cores;
  const bool link_is_slow =
      run.connection &&
      run.connection->bytes_per_second.value_or(kSlowLinkBytesPerSecond) < kSlowLinkBytesPerSecond;
  const Resource elsewhere = link_is_slow ? Resource::network : Resource::connections;

  using Candidate = std::pair<double, Resource>;
  const std::array candidates{
      Candidate{signs.processor, wants_connections ? Resource::connections : Resource::processor},
      Candidate{signs.locks + signs.latches, Resource::locks},
      Candidate{signs.flush + signs.reads, Resource::flush},
      Candidate{signs.network, Resource::network},
      Candidate{signs.pool_is_full() ? signs.elsewhere : 0, elsewhere}};
  return std::ranges::max(candidates, {}, &Candidate::first).second;
}

// The first test that fits is the verdict, so causes come before their symptoms.
Resource limit_of(const Run& run, const Signs& signs) {
  if (serial_is_stuck(signs)) return Resource::serial_client;
  if (signs.share(signs.connecting) >= kMost) return Resource::connections;
  if (const std::optional<Resource> slow = slow_wait(signs)) return *slow;
  if (generator_is_behind(run, signs)) return Resource::generator;
  // Without a free core a lock's holder is often put aside, which swells every queue for a lock.
  if (signs.share(signs.locks) >= (signs.host_is_full() ? 0.65 : 0.4)) return Resource::locks;
  if (cache_misses(run, signs)) return Resource::memory;
  if (signs.load_fills_host()) return Resource::processor;
  if (signs.pool_is_full() && signs.connections <= kTinyPool) {
    const bool is_one_client = signs.connections == 1 && !run.client.open_loop;
    return is_one_client ? Resource::serial_client : Resource::connections;
  }
  // A session that is due to wake from a short wait still shows as waiting until it gets a core.
  if (signs.host_is_full() && signs.share(signs.asleep) < kMost) return Resource::processor;
  return largest_wait(run, signs);
}

}  // namespace

Bottleneck find_bottleneck(const Run& run) {
  const Signs signs = signs_of(run);
  Bottleneck bottleneck{.limit = limit_of(run, signs), .host_is_shared = signs.host_is_shared()};
  bottleneck.reached = signs.pool_is_full() || signs.load_fills_host() ||
                       bottleneck.limit == Resource::serial_client ||
                       bottleneck.limit == Resource::generator;
  explain(run, signs, bottleneck);
  return bottleneck;
}

}  // namespace headroom::advisors
