#include "tests/engines/sqlserver/tds_peer.h"

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

// Names and numbers are those of Microsoft's [MS-TDS].
namespace headroom::sqlserver {
namespace {

enum Packet : char { kRpc = 3, kResponse = 4, kAttention = 6, kLogin = 16, kPrelogin = 18 };
enum Done : std::uint8_t { kDone = 0xFD, kDoneProc = 0xFE, kDoneInProc = 0xFF };
enum Status { kMore = 1, kFailed = 2, kCounted = 0x10, kCancelled = 0x20 };
enum Procedure { kPrepExec = 13, kUnprepare = 15 };

std::string little_endian(std::uint64_t number, int bytes) {
  std::string text;
  for (; bytes > 0; --bytes, number >>= 8) text += static_cast<char>(number & 0xFF);
  return text;
}

int two_bytes_at(const std::string& bytes, std::size_t at) {
  return static_cast<std::uint8_t>(bytes.at(at)) +
         256 * static_cast<std::uint8_t>(bytes.at(at + 1));
}

std::string wide(const std::string& ascii) {
  std::string text;
  for (const char letter : ascii) text += {letter, '\0'};
  return text;
}

std::string counted(const std::string& ascii, int bytes) {
  return little_endian(ascii.size(), bytes) + wide(ascii);
}

std::string sized_token(char type, const std::string& body) {
  return type + little_endian(body.size(), 2) + body;
}

std::string done(Done type, int status, std::size_t rows = 0) {
  constexpr int kSelect = 0xC1;
  return static_cast<char>(type) + little_endian(status, 2) + little_endian(kSelect, 2) +
         little_endian(rows, 8);
}

std::string error_tokens(const TdsReply& reply) {
  std::string tokens;
  for (const auto& [number, message] : reply.errors) {
    tokens += sized_token('\xAA', little_endian(number, 4) + "\x01\x0E" + counted(message, 2) +
                                      counted("peer", 1) + counted("", 1) + little_endian(1, 4));
  }
  return tokens;
}

// One nvarchar column.
std::string result_tokens(const std::vector<std::string>& values) {
  std::string tokens = "\x81" + little_endian(1, 2) + little_endian(0, 6) + "\xE7" +
                       little_endian(200, 2) + little_endian(0x3400D00409, 5) + counted("value", 1);
  for (const std::string& value : values)
    tokens += "\xD1" + little_endian(2 * value.size(), 2) + wide(value);
  return tokens;
}

// `handle` is 0 unless the request prepared a statement.
std::string answer_tokens(const TdsReply& reply, bool is_rpc, int handle) {
  std::string tokens;
  for (const std::vector<std::string>& values : reply.results) {
    const bool is_last = !is_rpc && &values == &reply.results.back() && reply.errors.empty();
    tokens += result_tokens(values) +
              done(is_rpc ? kDoneInProc : kDone, kCounted | (is_last ? 0 : kMore), values.size());
    if (is_last) return tokens;
  }
  // An error that ends the batch takes the output parameters with it.
  if (!reply.errors.empty())
    return tokens + error_tokens(reply) + done(is_rpc ? kDoneProc : kDone, kFailed);
  if (!is_rpc) return done(kDone, 0);
  tokens += '\x79' + little_endian(0, 4);
  if (handle != 0) {
    tokens += "\xAC" + little_endian(0, 3) + '\x01' + little_endian(0, 6) + "\x26\x04\x04" +
              little_endian(handle, 4);
  }
  return tokens + done(kDoneProc, 0);
}

std::string login_tokens(const TdsReply& reply) {
  if (!reply.errors.empty()) return error_tokens(reply) + done(kDone, kFailed);
  return sized_token('\xAD', '\x01' + little_endian(0x04000074, 4) +
                                 counted("Microsoft SQL Server", 1) + little_endian(15, 4)) +
         done(kDone, 0);
}

// A version, and no encryption.
std::string prelogin_options() {
  return {"\x00\x00\x0B\x00\x06\x01\x00\x11\x00\x01\xFF\x0F\x00\x00\x00\x00\x00\x02", 18};
}

bool becomes_readable(int socket, const std::stop_token& stop) {
  for (pollfd wanted{socket, POLLIN}; !stop.stop_requested();) {
    if (poll(&wanted, 1, 10) > 0) return true;
  }
  return false;
}

std::optional<std::pair<char, std::string>> next_message(int socket, const std::stop_token& stop) {
  std::string message;
  const auto read = [&](std::string& bytes) {
    return bytes.empty() ||
           (becomes_readable(socket, stop) &&
            recv(socket, bytes.data(), bytes.size(), MSG_WAITALL) == std::ssize(bytes));
  };
  for (std::string header(8, '\0'); read(header);) {
    std::string body(two_bytes_at({header[3], header[2]}, 0) - header.size(), '\0');
    if (!read(body)) break;
    message += body;
    if ((header[1] & 1) != 0) return std::pair(header[0], message);
  }
  return std::nullopt;
}

void respond(int socket, const std::string& tokens) {
  const std::string length = little_endian(tokens.size() + 8, 2);
  const std::string packet = std::string{kResponse, 1, length[1], length[0], 0, 51, 1, 0} + tokens;
  send(socket, packet.data(), packet.size(), MSG_NOSIGNAL);
}

void greet(int socket, char type, const TdsReply& login) {
  if (type == kPrelogin) return respond(socket, prelogin_options());
  if (login.then == TdsReply::Then::answers) respond(socket, login_tokens(login));
}

}  // namespace

TdsPeer::TdsPeer(Script script, TdsReply login)
    : script_(std::move(script)),
      login_(std::move(login)),
      listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener_, generic, size) != 0 || listen(listener_, 4) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::runtime_error("cannot listen on loopback");
  }
  port_ = ntohs(address.sin_port);
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (becomes_readable(listener_, stop)) {
      const int client = accept(listener_, nullptr, nullptr);
      serve(client, stop);
      close(client);
    }
  });
}

TdsPeer::~TdsPeer() {
  thread_ = {};
  close(listener_);
}

void TdsPeer::serve(int client, const std::stop_token& stop) {
  std::map<int, std::string> statements;  // by handle
  bool is_rpc = false;
  while (const auto message = next_message(client, stop)) {
    const auto& [type, bytes] = *message;
    if (type == kPrelogin || type == kLogin) {
      greet(client, type, login_);
      continue;
    }
    if (type == kAttention) {
      ++attentions_;
      respond(client, (is_rpc ? done(kDoneProc, kFailed | kMore) : "") + done(kDone, kCancelled));
      continue;
    }
    is_rpc = type == kRpc;
    const std::string body = bytes.substr(two_bytes_at(bytes, 0));
    const int procedure = is_rpc ? two_bytes_at(body, 2) : 0;
    std::string request = body;
    std::erase(request, '\0');
    // FreeTDS calls this one by name. Its handle follows the flags and a parameter's description.
    const std::string execute = counted("sp_execute", 2);
    if (body.starts_with(execute)) request = statements[two_bytes_at(body, execute.size() + 7)];
    const TdsReply reply = procedure == kUnprepare ? TdsReply() : script_(request);
    if (reply.then == TdsReply::Then::hangs_up) return;
    if (reply.then == TdsReply::Then::waits_for_attention) continue;
    const int handle = procedure == kPrepExec && reply.errors.empty() ? ++prepared_ : 0;
    statements[handle] = request;
    respond(client, answer_tokens(reply, is_rpc, handle));
  }
}

}  // namespace headroom::sqlserver
