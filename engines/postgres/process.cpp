#include "engines/postgres/process.h"

#include <csignal>
#include <cstdio>
#include <deque>
#include <fstream>
#include <map>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/error.h"
#include "model/text.h"

namespace headroom::postgres {
namespace {

namespace fs = std::filesystem;

bool holds_server(const fs::path& folder) {
  std::error_code unreadable;
  return fs::exists(folder / "initdb", unreadable) && fs::exists(folder / "postgres", unreadable);
}

// Debian keeps each major version in a folder of its own, off the PATH.
std::map<int, fs::path> debian_versions() {
  std::map<int, fs::path> versions;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator("/usr/lib/postgresql", absent)) {
    if (!holds_server(entry.path() / "bin")) continue;
    versions[std::atoi(entry.path().filename().c_str())] = entry.path() / "bin";
  }
  return versions;
}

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
  std::vector<std::string> arguments = command.arguments;
  std::vector<char*> pointers(arguments.size() + 1, nullptr);
  for (std::size_t at = 0; at < arguments.size(); ++at) pointers[at] = arguments[at].data();
  if (switched && chdir("/") == 0) execv(pointers[0], pointers.data());
  std::perror(pointers[0]);
  _exit(127);
}

}  // namespace

std::optional<Account> server_account() {
  if (geteuid() != 0) return std::nullopt;
  for (const char* name : {"postgres", "nobody"}) {
    if (const passwd* entry = getpwnam(name)) return Account{name, entry->pw_uid, entry->pw_gid};
  }
  throw MeasureError(
      "PostgreSQL will not run as root, and there is no user 'postgres' or 'nobody'");
}

void hand_over(const fs::path& file, const std::optional<Account>& account) {
  if (account && lchown(file.c_str(), account->user, account->group) != 0) {
    throw MeasureError(fmt::format("could not give {} to user {}", file.string(), account->name));
  }
}

fs::path find_programs(const fs::path& given, const std::string& major_version) {
  if (!given.empty()) {
    if (holds_server(given)) return fs::absolute(given);
    throw InputError(fmt::format("--pg-bin: {} holds no initdb and postgres", given.string()));
  }
  const std::map<int, fs::path> versions = debian_versions();
  if (!major_version.empty()) {
    const auto match = versions.find(std::atoi(major_version.c_str()));
    if (match != versions.end()) return match->second;
    throw MeasureError(
        fmt::format("the backup needs PostgreSQL {0}. Install postgresql-{0}, or name its folder "
                    "with --pg-bin.",
                    major_version));
  }
  if (!versions.empty()) return versions.rbegin()->second;
  std::istringstream path(std::getenv("PATH") ? std::getenv("PATH") : "");
  for (std::string folder; std::getline(path, folder, ':');) {
    if (holds_server(folder)) return fs::absolute(folder);
  }
  throw MeasureError(
      "found no PostgreSQL server to start. Install one (apt install postgresql), name its folder "
      "with --pg-bin, or use a running server with --target.");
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

}  // namespace headroom::postgres
