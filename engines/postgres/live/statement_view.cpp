#include "engines/postgres/live/statement_view.h"

#include <fmt/core.h>

#include "base/error.h"
#include "db/require.h"
#include "sql/quote.h"

namespace headroom::postgres {
namespace {

using db::number;

constexpr const char* kName = "pg_stat_statements";
constexpr const char* kSampled = "Statements were only sampled.";

}  // namespace

StatementView::StatementView(ReadOnlyConnection& reader, bool is_loaded,
                             const std::string& database, const std::string& login)
    : first_(reader) {
  if (!is_loaded) {
    why_not_ = fmt::format(
        "{0} To count them, add {1} to shared_preload_libraries, restart the server, and run: "
        "CREATE EXTENSION {1};",
        kSampled, kName);
    return;
  }
  std::optional<ReadOnlyConnection::Extension> extension = first_.find_extension(kName);
  if (!extension && database != "postgres") {
    Conninfo elsewhere = first_.conninfo();
    elsewhere["dbname"] = "postgres";
    try {
      extension = second_.emplace(elsewhere).find_extension(kName);
    } catch (const MeasureError&) {
      extension.reset();  // that database need not be open to us
    }
  }
  if (!extension) {
    why_not_ = fmt::format("{} To count them, run: CREATE EXTENSION {};", kSampled, kName);
  } else if (!extension->usable) {
    why_not_ = fmt::format("{} To count them, run: GRANT USAGE ON SCHEMA {} TO {};", kSampled,
                           extension->schema, login);
  } else {
    blanks_ = {{"schema", extension->schema},
               {"database", sql_string(database, Dialect::postgres)}};
    // "1.9" and "1.10" have it.
    counts_evictions_ = extension->version >= "1.9" || extension->version.size() > 3;
  }
  if (!why_not_.empty()) second_.reset();
}

std::optional<double> StatementView::evictions() {
  if (!why_not_.empty() || !counts_evictions_) return std::nullopt;
  const Rows rows = reader().ask("live/evictions", blanks_).value_or(Rows{});
  return rows.empty() ? std::nullopt : maybe_number(rows[0][0]);
}

std::vector<db::StatementCounters> StatementView::read() {
  if (!why_not_.empty()) return {};
  const std::optional<Rows> rows = reader().ask("live/statements", blanks_);
  if (!rows) {
    why_not_ = fmt::format("{} {} could not be read: {}", kSampled, kName, reader().refusal());
    return {};
  }
  std::vector<db::StatementCounters> statements;
  for (const db::Row& row : *rows) {
    statements.push_back({.sql = row[0].value_or(""),
                          .nested = !is_true(row[1]),
                          .calls = static_cast<std::uint64_t>(db::integer(row[2])),
                          .work = {.buffers = number(row[3]),
                                   .buffers_read = number(row[4]),
                                   .rows = number(row[5]),
                                   .wal_bytes = number(row[6]),
                                   .temp_bytes = number(row[7]),
                                   .server_ms = number(row[8]),
                                   .io_ms = number(row[9])},
                          .longest_ms = maybe_number(row[10])});
  }
  return statements;
}

}  // namespace headroom::postgres
