#include "cli/flags/server_flags.h"

#include <algorithm>
#include <fstream>
#include <map>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "engines/common/scratch.h"
#include "engines/mariadb/engine.h"
#include "engines/mariadb/url.h"
#include "engines/odbc/session.h"
#include "engines/postgres/engine.h"
#include "engines/postgres/server/backup.h"
#include "engines/postgres/server/locale.h"
#include "engines/postgres/server/programs.h"
#include "engines/sqlite/engine.h"
#include "engines/sqlserver/engine.h"
#include "model/traits.h"
#include "sql/files/dump_archive.h"

namespace headroom::cli {
namespace {

using EnginePointer = std::unique_ptr<db::Engine>;

std::map<std::string, std::string> settings_from(const Flags& flags) {
  std::map<std::string, std::string> settings;
  for (const auto& [name, value] : flags.assignments("server-setting")) {
    const auto is_plain = [](unsigned char letter) {
      return std::isalnum(letter) || letter == '_' || letter == '.';
    };
    if (!std::ranges::all_of(name, is_plain) || value.find('\n') != std::string::npos) {
      throw InputError(fmt::format("--server-setting: '{}' is not a setting", name));
    }
    const bool is_quoted = value.size() >= 2 && value.front() == '\'' && value.back() == '\'';
    settings[name] = is_quoted ? value.substr(1, value.size() - 2) : value;
  }
  return settings;
}

std::string locale_from(const Flags& flags) {
  if (const std::optional<std::string> given = flags.text("locale")) return *given;
  for (const std::string& path : flags.all("setup")) {
    constexpr std::size_t kHeadBytes = 8192;
    std::string head;
    const auto read_head = [&](auto&& file) {
      while (head.size() < kHeadBytes && file.read(head)) {
      }
    };
    if (is_dump_archive(path)) {
      read_head(DumpArchive(path, pg_restore_from(flags)));
    } else if (std::error_code unknown; std::filesystem::is_regular_file(path, unknown)) {
      read_head(TextFile(path));
    }
    if (const auto locale = postgres::locale_in_dump(head.substr(0, kHeadBytes))) return *locale;
  }
  return "";
}

EnginePointer start_postgres(const Flags& flags, const ServerNeeds& needs,
                             const std::stop_token& stop) {
  if (!flags.has("from-backup")) flags.refuse({"database"}, "needs --from-backup");
  if (flags.has("from-backup"))
    flags.refuse({"locale"}, "does not go with --from-backup, which has its own");
  const std::string config = flags.text("server-config").value_or("");
  if (const auto parts = postgres::unreadable_parts_of(config); !config.empty() && !parts.empty()) {
    throw InputError("--server-config: could not read " + joined(parts));
  }
  return postgres::start_private_server({.programs = flags.text("pg-bin").value_or(""),
                                         .backup = flags.text("from-backup").value_or(""),
                                         .database = flags.text("database").value_or(""),
                                         .config = config,
                                         .locale = locale_from(flags),
                                         .connections = needs.connections,
                                         .autovacuum = needs.autovacuum,
                                         .settings = settings_from(flags)},
                                        stop);
}

EnginePointer start_mariadb(const Flags& flags, const ServerNeeds& needs,
                            const std::stop_token& /*stop*/) {
  return mariadb::start_private_server({needs.connections, settings_from(flags)});
}

EnginePointer start_mysql(const Flags& flags, const ServerNeeds& needs,
                          const std::stop_token& /*stop*/) {
  return mariadb::start_private_server({needs.connections, settings_from(flags), Dialect::mysql,
                                        flags.text("mysql-bin").value_or("")});
}

EnginePointer start_sqlite(const Flags& flags, const ServerNeeds& /*needs*/,
                           const std::stop_token& /*stop*/) {
  return sqlite::start_private_engine(
      {.backup = flags.text("from-backup").value_or(""), .settings = settings_from(flags)});
}

struct EngineRow {
  // For --engine. Null where we cannot start one.
  EnginePointer (*start)(const Flags&, const ServerNeeds&, const std::stop_token&);
  // For --target odbc:...
  EnginePointer (*use)(const odbc::ConnectionString&);
  bool takes_backup = false;
  bool takes_cluster_flags = false;  // --database, --server-config, --locale and --pg-bin
};

EngineRow row_of(Dialect dialect) {
  return by_dialect<EngineRow>(
      dialect, {start_postgres, postgres::use_server_through_odbc, true, true},
      {start_mariadb, mariadb::use_server}, {start_mysql, mariadb::use_server},
      {start_sqlite, sqlite::use_place, true}, {nullptr, sqlserver::use_server});
}

Dialect dialect_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Dialect dialect : kDialects) {
    if (name_of(dialect) == name) return dialect;
    if (row_of(dialect).start) names.emplace_back(name_of(dialect));
  }
  throw InputError(fmt::format("--engine: this release has {}, and not '{}'.{}", joined(names),
                               name, suggestion(name, names)));
}

Dialect dialect_of_target(const std::string& target) {
  static std::map<std::string, Dialect> asked;
  if (const auto known = asked.find(target); known != asked.end()) return known->second;
  const std::optional<odbc::ConnectionString> odbc = odbc_target(target);
  return asked[target] = odbc ? odbc::dialect_of_server(*odbc) : Dialect::postgres;
}

}  // namespace

