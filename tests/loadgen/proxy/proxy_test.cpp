// Times are checked from below only, which a busy machine cannot upset.

#include "loadgen/proxy/proxy.h"

#include <cerrno>
#include <thread>

#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.h"
#include "loadgen/proxy/link.h"

namespace headroom::loadgen {
namespace {

// A blocking socket that gives up after ten seconds.
class Socket {
 public:
  explicit Socket(int descriptor = ::socket(AF_INET, SOCK_STREAM, 0)) : descriptor_(descriptor) {
    const timeval patience{.tv_sec = 10};
    ::setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    ::setsockopt(descriptor_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  }
  ~Socket() { ::close(descriptor_); }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  int descriptor() const { return descriptor_; }

  int bind() const {
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    EXPECT_EQ(::bind(descriptor_, reinterpret_cast<sockaddr*>(&address), size), 0);
    ::getsockname(descriptor_, reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin_port);
  }

  void listen() const { EXPECT_EQ(::listen(descriptor_, 16), 0); }
  int accept() const { return ::accept(descriptor_, nullptr, nullptr); }

  void connect(int port) const {
    const sockaddr_in address = loopback(port);
    EXPECT_EQ(::connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address),
              0);
  }

  void send(std::string_view bytes) const {
    EXPECT_EQ(::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
  }

  // Or "reset", "end" or "silence".
  std::string receive(std::size_t size = 1) const {
    std::string bytes(size, '\0');
    const ssize_t received = ::recv(descriptor_, bytes.data(), size, MSG_WAITALL);
    if (received < 0) return errno == ECONNRESET ? "reset" : "silence";
    return received == 0 ? "end" : bytes.substr(0, received);
  }

 private:
  static sockaddr_in loopback(int port) {
    return {.sin_family = AF_INET,
            .sin_port = htons(static_cast<std::uint16_t>(port)),
            .sin_addr = {htonl(INADDR_LOOPBACK)}};
  }

  int descriptor_;
};

// Both ends of one connection through a proxy.
struct Ends {
  Ends(const Proxy& proxy, const Socket& listener)
      : server((client.connect(proxy.port()), listener.accept())) {}

  Socket client;
  Socket server;
};

class ProxyTest : public testing::Test {
 protected:
  void SetUp() override { listener.listen(); }

