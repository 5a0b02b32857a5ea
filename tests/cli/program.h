#pragma once

#include <csignal>
#include <string>
#include <vector>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/folder.h"

namespace headroom::cli {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Exited {
  int code = 0;        // as a shell gives it: 128 and the signal, for one that was killed
  std::string output;  // standard output and standard error
};

inline void PrintTo(const Exited& exited, std::ostream* to) {
  *to << "exit code " << exited.code << ", after printing:\n" << exited.output;
}

inline testing::Matcher<const Exited&> exits_with(int code, const std::string& words = "") {
  return testing::AllOf(testing::Field("code", &Exited::code, code),
                        testing::Field("output", &Exited::output, testing::HasSubstr(words)));
}

// Runs the built program as a user would, in a folder of its own and with a bare environment.
class ProgramTest : public testing::Test {
 protected:
  // Under root the server runs as another user, who must be able to enter TMPDIR.
  ProgramTest() { permissions(scratch_.path(), std::filesystem::perms(0755)); }
  ~ProgramTest() override {
    if (pid_ > 0) stop_with(SIGKILL);
  }

  Exited headroom(const Words& arguments) {
    start(arguments);
    return wait();
  }

  void start(const Words& arguments, const Words& variables = {}) {
    pid_ = spawn(arguments, variables, "output");
  }

  // A further process, which ends with the test at the latest. `log_name` gets its output.
  pid_t spawn(const Words& arguments, const Words& variables, const std::string& log_name) {
    const char* path = std::getenv("PATH");
    Words command = Words{HEADROOM_PROGRAM} + arguments;
    Words environment{"TMPDIR=" + scratch_.path().string(), "HOME=" + folder_.path().string(),
                      std::string("PATH=") + (path ? path : "/usr/bin:/bin")};
    for (const std::string name : {"LSAN_OPTIONS", "TSAN_OPTIONS"}) {
      if (const char* value = std::getenv(name.c_str())) environment.push_back(name + "=" + value);
    }
    environment = environment + variables;
    const std::vector<char*> argv = pointers_to(command);
    const std::vector<char*> envp = pointers_to(environment);
    const int log = open(folder_.write(log_name, "").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    const pid_t child = fork();
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      dup2(log, STDOUT_FILENO);
      dup2(log, STDERR_FILENO);
      if (chdir(folder_.path().c_str()) == 0) execve(argv[0], argv.data(), envp.data());
      _exit(127);
    }
    close(log);
    if (child < 0) throw std::runtime_error("could not fork");
    return child;
  }

  bool has_printed(const std::string& words) const {
    return folder_.read("output").find(words) != std::string::npos;
  }

  Exited stop_with(int signal) {
    if (pid_ > 0) kill(pid_, signal);
    return wait();
  }

  Exited wait() {
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
            folder_.read("output")};
  }

  tests::Folder folder_;           // its working folder
  tests::Folder scratch_{"/tmp"};  // its TMPDIR

 private:
  static std::vector<char*> pointers_to(Words& words) {
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t n = 0; n < words.size(); ++n) pointers[n] = words[n].data();
    return pointers;
  }

  pid_t pid_ = 0;
};

}  // namespace headroom::cli
