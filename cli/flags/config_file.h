#pragma once

#include <map>
#include <string>

#include "cli/commands.h"

namespace headroom::cli {

// Flags from the TOML file that --config names. A key at the top goes to every command that has
// that flag, and one under [COMMAND] to that command alone. The command line overrides both.
class ConfigFile {
 public:
  // Adds to `flags`, if they name a file. Throws InputError, also for another command's keys.
  ConfigFile(const Command& command, Flags& flags);

  // Adds the file and line to a complaint about a flag that came from there.
  std::string located(const std::string& complaint) const;

 private:
  std::map<std::string, std::string> places_;  // "FILE:LINE", by flag
};

}  // namespace headroom::cli
