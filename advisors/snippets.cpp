#include "advisors/snippets.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/usage.h"
#include "model/traits.h"
#include "sql/quote.h"

namespace headroom::advisors {

namespace {

std::string written_out(std::string_view pattern, const Run& run, const Table& table) {
  const Dialect dialect = run.server.dialect;
  const std::vector<std::string> key = row_key(run.catalog, table);
  return fmt::format(fmt::runtime(pattern), fmt::arg("table", sql_name(table.name, dialect)),
                     fmt::arg("key", key.empty() ? std::string(idiom_of(dialect).row_address)
                                                 : sql_names(key, dialect)));
}

}  // namespace

std::vector<Snippet> timeout_snippets(const Timeouts& timeouts, Dialect dialect) {
  std::vector<Snippet> snippets = idiom_of(dialect).client_timeouts(timeouts);
  if (!traits_of(dialect).stands_in) return snippets;
  for (const Dialect other : {Dialect::sqlserver, Dialect::mariadb, Dialect::mysql})
    std::ranges::move(idiom_of(other).client_timeouts(timeouts), std::back_inserter(snippets));
  return snippets;
}

Snippet seconds_snippet(double ms) {
  return {"Any other client: its command timeout, in seconds", fmt::format("{:.0f}", ms / 1000),
          std::string(kAnyClient)};
}

Snippet batched_delete(const Run& run, const Table& table) {
  return {
      "A purge job, with :expired set to the condition for rows that may go. Commit each "
      "batch, and repeat until none is left",
      written_out(idiom_of(run.server.dialect).delete_batch, run, table)};
}

std::optional<Snippet> ordered_locking(const Run& run, const Table& table) {
  if (row_key(run.catalog, table).empty()) return std::nullopt;
  return Snippet{
      "First in each such transaction, with :wanted picking every row that it will write",
      written_out(idiom_of(run.server.dialect).lock_in_order, run, table)};
}

}  // namespace headroom::advisors
