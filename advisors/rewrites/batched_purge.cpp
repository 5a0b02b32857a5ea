#include <algorithm>

#include <fmt/core.h>

#include "advisors/rewrites/parts.h"
#include "base/units.h"
#include "model/traits.h"

namespace headroom::advisors::rewrites {
namespace {

// Empty where the statement is no such purge.
std::string in_batches_of(int size, const Written& statement, const Catalog& catalog) {
  const Tokens tokens = statement.tokens();
  if (traits_of(catalog.dialect).limits_writes) {
    const bool is_plain = token_at(tokens, 0).is("delete") && token_at(tokens, 1).is("from") &&
                          find_outermost(tokens, {"limit", "using", "returning"}) == tokens.size();
    return is_plain ? fmt::format("{} LIMIT {}", statement.text(tokens), size) : "";
  }
  const Node& write = statement.tree();
  const std::optional<NamedTable> named = named_table(write["relation"], catalog);
  const Clauses clauses = statement.clauses_of(write);
  if (!named || clauses.where.empty() || has_word(tokens, {"limit"}) || write.kind == "InsertStmt")
    return "";
  // An update must take its rows out of its own condition, or the batches would never end.
  const std::vector<const Column*> tested = named->columns_in(write["whereClause"]);
  const auto is_tested = [&](const Node& target) {
    return std::ranges::count(tested, target["name"].text, &Column::name) > 0;
  };
  if (write.kind == "UpdateStmt" && std::ranges::none_of(write["targetList"], is_tested)) return "";

  const std::string where = statement.text(clauses.where);
  const std::string others = clauses.from.empty() ? "" : ", " + statement.text(clauses.from);
  const std::string batch = key_among(
      *named, fmt::format("{}{} WHERE {} LIMIT {}", named->from, others, where, size), catalog);
  // The condition stays, for a row that another session changes in between.
  return batch.empty()
             ? ""
             : statement.with(clauses.where, fmt::format("{}\n    AND ({})", batch, where));
}

}  // namespace

std::vector<Rewritten> batched_purge(const Written& statement, const Catalog& catalog) {
  std::vector<Rewritten> forms;
  for (const int size : {1000, 100}) {
    const std::string sql = in_batches_of(size, statement, catalog);
    if (sql.empty()) break;
    forms.push_back(
        {sql,
         fmt::format(
             "Handle at most {} rows in each call, commit, and call again until none is left.",
             format_number(size)),
         "One call no longer does the whole job, and reports only its own rows. Other sessions see "
         "the job half done.",
         true});
  }
  return forms;
}

}  // namespace headroom::advisors::rewrites
