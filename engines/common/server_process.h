#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "db/engine.h"
#include "engines/common/guardian.h"
#include "engines/common/process.h"

namespace headroom::engines {

// What every private server is: a process in a temporary folder, on loopback, which can reach no
// other. Both go when this does, or when we end in any way. See Guardian for when one may be made.
class ServerProcess : public db::ServerControl {
 public:
  void restart() final;
  void pause() final;
  void resume() final;
  // The two halves of restart(). The stop is a clean one.
  void stop();
  void start();

 protected:
  // These run in the guardian, whose children the programs are.
  struct Programs {
    Command prepare;  // makes the server's files
    std::function<Command()> serve;
    std::function<bool()> is_ready;
    std::function<std::string()> why_failed;
    int stop_signal = 0;  // for a clean shutdown
    int kill_signal = 0;
  };

  explicit ServerProcess(const char* usual_account);

  const std::filesystem::path& folder() const { return folder_; }
  const std::optional<Account>& account() const { return account_; }
  std::filesystem::path log() const { return folder_ / "log"; }
  Command command(std::vector<std::string> arguments) const;
  void write(const char* name, const std::string& text) const;

  // From here on the folder is looked after.
  void guard(const Programs& programs);
  // With settings of the user's, a failure is an InputError.
  void launch(bool has_user_settings);

 private:
  std::optional<Account> account_;
  std::filesystem::path folder_;
  std::unique_ptr<Guardian> guardian_;
};

}  // namespace headroom::engines
