#include "loadgen/cluster/invariants.h"

#include <fmt/format.h>

#include "db/require.h"
#include "loadgen/cluster/store.h"
#include "schema/schema.h"

namespace headroom::loadgen {

std::vector<InvariantCheck> check_invariants(db::Session& session, Dialect dialect,
                                             const Ledger& ledger) {
  const auto violations = [&](std::string_view name, std::initializer_list<db::Value> parameters) {
    const db::Result count =
        db::require(session, "check the invariants",
                    schema::sql(name_of(dialect), fmt::format("invariants/{}", name)), parameters);
    return static_cast<std::uint64_t>(db::integer(count.rows.at(0).at(0)));
  };
  const std::string first_allocation = std::to_string(ledger.first_allocation);
  return {
      {"no task was lost",
       violations(
           "lost",
           {std::to_string(ledger.first_job), first_allocation, std::to_string(ledger.tasks_added),
            std::to_string(ledger.attempts_ended),
            as_list({ledger.held_allocations.begin(), ledger.held_allocations.end()}, dialect)})},
      {"no task ran twice", violations("ran-twice", {first_allocation})},
      {"no task ran before its predecessors", violations("ran-early", {first_allocation})},
  };
}

}  // namespace headroom::loadgen
