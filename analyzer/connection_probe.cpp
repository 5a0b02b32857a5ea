#include "analyzer/connection_probe.h"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"
#include "base/statistics.h"
#include "db/require.h"

namespace headroom::analyzer {
namespace {

using namespace std::chrono_literals;

// The median of up to `most` samples, and of fewer where they are slow.
template <class Sample>
double median_of(std::size_t most, const Sample& sample) {
  constexpr std::size_t kFewest = 3;
  const auto limit = Clock::now() + 500ms;
  std::vector<double> samples;
  while (samples.size() < kFewest || (samples.size() < most && Clock::now() < limit)) {
    samples.push_back(sample());
  }
  return median(samples);
}

// Few tries, since the server logs or counts a connection that says nothing.
std::optional<double> tcp_ms(const db::Address& server) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (server.host.starts_with('/') ||
      getaddrinfo(server.host.c_str(), std::to_string(server.port).c_str(), &wanted, &found) != 0) {
    return std::nullopt;
  }
  bool reached = true;
  const double ms = median_of(5, [&] {
    const int probe = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const double took =
        timed_ms([&] { reached &= connect(probe, found->ai_addr, found->ai_addrlen) == 0; });
    close(probe);
    return took;
  });
  freeaddrinfo(found);
  return reached ? std::optional(ms) : std::nullopt;
}

// Echoes a payload that grows until it takes a while, so that a slow link is not given a large one.
std::optional<double> bandwidth(db::Session& session, double round_trip_ms) {
  constexpr std::size_t kMostBytes = std::size_t{256} * 1024;
  constexpr double kLongEnoughMs = 50;
  db::Value payload = std::string(1024, 'x');
  const auto echo = [&] {
    return timed_ms([&] { db::require(session, "measure bandwidth", "SELECT $1", {payload}); }) -
           round_trip_ms;
  };
  while (payload->size() < kMostBytes && echo() < kLongEnoughMs)
    payload->resize(payload->size() * 4, 'x');
  const double ms = median_of(9, echo);
  return ms > 0 ? std::optional(ratio(2 * payload->size(), ms / 1000)) : std::nullopt;
}

}  // namespace

Connection probe_connection(db::Database& database, const db::Address& server,
                            const db::SessionOptions& link) {
  std::unique_ptr<db::Session> session;
  const auto ping = [&] {
    return timed_ms([&] { db::require(*session, "ping the server", "SELECT 1"); });
  };
  std::vector<double> first_statements;
  Connection connection;
  connection.connect_ms = median_of(40, [&] {
    session.reset();
    db::Connected connected;
    const double took = timed_ms([&] { connected = database.connect(link); });
    if (connected.failure) throw MeasureError("could not connect: " + connected.failure->message);
    session = std::move(connected.session);
    first_statements.push_back(ping());
    return took;
  });
  connection.first_statement_ms = median(first_statements);
  connection.round_trip_ms = median_of(300, ping);

  // A handshake is one round trip, which a proxy on loopback would hide.
  connection.tcp_ms = link.proxy_port ? connection.round_trip_ms : tcp_ms(server);
  if (connection.tcp_ms) {
    connection.authentication_ms = std::max(0.0, connection.connect_ms - *connection.tcp_ms);
  }

  connection.bytes_per_second = bandwidth(*session, connection.round_trip_ms);
  return connection;
}

}  // namespace headroom::analyzer
