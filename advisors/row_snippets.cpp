#include "advisors/row_snippets.h"

#include <fmt/core.h>

#include "advisors/usage.h"
#include "advisors/wording.h"

namespace headroom::advisors {

Snippet batched_delete(const Run& run, const Table& table) {
  const std::vector<std::string> key = row_key(run, table);
  const std::string columns = key.empty() ? "tableoid, ctid" : sql_names(key);
  return {
      "A purge job, with :expired set to the condition for rows that may go. Commit each "
      "batch, and repeat until none is left",
      fmt::format("DELETE FROM {0} WHERE ({1}) IN (\n"
                  "  SELECT {1} FROM {0} WHERE :expired LIMIT 1000 FOR UPDATE SKIP LOCKED);",
                  sql_name(table.name), columns)};
}

std::optional<Snippet> ordered_locking(const Run& run, const Table& table) {
  const std::vector<std::string> key = row_key(run, table);
  if (key.empty()) return std::nullopt;
  return Snippet{
      "First in each such transaction, with :wanted picking every row that it will write",
      fmt::format("SELECT FROM {} WHERE :wanted ORDER BY {} FOR NO KEY UPDATE;",
                  sql_name(table.name), sql_names(key))};
}

}  // namespace headroom::advisors
