#include "engines/common/server_process.h"

#include <csignal>
#include <utility>

#include <fmt/core.h>
#include <sys/wait.h>

#include "base/error.h"
#include "engines/common/scratch.h"

namespace headroom::engines {
namespace {

enum Request : char { kPrepare, kStart, kStop, kPause, kResume };

void signal_family(pid_t server, int signal) {
  if (server == 0) return;
  kill(server, signal);
  for (const pid_t child : children_of(server)) kill(child, signal);
}

void stop_server(pid_t& server, int signal) {
  if (server == 0) return;
  signal_family(server, SIGCONT);
  kill(server, signal);
  waitpid(std::exchange(server, 0), nullptr, 0);
}

}  // namespace

ServerProcess::ServerProcess(const char* usual_account)
    : account_(server_account(usual_account)), folder_(make_folder(account_)) {}

Command ServerProcess::command(std::vector<std::string> arguments) const {
  return {.arguments = std::move(arguments),
          .log = log(),
          .account = account_,
          .connections = Connections::refused};
}

void ServerProcess::write(const char* name, const std::string& text) const {
  write_for(account_, folder_ / name, text);
}

void ServerProcess::guard(const Programs& programs) {
  pid_t server = 0;
  const auto serve = [&](char request) {
    try {
      if (request == kPrepare) run_to_end(programs.prepare);
    } catch (const MeasureError&) {
      throw MeasureError("the private server did not start:\n" + programs.why_failed());
    }
    if (request == kStart) {
      resize_file(log(), 0);
      server = spawn(programs.serve());
      if (!becomes_ready(server, programs.is_ready))
        throw MeasureError("the private server did not start:\n" + programs.why_failed());
    }
    if (request == kStop) stop_server(server, programs.stop_signal);
    if (request == kPause) signal_family(server, SIGSTOP);
    if (request == kResume) signal_family(server, SIGCONT);
  };
  guardian_ = std::make_unique<Guardian>(serve, [&] {
    stop_server(server, programs.kill_signal);
    remove_all(folder_);
  });
}

void ServerProcess::launch(bool has_user_settings) {
  hand_over(folder_, account_);
  try {
    guardian_->ask(kPrepare);
    guardian_->ask(kStart);
  } catch (const MeasureError& error) {
    if (!has_user_settings) throw;
    throw InputError(fmt::format("check --server-setting, since {}", error.what()));
  }
}

void ServerProcess::stop() { guardian_->ask(kStop); }
void ServerProcess::start() { guardian_->ask(kStart); }

void ServerProcess::restart() {
  stop();
  start();
}

void ServerProcess::pause() { guardian_->ask(kPause); }
void ServerProcess::resume() { guardian_->ask(kResume); }

}  // namespace headroom::engines
