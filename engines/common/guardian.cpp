#include "engines/common/guardian.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

namespace headroom::engines {
namespace {

constexpr int kGuardianSocket = 3;
constexpr char kDone = '+';
constexpr char kFailed = '-';

// Keeps only the socket: any other inherited descriptor would hold a pipe or a connection open.
void detach(int socket) {
  setsid();
  prctl(PR_SET_NAME, "hr-guardian");  // out of reach of `pkill headroom`
  for (const int ignored : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) std::signal(ignored, SIG_IGN);
  dup2(socket, kGuardianSocket);
  fcntl(kGuardianSocket, F_SETFD, FD_CLOEXEC);
  closefrom(kGuardianSocket + 1);
  const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (const int standard : {0, 1, 2}) dup2(nowhere, standard);
}

[[noreturn]] void guard(const std::function<void(char)>& serve,
                        const std::function<void()>& clean_up) {
  for (char request = 0; recv(kGuardianSocket, &request, 1, 0) == 1;) {
    std::string reply(1, kDone);
    try {
      serve(request);
    } catch (const std::exception& error) {
      reply = kFailed + std::string(error.what());
    }
    send(kGuardianSocket, reply.data(), reply.size(), MSG_NOSIGNAL);
  }
  try {
    clean_up();
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

}  // namespace

Guardian::Guardian(const std::function<void(char)>& serve, const std::function<void()>& clean_up) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0) pid_ = fork();
  if (pid_ < 0) throw MeasureError(std::string("could not fork: ") + std::strerror(errno));
  if (pid_ == 0) {
    close(ends[0]);
    detach(ends[1]);
    guard(serve, clean_up);
  }
  close(ends[1]);
  socket_ = ends[0];
}

Guardian::~Guardian() {
  close(socket_);
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Guardian::ask(char request) {
  const std::scoped_lock lock(mutex_);
  std::array<char, 4096> reply{};
  send(socket_, &request, 1, MSG_NOSIGNAL);
  const ssize_t length = TEMP_FAILURE_RETRY(recv(socket_, reply.data(), reply.size(), 0));
  if (length <= 0) throw MeasureError("the process that looks after the private server has ended");
  if (reply[0] == kFailed) throw MeasureError(std::string(&reply[1], length - 1));
}

}  // namespace headroom::engines
