#include "engines/postgres/migration/wire.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include <poll.h>
#include <sys/socket.h>

namespace headroom::postgres {
namespace {

constexpr std::int32_t kLongestFirstMessage = 10'000;  // the server's own limits
constexpr std::int32_t kLongestMessage = 1 << 30;
constexpr int kPollMs = 50;

std::string big_endian(std::uint64_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
  return text;
}

std::uint32_t from_big_endian(std::string_view bytes) {
  std::uint32_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

bool may_go_on() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

std::string int16(int value) { return big_endian(value, 2); }
std::string int32(std::int64_t value) { return big_endian(value, 4); }
std::string terminated(std::string_view text) { return std::string(text) + '\0'; }

std::string Message::bytes() const { return type + int32(std::ssize(body) + 4) + body; }

std::string Fields::bytes(std::size_t count) {
  std::string taken(rest_.substr(0, count));
  rest_.remove_prefix(taken.size());
  return taken;
}

int Fields::int16() { return static_cast<int>(from_big_endian(bytes(2))); }
std::int32_t Fields::int32() { return static_cast<std::int32_t>(from_big_endian(bytes(4))); }

std::string Fields::text() {
  std::string taken = bytes(rest_.find('\0'));
  bytes(1);
  return taken;
}

bool Wire::await(short events) const {
  pollfd watched{socket_, events, 0};
  while (!stop_.stop_requested()) {
    if (poll(&watched, 1, kPollMs) > 0) return true;
  }
  return false;
}

bool Wire::fill(std::size_t bytes) {
  while (input_.size() - taken_ < bytes) {
    input_.erase(0, std::exchange(taken_, 0));
    if (!await(POLLIN)) return false;
    std::array<char, 16'384> block;
    const ssize_t count = recv(socket_, block.data(), block.size(), MSG_DONTWAIT);
    if (count == 0 || (count < 0 && !may_go_on())) return false;
    input_.append(block.data(), std::max<ssize_t>(count, 0));
  }
  return true;
}

std::optional<Message> Wire::read(bool has_type) {
  const std::size_t start = has_type ? 1 : 0;
  if (!fill(start + 4)) return std::nullopt;
  const std::int32_t length = Fields(std::string_view(input_).substr(taken_ + start)).int32();
  const std::int32_t longest = has_type ? kLongestMessage : kLongestFirstMessage;
  if (length < 4 || length > longest || !fill(start + length)) return std::nullopt;
  Message message{has_type ? input_[taken_] : '\0', input_.substr(taken_ + start + 4, length - 4)};
  taken_ += start + length;
  return message;
}

void Wire::write(std::string_view bytes) {
  while (!bytes.empty() && await(POLLOUT)) {
    const ssize_t count = send(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && !may_go_on()) return;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

}  // namespace headroom::postgres
