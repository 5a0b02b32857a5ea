#pragma once

#include <filesystem>
#include <memory>

#include "cli/console.h"
#include "cli/flags/flags.h"
#include "cli/interruption.h"
#include "db/engine.h"
#include "engines/odbc/connection_string.h"
#include "model/dialect.h"

namespace headroom::cli {

FlagGroup server_flags();

// Empty unless `target` is odbc:CONNECTION-STRING, odbc:DSN, or a URL of MySQL or MariaDB.
std::optional<odbc::ConnectionString> odbc_target(std::string_view target);

// The same flags, where a SQLite database as the first --setup has become --from-backup.
Flags with_store_as_backup(const Flags& flags);

std::filesystem::path pg_restore_from(const Flags& flags);

// That of --engine, or of the server behind --target, which is asked once.
Dialect dialect_from(const Flags& flags);

// Which of production's settings --from-backup cannot take, and how to give them.
std::optional<std::string> missing_settings(const Flags& flags);

struct ServerNeeds {
  int connections = 0;
  bool autovacuum = false;  // on a private server
};

// Starts the private server, or connects to --target. From then on, `interruption` listens.
std::unique_ptr<db::Engine> engine_from(const Flags& flags, const ServerNeeds& needs,
                                        Interruption& interruption, Console& console);

}  // namespace headroom::cli
