#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "engines/common/isolation.h"

// Runs a server's own programs.
namespace headroom::engines {

struct Account {
  std::string name;
  uid_t user = 0;
  gid_t group = 0;
};

// Who runs the server: empty for ourselves. Servers refuse to run as root.
std::optional<Account> server_account(const char* usual_name);

// Gives the file to the account, if there is one.
void hand_over(const std::filesystem::path& file, const std::optional<Account>& account);

// Writes a file and hands it over. Throws MeasureError.
void write_for(const std::optional<Account>& account, const std::filesystem::path& file,
               const std::string& text);

struct Command {
  std::vector<std::string> arguments;
  std::filesystem::path input = "/dev/null";
  std::filesystem::path log;  // gets its output, appended
  std::optional<Account> account;
  Connections connections = Connections::allowed;
};

// The child gets SIGQUIT if we end first. For a process with a single thread.
pid_t spawn(const Command& command);
// Throws MeasureError, with the end of the log, unless it succeeds.
void run_to_end(const Command& command);
// False where the server ends first, and `pid` is then 0, or where it takes over five minutes.
bool becomes_ready(pid_t& pid, const std::function<bool()>& is_ready);
// The last few lines.
std::string end_of_log(const std::filesystem::path& log);

std::vector<pid_t> children_of(pid_t parent);

}  // namespace headroom::engines
