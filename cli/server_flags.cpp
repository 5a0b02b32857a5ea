#include "cli/server_flags.h"

#include <algorithm>

#include <fmt/core.h>

#include "engines/postgres/engine.h"
#include "model/error.h"

namespace headroom::cli {
namespace {

postgres::PrivateServerOptions private_options(const Flags& flags, const ServerNeeds& needs) {
  if (!flags.has("from-backup")) flags.refuse({"database"}, "needs --from-backup");
  postgres::PrivateServerOptions options{.programs = flags.text("pg-bin").value_or(""),
                                         .backup = flags.text("from-backup").value_or(""),
                                         .database = flags.text("database").value_or(""),
                                         .connections = needs.connections,
                                         .autovacuum = needs.autovacuum};
  for (const auto& [name, value] : flags.assignments("server-setting")) {
    const auto is_plain = [](unsigned char letter) {
      return std::isalnum(letter) || letter == '_' || letter == '.';
    };
    if (!std::ranges::all_of(name, is_plain) || value.find('\n') != std::string::npos) {
      throw InputError(fmt::format("--server-setting: '{}' is not a setting", name));
    }
    const bool is_quoted = value.size() >= 2 && value.front() == '\'' && value.back() == '\'';
    options.settings[name] = is_quoted ? value.substr(1, value.size() - 2) : value;
  }
  return options;
}

}  // namespace

FlagGroup server_flags() {
  return {
      "The server",
      {{"engine", "NAME", "Which private server to start: postgres"},
       {"target", "URL", "Use this server instead, in databases of our own"},
       {"from-backup", "DIR", "Start the private server on a copy of a pg_basebackup"},
       {"database", "NAME", "The store in that backup"},
       {"server-setting", "NAME=VALUE", "For the private server; may repeat", Flag::Takes::many},
       {"pg-bin", "DIR", "The folder of initdb and postgres (default: the newest installed)"}}};
}

std::unique_ptr<db::Engine> engine_from(const Flags& flags, const ServerNeeds& needs,
                                        Interruption& interruption, Console& console) {
  if (const std::string name = flags.text("engine").value_or("postgres"); name != "postgres") {
    throw InputError(fmt::format("--engine: this release has postgres, and not '{}'", name));
  }
  std::unique_ptr<db::Engine> engine;
  if (const std::optional<std::string> target = flags.text("target")) {
    flags.refuse({"from-backup", "database", "server-setting", "pg-bin"},
                 "is for the private server, and does not go with --target");
    if (target->starts_with("odbc:"))
      throw InputError("--target: this release takes only postgresql:// URLs");
    engine = postgres::use_server(*target);
  } else {
    const postgres::PrivateServerOptions options = private_options(flags, needs);
    // Copying a backup can take long, and until it is done there is nothing to report.
    if (options.backup.empty()) interruption.hold();
    console.step(options.backup.empty() ? "Starting a private PostgreSQL"
                                        : "Starting a private PostgreSQL on a copy of the backup");
    engine = postgres::start_private_server(options, interruption.token());
  }
  interruption.listen();
  return engine;
}

}  // namespace headroom::cli
