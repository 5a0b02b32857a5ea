#include "advisors/bottleneck/explanation.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "sql/abridge.h"

namespace headroom::advisors {
namespace {

constexpr std::uint64_t kFewLooks = 15;

struct Words {
  std::string cause;
  std::string fix;
  std::string idle_because;  // why the server's processors have nothing to do
};

std::string of_the_time(const Signs& signs, double connections) {
  return format_share(signs.share(connections)) + " of the connections' time";
}

// Locks that are held across a slow wait make others wait as long.
std::string with_lock_waits(const Signs& signs) {
  if (signs.share(signs.locks) < 0.1) return "";
  return fmt::format(", and waits for locks held meanwhile take {}",
                     format_share(signs.share(signs.locks)));
}

Words processor_words(const Signs& signs) {
  const std::string fix = "Cut the work of the costliest statements, or add cores.";
  if (signs.host_is_shared() && signs.host_is_full()) {
    return {fmt::format("other work takes {} of the host's {} cores, and the server gets {}",
                        format_number(signs.cores->other), format_number(signs.cores->all),
                        format_number(signs.cores->server)),
            "Give the server a machine of its own, or measure again when this one is quiet.",
            "its sessions are ready to run, but the cores are taken"};
  }
  if (!signs.cores) return {"running statements takes " + of_the_time(signs, signs.processor), fix};
  return {fmt::format("the server keeps {} of {} cores busy, and the host is {} busy in all",
                      format_number(signs.cores->server), format_number(signs.cores->all),
                      format_share(std::min(1.0, signs.cores->use()))),
          fix};
}

Words connection_words(const Signs& signs) {
  if (signs.share(signs.connecting) >= 0.5) {
    return {"opening connections takes " + of_the_time(signs, signs.connecting),
            "Keep connections open, in a pool.", "its clients are still connecting"};
  }
  return {fmt::format("the pool of {} is {} in use, and the server could take more",
                      signs.connections, format_share(signs.pool_use)),
          "Enlarge the pool.", "work queues in the client, where the server cannot see it"};
}

Words serial_words(const Signs& signs) {
  if (!signs.serial) {
    return {
        "the load has one client, so the store was never under pressure. Set --clients to as many "
        "as your scheduler has",
        "Run more clients."};
  }
  return {fmt::format("{} runs one at a time, and is at work {} of the time", signs.serial->name,
                      format_share(signs.serial_use)),
          timeouts_in(signs.serial->errors) > 0
              ? "It times out and starts again: raise the timeout, or send smaller batches."
              : "Give it fewer and cheaper calls, or run several at once.",
          "one session can use one core at most, and all else waits behind it"};
}

Words words_for(Resource limit, const Run& run, const Signs& signs) {
  switch (limit) {
    case Resource::processor:
      return processor_words(signs);
    case Resource::memory:
      return {fmt::format("{} of the pages miss the cache, and reads take {}",
                          format_share(signs.miss_share), of_the_time(signs, signs.reads)),
              "Enlarge the cache, or touch fewer pages.", "its sessions wait for pages to be read"};
    case Resource::flush:
      return {fmt::format("waiting for the disk takes {}{}",
                          of_the_time(signs, signs.flush + signs.reads), with_lock_waits(signs)),
              "Commit less often, or put the log on a disk that flushes faster.",
              "a flush waits for the disk's latency, and hardly uses its bandwidth"};
    case Resource::network:
      return {fmt::format("round trips of {} take {}{}", format_ms(signs.round_trip_ms),
                          of_the_time(signs, signs.network), with_lock_waits(signs)),
              "Move the scheduler nearer its store, or make fewer round trips.",
              "between statements it waits for the next to arrive"};
    case Resource::locks:
      return {"waiting for locks takes " + of_the_time(signs, signs.locks + signs.latches),
              "Spread the writes over more rows, or hold locks for less time.",
              "sessions take turns at one lock, and those that wait use no processor"};
    case Resource::connections:
      return connection_words(signs);
    case Resource::serial_client:
      return serial_words(signs);
    case Resource::generator:
      break;
  }
  return {"Headroom itself is the limit: " +
              run.load.generator_limit.value_or("it uses more of the cores than the server"),
          "Send the load from another machine, or from several with mpirun.",
          "it is not being sent all that it could do"};
}

std::string level_text(const Level& cores) {
  return fmt::format("{} (peak {})", format_number(cores.mean), format_number(cores.peak));
}

void add_host_evidence(const HostUsage& host, std::vector<std::string>& evidence) {
  const bool is_own = host.server == HostUsage::Server::own;
  const bool is_inside = host.server == HostUsage::Server::embedded;
  evidence.push_back(fmt::format(
      "Of {} cores on {}: {}{} {}, {} {}.", format_number(host.cores),
      host.server == HostUsage::Server::remote ? "the generator's machine" : "the host",
      is_own ? "server " + level_text(host.server_cores) + ", " : "",
      is_inside ? "server and generator" : "generator", level_text(host.generator_cores),
      host.server == HostUsage::Server::local ? "server and other work" : "other work",
      level_text(host.other_cores)));
  if (host.server_read_bytes) {
    evidence.push_back(fmt::format("The server read {} from disk. Cores idle for the disk: {}.",
                                   format_bytes(*host.server_read_bytes),
                                   level_text(host.disk_wait_cores)));
  }
}

void add_session_evidence(const Activity& activity, std::vector<std::string>& evidence) {
  constexpr std::size_t kMostWaits = 4;
  std::vector<std::string> waits;
  for (const Wait& wait : activity.waits) {
    if (waits.size() == kMostWaits) break;
    waits.push_back(fmt::format("{} {} (peak {})", wait.event,
                                format_number(ratio(wait.samples, activity.looks)), wait.peak));
  }
  if (waits.empty()) return;
  evidence.push_back(fmt::format("Sessions by wait event, in {}: {}.",
                                 format_count(activity.looks, "sample"), joined(waits)));
  if (activity.blockings.empty()) return;
  const Blocking& worst = activity.blockings.front();
  evidence.push_back(
      fmt::format("Most often blocked: {}, by a session {} {}", abridged(worst.waiter_sql),
                  worst.holder_idle ? "idle after" : "running", abridged(worst.holder_sql)));
}

std::vector<std::string> evidence_of(const Run& run, const Signs& signs) {
  std::vector<std::string> evidence{fmt::format(
      "Of {}, {} were at work (peak {}).", format_count(signs.connections, "connection"),
      format_number(signs.busy), run.load.peak_busy_connections)};
  if (const Histogram& wait = run.load.pool_wait_ms; !wait.empty()) {
    evidence.back() += fmt::format(" The wait for one was {} (p99 {}).", format_ms(wait.mean()),
                                   format_ms(wait.quantile(0.99)));
  }
  if (run.host) add_host_evidence(*run.host, evidence);
  add_session_evidence(run.activity, evidence);
  if (run.connection) {
    evidence.push_back(fmt::format(
        "Each second: {} round trips of {}, and {} commits{}.",
        format_number(signs.round_trips_per_second), format_ms(signs.round_trip_ms),
        format_number(signs.commits_per_second),
        run.connection->flush_ms ? " whose flush costs " + format_ms(signs.flush_ms) : ""));
  }
  if (run.total_work().buffers > 0) {
    evidence.push_back(format_share(signs.miss_share) + " of the pages missed the cache.");
  }
  return evidence;
}

std::vector<std::string> caveats_of(const Run& run, const Signs& signs) {
  std::vector<std::string> caveats;
  if (signs.host_is_shared()) {
    caveats.push_back(
        fmt::format("Other work took {} of the host's {} cores, which slowed the run.",
                    format_number(signs.cores->other), format_number(signs.cores->all)));
  }
  if (!signs.cores) {
    caveats.emplace_back(
        "The server's machine was not seen, so whether it had free cores was not checked.");
  } else if (run.host->server == HostUsage::Server::local) {
    caveats.emplace_back(
        "The server is not ours, so its use of the cores is estimated from its busy sessions, and "
        "may include other work.");
  }
  if (!signs.sampled) {
    caveats.emplace_back("No wait events were seen, so the verdict rests on the client's times.");
  } else if (run.activity.looks < kFewLooks) {
    caveats.push_back(fmt::format("The sessions were sampled only {}. A longer run is surer.",
                                  format_count(run.activity.looks, "time")));
  }
  return caveats;
}

std::vector<Bottleneck::Use> use_of(const Run& run, const Signs& signs) {
  std::vector<Bottleneck::Use> all{
      {"connections", signs.pool_use, ratio(run.load.peak_busy_connections, signs.connections)}};
  if (signs.cores) {
    const HostUsage& host = *run.host;
    all.push_back(
        {"processor", host.busy_cores.mean / host.cores, host.busy_cores.peak / host.cores});
  }
  if (signs.serial) all.push_back({"the one client for " + signs.serial->name, signs.serial_use});
  std::ranges::stable_sort(all, std::greater(), &Bottleneck::Use::mean);
  return all;
}

std::vector<Bottleneck::TimeSpent> time_of(const Signs& signs) {
  std::vector<Bottleneck::TimeSpent> all{
      {"processor", signs.processor},   {"locks", signs.locks},        {"latches", signs.latches},
      {"flush", signs.flush},           {"reads", signs.reads},        {"network", signs.network},
      {"connecting", signs.connecting}, {"elsewhere", signs.elsewhere}};
  for (Bottleneck::TimeSpent& part : all) part.share = signs.share(part.connections);
  std::erase_if(all, [](const Bottleneck::TimeSpent& part) { return part.share < 0.001; });
  std::ranges::stable_sort(all, std::greater(), &Bottleneck::TimeSpent::share);
  return all;
}

}  // namespace

void explain(const Run& run, const Signs& signs, Bottleneck& bottleneck) {
  const Words words = words_for(bottleneck.limit, run, signs);
  bottleneck.summary = fmt::format(
      "{} {}: {}.",
      bottleneck.reached ? "The limit is" : "No resource ran out. The longest wait is for",
      name_of(bottleneck.limit), words.cause);
  if (bottleneck.reached) bottleneck.fix = words.fix;
  const bool looks_idle = !signs.cores || signs.cores->server <= 0.6 * signs.cores->all;
  if (bottleneck.reached && looks_idle && !words.idle_because.empty()) {
    bottleneck.why_it_looks_idle = "Why the server can look idle: " + words.idle_because + ".";
  }
  bottleneck.evidence = evidence_of(run, signs);
  bottleneck.caveats = caveats_of(run, signs);
  bottleneck.in_use = use_of(run, signs);
  bottleneck.time = time_of(signs);
}

}  // namespace headroom::advisors
