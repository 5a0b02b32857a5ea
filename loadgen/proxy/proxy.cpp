#include "loadgen/proxy/proxy.h"

#include <array>
#include <atomic>
#include <deque>
#include <future>
#include <thread>
#include <unordered_set>
#include <utility>  // before Asio, which uses it without including it
#include <vector>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <fcntl.h>
#include <fmt/core.h>

#include "base/error.h"
#include "loadgen/proxy/link.h"

namespace headroom::loadgen {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using Socket = asio::generic::stream_protocol::socket;
using Endpoint = asio::generic::stream_protocol::endpoint;

// What one direction of one connection may hold in flight. Past it, the sender is not read.
constexpr std::size_t kWindowBytes = 4 * 1024 * 1024;

// A copy of a socket in a child process, such as a restarted server, would keep it open.
void keep_from_children(int descriptor) { ::fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

void configure(Socket& socket) {
  error_code ignored;  // a Unix socket has no such option
  socket.set_option(tcp::no_delay(true), ignored);
  keep_from_children(socket.native_handle());
}

void abort(Socket& socket) {
  error_code ignored;
  socket.set_option(Socket::linger(true, 0), ignored);
  socket.close(ignored);
}

void check(const ProxyOptions& options) {
  if (options.host.empty()) throw InputError("the proxy needs the server's host");
  if (!options.host.starts_with('/') && (options.port < 1 || options.port > 65535)) {
    throw InputError(fmt::format("the server's port is {}; use 1 to 65535", options.port));
  }
  if (options.round_trip < Duration::zero()) {
    throw InputError("the added round-trip time cannot be negative");
  }
  if (options.bytes_per_second && !(*options.bytes_per_second >= 1)) {
    throw InputError("the bandwidth must be at least 1 byte a second");
  }
}

std::vector<Endpoint> resolve(asio::io_context& context, const ProxyOptions& options) {
  if (options.host.starts_with('/')) return {asio::local::stream_protocol::endpoint(options.host)};
  std::vector<Endpoint> endpoints;
  for (const auto& entry : tcp::resolver(context).resolve(
           options.host, std::to_string(options.port), tcp::resolver::numeric_service)) {
    endpoints.emplace_back(entry.endpoint());
  }
  return endpoints;
}

class Connection;

// What the connections share. Only the atomics may be touched from outside the proxy's thread.
struct Network {
  std::vector<Endpoint> endpoints;
  Link to_server;
  Link to_client;
  std::function<bool(std::string_view)> acknowledges_commit;
  std::unordered_set<std::shared_ptr<Connection>> connections;
  std::atomic<int> replies_to_lose = 0;
  std::atomic<int> replies_lost = 0;

  bool loses(std::string_view reply) {
    int left = replies_to_lose;
    if (left <= 0 || !acknowledges_commit || !acknowledges_commit(reply)) return false;
    while (left > 0 && !replies_to_lose.compare_exchange_weak(left, left - 1)) {
    }
    if (left > 0) ++replies_lost;
    return left > 0;
  }
};

// One client and its own connection to the server.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Network& network, Socket client)
      : network_(network),
        client_(std::move(client)),
        server_(client_.get_executor()),
        timer_(client_.get_executor()),
        requests_(client_, server_, network.to_server),
        replies_(server_, client_, network.to_client) {}

  // As in TCP, the client may send after one round trip, and the server accepts half a trip later.
  void start() {
    configure(client_);
    established_ = Clock::now() + network_.to_server.delay() + network_.to_client.delay();
    read(requests_);
    at(timer_, established_ + network_.to_server.delay(), [this] { connect(0); });
  }

  void abort_sockets() {
    abort(client_);
    abort(server_);
  }

  void reset() {
    abort_sockets();
    finish();
  }

 private:
  struct Chunk {
    Clock::time_point arrives;
    std::string bytes;  // empty for the end of the stream
  };

  // One direction. Its reader and its writer each run until they have to wait for the other.
  struct Pipe {
    Pipe(Socket& source, Socket& sink, Link& path)
        : from(source), to(sink), link(path), turn(to.get_executor()), arrival(to.get_executor()) {}

    Socket& from;
    Socket& to;
    Link& link;
    asio::steady_timer turn;
    asio::steady_timer arrival;
    std::array<char, Link::kLargestChunk> buffer;
    std::deque<Chunk> in_flight;
    std::size_t bytes_in_flight = 0;
    bool reader_waits = false;
    bool writer_waits = false;
    bool ended = false;
  };

  // A completion handler that keeps this connection alive, and does nothing once it is finished.
  template <class Handler>
  auto while_open(Handler handler) {
    return [self = shared_from_this(), handler](auto... results) {
      if (!self->finished_) handler(results...);
    };
  }

  template <class Action>
  void at(asio::steady_timer& timer, Clock::time_point time, Action action) {
    if (time <= Clock::now()) return action();
    timer.expires_at(time);
    timer.async_wait(while_open([action](error_code cancelled) {
      if (!cancelled) action();
    }));
  }

  void connect(std::size_t attempt) {
    if (attempt == network_.endpoints.size()) return reset_from_afar();
    error_code ignored;  // connecting reports it
    server_.close(ignored);
    server_.async_connect(network_.endpoints[attempt],
                          while_open([this, attempt](error_code error) {
                            if (error) return connect(attempt + 1);
                            configure(server_);
                            write(requests_);
                            write(replies_);
                            read(replies_);
                          }));
  }

  void read(Pipe& pipe) {
    pipe.reader_waits = pipe.bytes_in_flight >= kWindowBytes;
    if (pipe.reader_waits) return;
    pipe.from.async_read_some(asio::buffer(pipe.buffer, pipe.link.chunk_bytes()),
                              while_open([this, &pipe](error_code error, std::size_t size) {
                                if (error && error != asio::error::eof) return reset_from_afar();
                                send(pipe, {pipe.buffer.data(), size});
                              }));
  }

  void send(Pipe& pipe, std::string_view bytes) {
    if (&pipe == &replies_ && !bytes.empty() && network_.loses(bytes)) return reset();
    const auto left = pipe.link.send(bytes.size(), std::max(Clock::now(), established_));
    pipe.in_flight.push_back({left + pipe.link.delay(), std::string(bytes)});
    pipe.bytes_in_flight += bytes.size();
    if (pipe.writer_waits) write(pipe);
    // Reading a turn ahead keeps the link busy.
    if (!bytes.empty()) at(pipe.turn, left - Link::kTurn, [this, &pipe] { read(pipe); });
  }

  void write(Pipe& pipe) {
    pipe.writer_waits = pipe.in_flight.empty();
    if (pipe.writer_waits) return;
    at(pipe.arrival, pipe.in_flight.front().arrives, [this, &pipe] { deliver(pipe); });
  }

  void deliver(Pipe& pipe) {
    const std::string& bytes = pipe.in_flight.front().bytes;
    if (bytes.empty()) return end(pipe);
    asio::async_write(pipe.to, asio::buffer(bytes),
                      while_open([this, &pipe](error_code error, std::size_t size) {
                        if (error) return reset_from_afar();
                        pipe.in_flight.pop_front();
                        pipe.bytes_in_flight -= size;
                        if (pipe.reader_waits) read(pipe);
                        write(pipe);
                      }));
  }

  void end(Pipe& pipe) {
    error_code ignored;
    pipe.to.shutdown(Socket::shutdown_send, ignored);
    pipe.ended = true;
    if (requests_.ended && replies_.ended) finish();
  }

  // A reset travels too, behind what is in flight: often the server's last error message.
  void reset_from_afar() {
    at(timer_, Clock::now() + network_.to_client.delay() + from_ms(1), [this] { reset(); });
  }

  void finish() {
    finished_ = true;
    for (auto* timer :
         {&timer_, &requests_.turn, &requests_.arrival, &replies_.turn, &replies_.arrival}) {
      timer->cancel();
    }
    network_.connections.erase(shared_from_this());
  }

  Network& network_;
  Socket client_;
  Socket server_;
  asio::steady_timer timer_;
  Pipe requests_;
  Pipe replies_;
  Clock::time_point established_;
  bool finished_ = false;
};

}  // namespace

