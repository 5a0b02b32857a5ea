#include "engines/sqlite/probes/probe_connection.h"

#include <array>
#include <thread>

#include <fmt/core.h>

#include "base/embedded.h"
#include "base/error.h"
#include "db/require.h"
#include "engines/odbc/session.h"
#include "model/server/sqlite_facts.h"

namespace headroom::sqlite {

const EmbeddedFiles& probe_files();

std::string query(std::string_view name) {
  return std::string(engines::sql_named(probe_files(), name));
}

ProbeConnection::ProbeConnection(Opening opening, const db::SessionOptions& options)
    : opening_(std::move(opening)), options_(options) {
  opening_.ledger = nullptr;
  opening_.counts_statements = false;
  if (opening_.mode == Opening::Mode::frozen) lock_ = std::make_unique<LogLock>(opening_.file);
  session();
}

db::Connected ProbeConnection::open() {
  if (lock_) opening_.mode = lock_->mode();
  db::Connected connected = connect(opening_, options_);
  if (connected.failure) {
    throw MeasureError(
        fmt::format("could not open {}: {}", opening_.file.string(), connected.failure->message));
  }
  return connected;
}

db::Result ProbeConnection::run(const std::string& sql, db::Parameters parameters) {
  db::Result result = connection_.send(sql, parameters);
  if (opening_.mode != Opening::Mode::frozen || lock_->mode() == opening_.mode) return result;
  connection_.close();
  return connection_.send(sql, parameters);
}

std::vector<db::Row> ProbeConnection::rows(const std::string& sql,
                                           std::initializer_list<db::Value> parameters) {
  db::Result result = run(sql, parameters);
  if (result.ok()) return std::move(result.rows);
  throw MeasureError(
      fmt::format("could not read {}: {}", opening_.file.string(), result.failure->message));
}

std::string ProbeConnection::pragma(const std::string& name) {
  return rows("PRAGMA " + name).at(0).at(0).value_or("");
}

Server describe_server(ProbeConnection& reader) {
  Server server{.engine = "SQLite",
                .version = reader.rows("SELECT sqlite_version()").at(0).at(0).value_or(""),
                .cores = static_cast<int>(std::thread::hardware_concurrency()),
                .dialect = Dialect::sqlite,
                .driver = dynamic_cast<odbc::Session&>(reader.session()).driver_name(),
                .work_unit = "pages"};
  for (const char* name : {"journal_mode", "page_size", "auto_vacuum", "cache_size", "foreign_keys",
                           "wal_autocheckpoint"}) {
    server.settings[name] = reader.pragma(name);
  }
  const std::int64_t level = db::integer(reader.pragma("synchronous"));
  server.settings["synchronous"] = std::array{"off", "normal", "full", "extra"}.at(level);
  server.durable = level >= 2;

  const double page_bytes = db::number(server.settings["page_size"]);
  const double cache = db::number(server.settings["cache_size"]);
  server.cache_bytes = cache < 0 ? -cache * 1024 : cache * page_bytes;
  server.counters[kFileBytes] = db::number(reader.pragma("page_count")) * page_bytes;
  server.counters[kFreeBytes] = db::number(reader.pragma("freelist_count")) * page_bytes;
  std::error_code absent;
  const auto log_bytes =
      std::filesystem::file_size(reader.opening().file.string() + "-wal", absent);
  if (!absent) server.counters[kLogBytes] = static_cast<double>(log_bytes);
  return server;
}

}  // namespace headroom::sqlite
