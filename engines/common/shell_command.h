#pragma once

#include <map>
#include <optional>
#include <string>

#include <sys/types.h>

#include "engines/common/isolation.h"

namespace headroom::engines {

using Environment = std::map<std::string, std::string>;

Environment own_environment();

// A command of the user's, run by /bin/sh in the current folder and in a process group of its own.
// Unlike spawn(), it may be started while this process has other threads.
class ShellCommand {
 public:
  // In a `sandbox`, it waits to be released. Throws MeasureError.
  ShellCommand(const std::string& command, const Environment& environment,
               const Sandbox* sandbox = nullptr);
  ~ShellCommand();
  ShellCommand(const ShellCommand&) = delete;
  ShellCommand& operator=(const ShellCommand&) = delete;

  bool is_running() const;
  // Ends whatever is left of its process group. True if it had exited with 0.
  bool finish();
  // Of its standard output and standard error.
  std::string last_lines() const;

 private:
  int output_ = -1;
  pid_t pid_ = 0;
};

// Why no command can run in a Sandbox on this machine. Empty where one can.
std::optional<std::string> obstacle_to_sandbox();

}  // namespace headroom::engines