  Socket listener;
  ProxyOptions options{.host = "127.0.0.1", .port = listener.bind()};
};

TEST_F(ProxyTest, RelaysMoreThanItsWindowUnchanged) {
  options.round_trip = from_ms(4);
  const Proxy proxy(options);
  const Ends ends(proxy, listener);
  std::string sent;
  for (int number = 0; sent.size() < 12'000'000; ++number) sent += std::to_string(number);
  const std::jthread sender([&] { ends.client.send(sent); });
  EXPECT_TRUE(ends.server.receive(sent.size()) == sent);
}

TEST_F(ProxyTest, DelaysTheHandshakeAndEachDirection) {
  options.round_trip = from_ms(40);
  const Proxy proxy(options);
  auto start = Clock::now();
  const Ends ends(proxy, listener);
  EXPECT_GE(to_ms(Clock::now() - start), 60);
  for (const auto& [from, to] :
       {std::pair(&ends.client, &ends.server), std::pair(&ends.server, &ends.client)}) {
    start = Clock::now();
    from->send("x");
    EXPECT_EQ(to->receive(), "x");
    EXPECT_GE(to_ms(Clock::now() - start), 20);
  }
}

TEST_F(ProxyTest, ConnectionsShareTheBandwidth) {
  options.bytes_per_second = 200'000;
  const Proxy proxy(options);
  const Ends one(proxy, listener);
  const Ends other(proxy, listener);
  const std::string bytes(10'000, 'x');
  const auto start = Clock::now();
  one.client.send(bytes);
  other.client.send(bytes);
  EXPECT_EQ(one.server.receive(bytes.size()), bytes);
  EXPECT_EQ(other.server.receive(bytes.size()), bytes);
  EXPECT_GE(to_ms(Clock::now() - start), 99);
}

TEST_F(ProxyTest, StopsReadingWhenTheReceiverDoes) {
  const Proxy proxy(options);
  const Ends ends(proxy, listener);
  const timeval patience{.tv_usec = 200'000};
  ::setsockopt(ends.client.descriptor(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  const std::string megabyte(1'000'000, 'x');
  int sent = 0;
  while (sent < 200 && ::send(ends.client.descriptor(), megabyte.data(), megabyte.size(), 0) > 0) {
    ++sent;
  }
  EXPECT_LT(sent, 200);
}

TEST_F(ProxyTest, PassesOnAHalfClose) {
  const Proxy proxy(options);
  const Ends ends(proxy, listener);
  ends.client.send("q");
  ::shutdown(ends.client.descriptor(), SHUT_WR);
  EXPECT_EQ(ends.server.receive(), "q");
  EXPECT_EQ(ends.server.receive(), "end");
  ends.server.send("a");
  EXPECT_EQ(ends.client.receive(), "a");
}

TEST_F(ProxyTest, DropsConnectionsAndTakesNewOnes) {
  Proxy proxy(options);
  const Ends one(proxy, listener);
  const Ends other(proxy, listener);
  EXPECT_EQ(proxy.drop_connections(), 2);
  EXPECT_EQ(one.client.receive(), "reset");
  EXPECT_EQ(other.server.receive(), "reset");
  const Ends later(proxy, listener);
  later.client.send("x");
  EXPECT_EQ(later.server.receive(), "x");
}

TEST_F(ProxyTest, LosesOnlyTheCommitRepliesAskedFor) {
  options.acknowledges_commit = [](std::string_view reply) { return reply == "C"; };
  Proxy proxy(options);
  proxy.lose_commit_replies(1);
  const Ends unlucky(proxy, listener);
  unlucky.server.send("r");
  EXPECT_EQ(unlucky.client.receive(), "r");
  unlucky.server.send("C");
  EXPECT_EQ(unlucky.client.receive(), "reset");
  const Ends lucky(proxy, listener);
  lucky.server.send("C");
  EXPECT_EQ(lucky.client.receive(), "C");
  EXPECT_EQ(proxy.commit_replies_lost(), 1);
}

TEST_F(ProxyTest, ResetsTheClientOfAServerThatRefuses) {
  const Socket not_listening;
  options.port = not_listening.bind();
  options.round_trip = from_ms(100);  // so that the client has connected by then
  const Proxy proxy(options);
  const Socket client;
  client.connect(proxy.port());
  EXPECT_EQ(client.receive(), "reset");
}

TEST_F(ProxyTest, ResetsWhatRemainsWhenDestroyed) {
  std::optional<Proxy> proxy(options);
  const Ends ends(*proxy, listener);
  proxy.reset();
  EXPECT_EQ(ends.client.receive(), "reset");
}

TEST_F(ProxyTest, ReachesAUnixSocket) {
  const std::string path = testing::TempDir() + "headroom-proxy-" + std::to_string(::getpid());
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const Socket local(::socket(AF_UNIX, SOCK_STREAM, 0));
  ASSERT_EQ(::bind(local.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  local.listen();
  const Proxy proxy({.host = path});
  const Ends ends(proxy, local);
  ::unlink(path.c_str());
  ends.client.send("x");
  EXPECT_EQ(ends.server.receive(), "x");
}

TEST_F(ProxyTest, RefusesImpossibleOptions) {
  const auto& [host, port] = std::pair(options.host, options.port);
  EXPECT_THROW(Proxy({.port = port}), InputError);
  EXPECT_THROW(Proxy({.host = host, .port = 70'000}), InputError);
  EXPECT_THROW(Proxy({.host = host, .port = port, .round_trip = from_ms(-1)}), InputError);
  EXPECT_THROW(Proxy({.host = host, .port = port, .bytes_per_second = 0}), InputError);
}

TEST(Link, QueuesSendersAndSavesNoCreditWhileIdle) {
  Link link(from_ms(5), 1000);
  const Clock::time_point now(from_seconds(100));
  EXPECT_EQ(link.send(500, now), now + from_ms(500));
  EXPECT_EQ(link.send(250, now), now + from_ms(750));
  EXPECT_EQ(link.send(250, now + from_seconds(9)), now + from_ms(9250));
}

TEST(Link, LetsChunksOverlapWithoutALimit) {
  Link link(from_ms(5), std::nullopt);
  const Clock::time_point now(from_seconds(100));
  link.send(1'000'000, now);
  EXPECT_EQ(link.send(1, now), now);
}

}  // namespace
}  // namespace headroom::loadgen
