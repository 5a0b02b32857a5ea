#include "engines/common/isolation.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <memory>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/nsfs.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

namespace headroom::engines {
namespace {

using Filter = std::unique_ptr<void, decltype(&seccomp_release)>;

Filter permissive_filter() {
  Filter filter(seccomp_init(SCMP_ACT_ALLOW), seccomp_release);
  // Older kernels would otherwise slow a filtered process, and with it what we measure.
  seccomp_attr_set(filter.get(), SCMP_FLTATR_CTL_SSB, 1);
  return filter;
}

// Answers each connect() that the filter holds up, for as long as `program` lives.
[[noreturn]] void allow_only(pid_t program, int listener) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(listener, STDIN_FILENO);
  closefrom(STDERR_FILENO + 1);
  seccomp_notif* call = nullptr;
  seccomp_notif_resp* answer = nullptr;
  while (getppid() == program && seccomp_notify_alloc(&call, &answer) == 0) {
    if (seccomp_notify_receive(STDIN_FILENO, call) == 0) {
      answer->id = call->id;
      if (std::cmp_equal(call->pid, program)) {
        answer->flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
      } else {
        answer->error = -ENETUNREACH;
      }
      seccomp_notify_respond(STDIN_FILENO, answer);
    }
    seccomp_notify_free(call, answer);
  }
  _exit(0);
}

struct Door {
  int network = -1;
  int port = 0;
  int socket = -1;  // a descriptor to replace
};

// Runs in a process that shares our descriptors, since one with threads cannot change
// its user namespace.
int open_door(void* argument) {
  const Door& door = *static_cast<Door*>(argument);
  // An ordinary user has rights over the network only from the user namespace that owns it.
  const int owner = ioctl(door.network, NS_GET_USERNS);
  setns(owner, CLONE_NEWUSER);
  close(owner);
  if (setns(door.network, CLONE_NEWNET) != 0) return 1;
  const int inside = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  // Any address, because loopback may not be up yet, and there is no other.
  const sockaddr_in address{.sin_family = AF_INET,
                            .sin_port = htons(static_cast<std::uint16_t>(door.port))};
  const bool listens =
      bind(inside, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
      listen(inside, SOMAXCONN) == 0 && dup3(inside, door.socket, O_CLOEXEC) >= 0;
  close(inside);
  return listens ? 0 : 1;
}

// bubblewrap writes {"child-pid": 4242, ...}. Zero where it ended first.
pid_t sandboxed_process(int info) {
  std::string text;
  std::array<char, 512> block{};
  while (text.find('}') == std::string::npos) {
    const ssize_t length = TEMP_FAILURE_RETRY(read(info, block.data(), block.size()));
    if (length <= 0) return 0;
    text.append(block.data(), length);
  }
  constexpr std::string_view kKey = "\"child-pid\":";
  const std::size_t at = text.find(kKey);
  return at == std::string::npos ? 0 : std::atoi(&text[at + kKey.size()]);
}

}  // namespace

bool limit_connections(Connections connections) {
  if (connections == Connections::allowed) return true;
  const bool asks = connections == Connections::refused_to_children;
  const Filter filter = permissive_filter();
  const std::uint32_t action = asks ? SCMP_ACT_NOTIFY : SCMP_ACT_ERRNO(ENETUNREACH);
  if (seccomp_rule_add(filter.get(), action, SCMP_SYS(connect), 0) != 0 ||
      seccomp_load(filter.get()) != 0) {
    return false;
  }
  if (!asks) return true;
  const pid_t program = getpid();
  const pid_t judge = fork();
  if (judge == 0) allow_only(program, seccomp_notify_fd(filter.get()));
  return judge > 0;
}

Sandbox::Sandbox() : filter_(memfd_create("filter", MFD_CLOEXEC)) {
  // A network namespace does not hide socket files. io_uring could open one unseen.
  const Filter filter = permissive_filter();
  const scmp_arg_cmp is_file{0, SCMP_CMP_EQ, AF_UNIX, 0};
  const bool is_ready =
      seccomp_rule_add_array(filter.get(), SCMP_ACT_ERRNO(EACCES), SCMP_SYS(socket), 1, &is_file) ==
          0 &&
      seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(io_uring_setup), 0) == 0 &&
      seccomp_export_bpf(filter.get(), filter_) == 0 && lseek(filter_, 0, SEEK_SET) == 0 &&
      pipe2(info_.data(), O_CLOEXEC) == 0 && pipe2(gate_.data(), O_CLOEXEC) == 0;
  if (!is_ready) throw MeasureError(std::string("could not make a sandbox: ") + strerror(errno));
}

Sandbox::~Sandbox() {
  for (const int descriptor : {filter_, info_[0], info_[1], gate_[0], gate_[1]}) close(descriptor);
}

std::vector<std::string> Sandbox::arguments() const {
  using std::to_string;
  return {"bwrap",         "--dev-bind",        "/",          "/",
          "--unshare-net", "--die-with-parent", "--cap-drop", "CAP_SYS_ADMIN",
          "--seccomp",     to_string(filter_),  "--info-fd",  to_string(info_[1]),
          "--block-fd",    to_string(gate_[0]), "--"};
}

int Sandbox::listen_and_release(int port) {
  close(std::exchange(info_[1], -1));
  const std::string network = fmt::format("/proc/{}/ns/net", sandboxed_process(info_[0]));
  Door door{.network = open(network.c_str(), O_RDONLY | O_CLOEXEC), .port = port};
  if (door.network < 0) return -1;
  door.socket = fcntl(door.network, F_DUPFD_CLOEXEC, 0);
  std::vector<char> stack(std::size_t{256} * 1024);
  const pid_t helper = clone(open_door, stack.data() + stack.size(), CLONE_FILES | SIGCHLD, &door);
  int status = -1;
  if (helper > 0) TEMP_FAILURE_RETRY(waitpid(helper, &status, 0));
  close(door.network);
  if (status == 0 && write(gate_[1], "", 1) == 1) return door.socket;
  close(door.socket);
  return -1;
}

}  // namespace headroom::engines
