#include "trials/search/risk.h"

#include <algorithm>

#include <fmt/core.h>

#include "advisors/indexes/facts.h"
#include "advisors/indexes/removal.h"
#include "base/text.h"
#include "model/capture/fidelity.h"
#include "model/traits.h"
#include "sql/shapes/identifier.h"

namespace headroom::trials {
namespace {

bool serves_all_of(const CreateIndex& added, const Index& old) {
  namespace indexes = advisors::indexes;
  const std::vector<std::string> stored =
      indexes::columns_of({.keys = added.keys, .included = added.included});
  const auto is_stored = [&](const std::string& one) { return indexes::contains(stored, one); };
  const auto held_before = [&](const Filter& one) { return indexes::contains(old.filters, one); };
  return added.table == old.table && indexes::is_optional(old) && old.method == "btree" &&
         old.plain_keys && !old.keys.empty() && indexes::is_prefix(old.keys, added.keys) &&
         std::ranges::all_of(old.included, is_stored) &&
         std::ranges::all_of(added.predicate, held_before);
}

// An earlier change of ours added it, and it stands in for none of the user's.
bool is_ours(const Index& index, const Catalog& now, const Catalog& given) {
  const auto is_still_there = [&](const Index* one) {
    return std::ranges::count(now.indexes, one->name, &Index::name) > 0;
  };
  return std::ranges::count(given.indexes, index.name, &Index::name) == 0 &&
         std::ranges::all_of(given.indexes_on(index.table), is_still_there);
}

// `earlier` are the steps before the drop.
std::string risk_of_drop(const Relation& name, const Change& earlier, const Run& run,
                         const Catalog& given) {
  const auto index = std::ranges::find(run.catalog.indexes, name, &Index::name);
  const bool is_known = index != run.catalog.indexes.end();
  if (is_known && is_ours(*index, run.catalog, given)) return "";
  if (is_known && advisors::indexes::is_named(*index, run))
    return fmt::format("It drops {}, which a statement names, and may fail without.", name.label());
  const auto replaces_it = [&](const Step& step) {
    const auto* added = std::get_if<CreateIndex>(&step);
    return added && serves_all_of(*added, *index);
  };
  if (is_known && std::ranges::any_of(earlier, replaces_it)) return "";
  return fmt::format("It drops {}, which a statement outside this load may need.", name.label());
}

// Names and keys are short. Prose is not always, and its name or its usual length gives it away.
bool holds_prose(const Column& column) {
  constexpr double kLongerThanAName = 80;
  const std::string name = lower_case(column.name);
  const auto words = {"err",  "message",     "trace",   "exception", "output", "payload",
                      "body", "description", "comment", "note",      "reason"};
  return column.average_bytes > kLongerThanAName ||
         std::ranges::any_of(
             words, [&](const char* word) { return name.find(word) != std::string::npos; });
}

std::string risk_to_writes(const CreateIndex& index, const Run& run) {
  const Catalog& catalog = run.catalog;
  const Table* table = catalog.find_table(index.table);
  if (!table || !traits_of(catalog.dialect).index_methods) return "";
  for (const Column* column : advisors::indexes::unbounded_columns(index, *table)) {
    const bool is_unseen = run.fidelity && run.fidelity->unknown_widths.contains(
                                               {postgres::identifier(index.table), column->name});
    if (is_unseen || holds_prose(*column))
      return fmt::format("It holds {}, and a write fails if that takes over 2,700 bytes.",
                         column->name);
  }
  for (const std::string& expression : advisors::indexes::expressions_of(index)) {
    if (advisors::indexes::can_fail(expression, *table))
      return fmt::format("It computes {} for every row, and a write fails if that does.",
                         expression);
  }
  return "";
}

}  // namespace

std::string risk_of(const Treatment& treatment, const Run& observed, const Catalog& given) {
  std::vector<std::string> risks;
  Change earlier;
  for (const Step& step : treatment.change) {
    if (const auto* drop = std::get_if<DropIndex>(&step))
      risks.push_back(risk_of_drop(drop->index, earlier, observed, given));
    if (const auto* setting = std::get_if<SetStoreSetting>(&step)) risks.push_back(setting->risk);
    if (const auto* index = std::get_if<CreateIndex>(&step))
      risks.push_back(risk_to_writes(*index, observed));
    earlier.push_back(step);
  }
  if (treatment.sql.blocks)
    risks.emplace_back("It blocks the scheduler for a time that grows with the table.");
  std::erase(risks, "");
  return joined(risks, " ");
}

}  // namespace headroom::trials
