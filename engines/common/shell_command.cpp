#include "engines/common/shell_command.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "engines/common/scratch.h"

namespace headroom::engines {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t n = 0; n < words.size(); ++n) pointers[n] = words[n].data();
  return pointers;
}

}  // namespace

Environment own_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (const char* equals = std::strchr(*entry, '=')) {
      environment[std::string(*entry, equals - *entry)] = equals + 1;
    }
  }
  return environment;
}

ShellCommand::ShellCommand(const std::string& command, const Environment& environment,
                           const Sandbox* sandbox)
    : output_(memfd_create("output", MFD_CLOEXEC)) {
  std::vector<std::string> arguments = sandbox ? sandbox->arguments() : std::vector<std::string>();
  arguments.insert(arguments.end(), {"/bin/sh", "-c", command});
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment) variables.emplace_back(name + '=') += value;

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, output_, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, output_, STDERR_FILENO);
  for (const int kept : sandbox ? sandbox->descriptors() : std::vector<int>()) {
    posix_spawn_file_actions_adddup2(&files, kept, kept);
  }
  sigset_t none;
  sigset_t all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  const int error = posix_spawnp(&pid_, arguments[0].c_str(), &files, &attributes,
                                 pointers_to(arguments).data(), pointers_to(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error == 0) return;
  close(output_);
  throw MeasureError("could not start " + arguments[0] + ": " + std::strerror(error));
}

ShellCommand::~ShellCommand() {
  if (pid_ > 0) finish();
  close(output_);
}

// It is left unreaped, so that no other process can take the id of its group.
bool ShellCommand::is_running() const {
  siginfo_t ended{};
  return waitid(P_PID, pid_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;
}

bool ShellCommand::finish() {
  kill(-pid_, SIGKILL);
  int status = -1;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return status == 0;
}

std::string ShellCommand::last_lines() const {
  constexpr off_t kMostBytes = 2000;
  const off_t size = lseek(output_, 0, SEEK_END);
  std::string text(std::clamp<off_t>(size, 0, kMostBytes), '\0');
  if (pread(output_, text.data(), text.size(), size - std::ssize(text)) < 0) return "";
  if (size > kMostBytes) text.erase(0, text.find('\n') + 1);
  return std::string(trimmed(text));
}

std::optional<std::string> obstacle_to_sandbox() try {
  Sandbox sandbox;
  ShellCommand trial("true", own_environment(), &sandbox);
  const int door = sandbox.listen_and_release(free_port());
  close(door);
  // Without a door it is never released, but it may be about to say why.
  for (int look = 0; trial.is_running() && (door >= 0 || look < 200); ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (trial.finish() && door >= 0) return std::nullopt;
  const std::string said = trial.last_lines();
  return said.empty() ? "could not listen inside bubblewrap's network" : said;
} catch (const MeasureError& error) {
  return error.what();
}

}  // namespace headroom::engines