class Proxy::Server {
 public:
  explicit Server(ProxyOptions options)
      : network_{.endpoints = resolve(context_, options),
                 .to_server = {options.round_trip / 2, options.bytes_per_second},
                 .to_client = {options.round_trip / 2, options.bytes_per_second},
                 .acknowledges_commit = std::move(options.acknowledges_commit)},
        acceptor_(context_, {asio::ip::address_v4::loopback(), 0}),
        port_(acceptor_.local_endpoint().port()) {
    keep_from_children(acceptor_.native_handle());
    accept();
    thread_ = std::thread([this] { context_.run(); });
  }

  ~Server() {
    context_.stop();
    thread_.join();
    for (const auto& connection : network_.connections) connection->abort_sockets();
  }

  int port() const { return port_; }
  Network& network() { return network_; }

  std::size_t drop_connections() {
    std::promise<std::size_t> dropped;
    auto count = dropped.get_future();
    asio::post(context_, [this, dropped = std::move(dropped)]() mutable {
      dropped.set_value(reset_connections());
    });
    return count.get();
  }

 private:
  void accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket client) {
      if (error) {  // out of descriptors, until a connection ends
        retry_.expires_after(from_ms(10));
        return retry_.async_wait([this](error_code) { accept(); });
      }
      const auto connection = std::make_shared<Connection>(network_, std::move(client));
      network_.connections.insert(connection);
      connection->start();
      accept();
    });
  }

  std::size_t reset_connections() {
    const auto connections = std::exchange(network_.connections, {});
    for (const auto& connection : connections) connection->reset();
    return connections.size();
  }

  asio::io_context context_{1};
  Network network_;
  tcp::acceptor acceptor_;
  asio::steady_timer retry_{context_};
  int port_;
  std::thread thread_;
};

Proxy::Proxy(ProxyOptions options) {
  check(options);
  const std::string host = options.host;
  try {
    server_ = std::make_unique<Server>(std::move(options));
  } catch (const boost::system::system_error& error) {
    throw MeasureError(fmt::format("cannot start a proxy for {}: {}", host, error.what()));
  }
}

Proxy::~Proxy() = default;

int Proxy::port() const { return server_->port(); }

std::size_t Proxy::drop_connections() { return server_->drop_connections(); }

void Proxy::lose_commit_replies(int count) { server_->network().replies_to_lose = count; }

int Proxy::commit_replies_lost() const { return server_->network().replies_lost; }

}  // namespace headroom::loadgen
