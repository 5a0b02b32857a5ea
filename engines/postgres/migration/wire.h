#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

// The messages of PostgreSQL's protocol, version 3.
namespace headroom::postgres {

struct Message {
  char type = 0;
  std::string body;

  std::string bytes() const;
};

// The fields of a body.
std::string int16(int value);
std::string int32(std::int64_t value);
std::string terminated(std::string_view text);

// Takes a body apart. Past its end it gives zeros and empty text.
class Fields {
 public:
  explicit Fields(std::string_view body) : rest_(body) {}

  bool empty() const { return rest_.empty(); }
  int int16();
  std::int32_t int32();
  std::string bytes(std::size_t count);
  std::string text();  // up to its terminating zero

 private:
  std::string_view rest_;
};

// One end of a connection. It does not own the socket. A stop request ends every wait.
class Wire {
 public:
  Wire(int socket, std::stop_token stop) : socket_(socket), stop_(std::move(stop)) {}

  // Empty once the other end has gone. A client's first message has no type.
  std::optional<Message> read(bool has_type = true);
  // What cannot be written shows as the end of the next read.
  void write(std::string_view bytes);

 private:
  bool await(short events) const;
  bool fill(std::size_t bytes);

  int socket_;
  std::stop_token stop_;
  std::string input_;
  std::size_t taken_ = 0;
};

}  // namespace headroom::postgres
