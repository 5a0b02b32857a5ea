#include "loadgen/set_up.h"

#include <fmt/core.h>

#include "db/require.h"
#include "loadgen/script/guard.h"
#include "loadgen/script/sql_file.h"
#include "model/error.h"
#include "model/text.h"

namespace headroom::loadgen {

void refuse_outside(std::string_view sql, const std::string& path, int line, Dialect dialect) {
  if (const std::optional<std::string> reach = reaches_outside(sql, dialect)) {
    throw InputError(
        fmt::format("{}:{}: {} reaches outside the database that Headroom creates, so it is "
                    "refused under --target",
                    path, line, *reach));
  }
}

void check_sql_file(const std::filesystem::path& path, const Defines& defines, bool confined,
                    Dialect dialect) {
  // A pipe can be read only once.
  if (std::error_code unknown; std::filesystem::is_fifo(path, unknown)) return;
  SqlFile file(path, defines, dialect);
  while (const std::optional<SqlCommand> command = file.next()) {
    if (confined) refuse_outside(command->sql, command->path, command->line, dialect);
  }
}

void run_sql_file(db::Database& database, const std::filesystem::path& path, const Defines& defines,
                  bool confined, const std::stop_token& stop, Dialect dialect) {
  const auto session = db::open_session(database);
  SqlFile file(path, defines, dialect);
  const auto next_rows = [&](std::string& chunk) {
    if (stop.stop_requested()) throw Interrupted();
    return file.read_copy_data(chunk);
  };
  while (const std::optional<SqlCommand> command = file.next()) {
    if (confined) refuse_outside(command->sql, command->path, command->line, dialect);
    // Counts that arrived later would pass for changes since the ANALYZE.
    const std::string verb = lower_case(command->sql.substr(0, 6));
    if (verb == "vacuum" || verb == "analyz" || verb == "analys") session->publish_counters();
    const db::Result result = command->copies_from_stdin
                                  ? session->bulk_load(command->sql, next_rows)
                                  : db::run_until_stopped(*session, command->sql, stop);
    if (result.ok()) continue;
    const std::string message =
        fmt::format("{}:{}: {}", command->path, command->line, result.failure->message);
    if (session->broken()) throw MeasureError(message);
    throw InputError(message);
  }
  if (session->in_transaction()) {
    throw InputError(path.string() + ": it ends inside a transaction. Add a COMMIT.");
  }
  session->publish_counters();
}

}  // namespace headroom::loadgen
