#include "engines/common/process.h"

#include <csignal>
#include <cstdio>
#include <deque>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"

namespace headroom::engines {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void become(const Command& command) {
  dup2(open(command.input.c_str(), O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open(command.log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), STDOUT_FILENO);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);

  const auto& account = command.account;
  const bool switched = !account || (setgroups(0, nullptr) == 0 && setgid(account->group) == 0 &&
                                     setuid(account->user) == 0);
  prctl(PR_SET_PDEATHSIG, SIGQUIT);  // after setuid, which clears it
  if (!limit_connections(command.connections)) {
    std::fputs("this kernel has no seccomp filter to keep the server from other servers\n", stderr);
    _exit(127);
  }
  std::vector<std::string> arguments = command.arguments;
  std::vector<char*> pointers(arguments.size() + 1, nullptr);
  for (std::size_t at = 0; at < arguments.size(); ++at) pointers[at] = arguments[at].data();
  if (switched && chdir("/") == 0) execv(pointers[0], pointers.data());
  std::perror(pointers[0]);
  _exit(127);
}

}  // namespace

std::optional<Account> server_account(const char* usual_name) {
  if (geteuid() != 0) return std::nullopt;
  for (const char* name : {usual_name, "nobody"}) {
    if (const passwd* entry = getpwnam(name)) return Account{name, entry->pw_uid, entry->pw_gid};
  }
  throw MeasureError(fmt::format(
      "the server will not run as root, and there is no user '{}' or 'nobody'", usual_name));
}

void hand_over(const fs::path& file, const std::optional<Account>& account) {
  if (account && lchown(file.c_str(), account->user, account->group) != 0) {
    throw MeasureError(fmt::format("could not give {} to user {}", file.string(), account->name));
  }
}

void write_for(const std::optional<Account>& account, const fs::path& file,
               const std::string& text) {
  if (!(std::ofstream(file) << text << std::flush)) {
    throw MeasureError("could not write " + file.string());
  }
  hand_over(file, account);
}

pid_t spawn(const Command& command) {
  const pid_t child = fork();
  if (child < 0) throw MeasureError("could not start " + command.arguments.front());
  if (child == 0) become(command);
  return child;
}

void run_to_end(const Command& command) {
  int status = 0;
  waitpid(spawn(command), &status, 0);
  if (status == 0) return;
  throw MeasureError(fmt::format("{} failed:\n{}", command.arguments[0], end_of_log(command.log)));
}

std::string end_of_log(const fs::path& log) {
  std::deque<std::string> lines;
  std::ifstream file(log);
  for (std::string line; std::getline(file, line);) {
    if (!trimmed(line).empty()) lines.push_back("  " + shortened(line, 300));
    if (lines.size() > 4) lines.pop_front();
  }
  return joined({lines.begin(), lines.end()}, "\n");
}

bool becomes_ready(pid_t& pid, const std::function<bool()>& is_ready) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(5);
  while (!is_ready()) {
    if (waitpid(pid, nullptr, WNOHANG) == pid) pid = 0;
    if (pid == 0 || std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/proc", ignored)) {
    // "pid (name) state parent ...", where the name may hold anything.
    std::string stat;
    const pid_t pid = std::atoi(entry.path().filename().c_str());
    if (pid == 0 || !std::getline(std::ifstream(entry.path() / "stat"), stat)) continue;
    if (std::atoi(stat.substr(stat.rfind(')') + 4).c_str()) == parent) children.push_back(pid);
  }
  return children;
}

}  // namespace headroom::engines
