#include <algorithm>

#include <fmt/core.h>

#include "advisors/indexes/facts.h"
#include "advisors/rules.h"
#include "advisors/sqlite/forms.h"
#include "base/text.h"
#include "base/units.h"

namespace headroom::advisors::sqlite {

// A live file does not show whether parents are deleted, so the schema alone makes a note.
Advice unindexed_foreign_key(const Run& run) {
  if (!run.live) return kUnindexedForeignKey.in_run(run);
  Advice advice;
  for (const ForeignKey& key : run.catalog.foreign_keys) {
    const Table* child = run.catalog.find_table(key.table);
    const auto helps = [&](const Index* index) {
      return !index->keys.empty() && std::ranges::count(key.columns, index->keys[0].column) > 0;
    };
    // A table has no size where it was too large to be read.
    if (!child || (child->after.bytes > 0 && indexes::is_tiny(*child)) ||
        std::ranges::any_of(run.catalog.indexes_on(key.table), helps)) {
      continue;
    }
    CreateIndex index{.table = key.table};
    for (const std::string& column : key.columns) index.keys.push_back({column});
    const std::string action = fmt::format("Create an index on {}.", indexes::describe(index));
    advice.proposals.push_back(
        {.finding =
             {.subject = {About::new_index, indexes::describe(index), index.table.label()},
              .summary = fmt::format("Each row deleted from {} makes SQLite read all {} rows "
                                     "of {}, because no index starts with {}.",
                                     key.parent.label(), format_number(child->after.rows),
                                     key.table.label(), joined(key.columns, " or ")),
              .action = action,
              .caveats = {"It matters only where such rows are deleted, with foreign_keys on."}},
         .options = {{action, {index}}}});
  }
  return advice;
}

}  // namespace headroom::advisors::sqlite
