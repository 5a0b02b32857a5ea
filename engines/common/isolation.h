#pragma once

#include <array>
#include <string>
#include <vector>

// Keeps a child process from reaching any server. Whatever it starts inherits the limit.
namespace headroom::engines {

enum class Connections {
  allowed,
  refused,
  refused_to_children,  // the program itself may connect, and nothing that it forks
};

// For a child between fork and exec. A refused connect() finds the network unreachable, whether
// it names a port or a socket file. False where the kernel cannot do it.
bool limit_connections(Connections connections);

// One use of bubblewrap: a network that holds nothing but its own loopback, and no socket files.
// The file system stays as it is. Throws MeasureError.
class Sandbox {
 public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

  // What to put before a command's arguments.
  std::vector<std::string> arguments() const;
  // Those that the arguments name, which the process must inherit.
  std::vector<int> descriptors() const { return {filter_, info_[1], gate_[0]}; }

  // Once it is started: a socket that listens on this port inside, after which the command runs.
  // Negative where the sandbox could not be made.
  int listen_and_release(int port);

 private:
  int filter_ = -1;
  std::array<int, 2> info_{-1, -1};  // a pipe, on which bubblewrap names its process
  std::array<int, 2> gate_{-1, -1};  // a pipe, on which the command waits for us
};

}  // namespace headroom::engines
