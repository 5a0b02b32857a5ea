#include "engines/postgres/live/planner.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "db/require.h"
#include "engines/postgres/index_ddl.h"
#include "sql/kinds.h"
#include "sql/quote.h"

namespace headroom::postgres {

PlannerOpinion plan_with_imagined(ReadOnlyConnection& reader, const std::string& sql,
                                  const std::vector<CreateIndex>& indexes) {
  const auto hypopg = reader.find_extension("hypopg");
  if (!hypopg || !hypopg->usable) {
    return {.why_not =
                "that needs the extension hypopg in the store, from the package "
                "postgresql-VERSION-hypopg"};
  }
  const std::vector<Token> tokens = scan(sql, Dialect::postgres);
  // A second statement would be run, and not only prepared.
  if (has_word(tokens, {";"}) || !std::ranges::all_of(tokens, &Token::closed) || !is_query(tokens))
    return {.why_not = "we do not have its text as one whole statement"};
  std::vector<std::string> definitions;
  for (const CreateIndex& index : indexes) {
    if (!index.method.empty() && index.method != "brin")
      return {.why_not = "HypoPG cannot imagine an index of that kind"};
    definitions.push_back(
        sql_string(fmt::format("CREATE INDEX ON {} {}", identifier(index.table), index_body(index)),
                   Dialect::postgres));
  }
  const std::optional<Rows> rows =
      reader.ask("live/imagined_plan", {{"hypopg", sql_string(hypopg->schema, Dialect::postgres)},
                                        {"statement", sql_string(sql, Dialect::postgres)},
                                        {"indexes", joined(definitions)}});
  const std::string code = rows ? rows->at(0).at(0).value_or("") : "57014";
  if (code == "42501") return {.why_not = "this login may not run the statement itself"};
  if (!code.empty()) return {.why_not = "it could not plan the statement (SQLSTATE " + code + ")"};
  const db::Row& row = rows->front();
  return {is_true(row[1]), db::number(row[2]), db::number(row[3])};
}

}  // namespace headroom::postgres
