#include "model/commands/scorecard.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/run.h"
#include "model/server/host_usage.h"

namespace headroom {
namespace {

std::string band_of(double ms) {
  if (ms < 1) return "under 1 ms";
  double top = 3;
  while (ms >= top) top *= 3;
  return fmt::format("{} to {}", format_ms(top / 3), format_ms(top));
}

std::string place_of(HostUsage::Server server) {
  if (server == HostUsage::Server::remote) return "on another machine, whose hardware is unknown";
  return server == HostUsage::Server::embedded ? "inside the generator" : "beside the generator";
}

std::string settings_text(const std::map<std::string, std::string>& settings) {
  std::vector<std::string> pairs;
  pairs.reserve(settings.size());
  for (const auto& [key, value] : settings) pairs.push_back(fmt::format("{}={}", key, value));
  return joined(pairs, " ");
}

}  // namespace

std::string Figure::text() const {
  if (!value) return "not measured";
  if (unit == Unit::ms) return format_ms(*value);
  return unit == Unit::bytes ? format_bytes(*value) : format_number(*value);
}

std::vector<Condition> conditions_of(const Run& run) {
  const Server& server = run.server;
  std::vector<Condition> all;
  if (const auto& host = run.host) {
    all = {{"Processor", host->processor},
           {"Cores", format_number(host->cores)},
           {"Memory", format_bytes(host->memory_bytes)},
           {"System", host->system},
           {"Server", place_of(host->server)}};
  }
  all.insert(all.end(),
             {{"Engine", std::string(trimmed(server.engine + " " + server.version))},
              {"Driver", server.driver},
              {"Cache", server.cache_bytes > 0 ? format_bytes(server.cache_bytes) : ""},
              {"Durability", server.durable ? "commits are flushed" : "commits are not flushed"}});
  if (run.connection) all.push_back({"Round trip", band_of(run.connection->round_trip_ms)});
  all.insert(all.end(), {{"Added round trip", format_ms(run.client.added_round_trip_ms)},
                         {"Connections", std::to_string(run.client.connections)},
                         {"Load", run.workload},
                         {"Settings", settings_text(run.settings)},
                         {"Seed", std::to_string(run.seed)}});
  std::erase_if(all, [](const Condition& condition) { return condition.value.empty(); });
  return all;
}

}  // namespace headroom
