#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/units.h"

namespace headroom::loadgen {

struct ProxyOptions {
  std::string host;  // a name, an address, or a Unix socket's full path if it starts with '/'
  int port = 0;
  Duration round_trip{};                   // added, half in each direction
  std::optional<double> bytes_per_second;  // in each direction, shared by all connections
  // Given a chunk from the server. Called on the proxy's thread.
  std::function<bool(std::string_view)> acknowledges_commit;
};

// A loopback TCP relay that makes a server seem distant or unreliable.
//
// Delay is a pipeline: chunks in flight overlap and keep their order. A new connection pays one
// round trip for its handshake before its first byte moves. A half-close is passed on as such, and
// a server that refuses or dies resets the client.
//
// Thread-safe. Destroying it resets the connections that remain.
class Proxy {
 public:
  // Throws InputError for impossible options, MeasureError if the host is unknown or no port is
  // free.
  explicit Proxy(ProxyOptions options);
  ~Proxy();
  Proxy(const Proxy&) = delete;
  Proxy& operator=(const Proxy&) = delete;

  // Where it listens, on 127.0.0.1.
  int port() const;

  // Resets every connection at both ends, and returns how many there were.
  std::size_t drop_connections();

  // Swallows the next `count` chunks for which `acknowledges_commit` is true, and closes their
  // connections. Replaces what is left of an earlier count.
  void lose_commit_replies(int count);
  int commit_replies_lost() const;

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

}  // namespace headroom::loadgen