FlagGroup server_flags() {
  return {
      "The server",
      {{"engine", "postgres|mariadb|mysql|sqlite",
        "Which private server to start (default: postgres)"},
       {"target", "URL", "Use this server instead: postgresql://, mysql://, mariadb:// or odbc:"},
       {"from-backup", "DIR", "Start on a copy of a pg_basebackup, or of a SQLite file"},
       {"database", "NAME", "The store in that backup"},
       {"server-setting", "NAME=VALUE", "A setting for the private server; may repeat",
        Flag::Takes::many},
       {"server-config", "FILE", "Production's postgresql.conf, for its planner and autovacuum"},
       {"scratch", "DIR", "Where the private server and its copies go (default: TMPDIR)"},
       {"locale", "NAME", "The private PostgreSQL's locale (default: the dump's, or C.UTF-8)"},
       {"pg-bin", "DIR", "The folder of initdb and postgres (default: the newest installed)"},
       {"mysql-bin", "DIR", "The folder of MySQL's mysqld (default: the path)"}}};
}

std::optional<odbc::ConnectionString> odbc_target(std::string_view target) {
  constexpr std::string_view kScheme = "odbc:";
  if (lower_case(target.substr(0, kScheme.size())) != kScheme)
    return mariadb::target_of_url(target);
  return odbc::ConnectionString::parse(target.substr(kScheme.size()));
}

Flags with_store_as_backup(const Flags& flags) {
  const std::vector<std::string> files = flags.all("setup");
  std::error_code unknown;
  if (files.empty() || !std::filesystem::is_regular_file(files[0], unknown)) return flags;
  std::string start(100, '\0');
  std::ifstream(files[0], std::ios::binary).read(start.data(), std::ssize(start));
  if (!starts_sqlite_store(start)) return flags;
  const std::string sqlite(name_of(Dialect::sqlite));
  if (flags.text("engine").value_or(sqlite) != sqlite)
    throw InputError(files[0] + ": is a SQLite database, and needs --engine sqlite");
  flags.refuse({"target", "from-backup"},
               "does not go with a SQLite database as --setup. Give its SQL: sqlite3 FILE .dump");
  return flags.with("engine", {sqlite})
      .with("from-backup", {files[0]})
      .with("setup", {files.begin() + 1, files.end()});
}

std::filesystem::path pg_restore_from(const Flags& flags) {
  return postgres::find_pg_restore(flags.text("pg-bin").value_or(""));
}

Dialect dialect_from(const Flags& flags) {
  const std::optional<std::string> name = flags.text("engine");
  const Dialect named = dialect_named(name.value_or("postgres"));
  const std::optional<std::string> target = flags.text("target");
  if (!target) return named;
  const Dialect found = dialect_of_target(*target);
  if (name && found != named) {
    throw InputError(fmt::format("--engine is {}, but --target is {}. Leave out --engine.", *name,
                                 traits_of(found).product));
  }
  return found;
}

std::optional<std::string> missing_settings(const Flags& flags) {
  const std::optional<std::string> backup = flags.text("from-backup");
  if (!backup || flags.has("server-config") || !row_of(dialect_from(flags)).takes_cluster_flags)
    return std::nullopt;
  const auto parts =
      postgres::unreadable_parts_of(std::filesystem::path(*backup) / "postgresql.conf");
  if (parts.empty()) return std::nullopt;
  return fmt::format(
      "The backup lacks {}, so the copy has the default of each planner and autovacuum setting "
      "made there, such as random_page_cost, work_mem and autovacuum_vacuum_scale_factor. Give "
      "production's file with --server-config: Debian keeps it under /etc/postgresql.",
      joined(parts));
}

std::unique_ptr<db::Engine> engine_from(const Flags& flags, const ServerNeeds& needs,
                                        Interruption& interruption, Console& console) {
  const Dialect dialect = dialect_from(flags);
  const EngineRow row = row_of(dialect);
  const std::string_view product = traits_of(dialect).product;
  if (const std::string_view warning = traits_of(dialect).warning; !warning.empty())
    console.step(std::string(warning));
  EnginePointer engine;
  if (const std::optional<std::string> target = flags.text("target")) {
    flags.refuse({"from-backup", "database", "server-setting", "server-config", "locale", "pg-bin",
                  "mysql-bin"},
                 "is for the private server, and does not go with --target");
    const std::optional<odbc::ConnectionString> odbc = odbc_target(*target);
    engine = odbc ? row.use(*odbc) : postgres::use_server(*target);
  } else {
    if (!row.start) {
      throw InputError(fmt::format(
          "there is no private {}. Name a server with --target odbc:CONNECTION-STRING.", product));
    }
    if (!row.takes_cluster_flags)
      flags.refuse({"database", "server-config", "locale", "pg-bin"}, "is for PostgreSQL");
    if (row.start != start_mysql) flags.refuse({"mysql-bin"}, "needs --engine mysql");
    if (!row.takes_backup) flags.refuse({"from-backup"}, "is for PostgreSQL and SQLite");
    // Copying a backup can take long, and until it is done there is nothing to report.
    const bool copies = flags.has("from-backup");
    if (!copies) interruption.hold();
    console.step(
        fmt::format("Starting a private {}{}", product, copies ? " on a copy of the backup" : ""));
    try {
      engine = row.start(flags, needs, interruption.token());
    } catch (const MeasureError& error) {
      throw MeasureError(engines::lack_of_space(error.what()).value_or(error.what()));
    }
  }
  interruption.listen();
  return engine;
}

}  // namespace headroom::cli
