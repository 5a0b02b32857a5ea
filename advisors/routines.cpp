#include "advisors/routines.h"

#include <algorithm>

#include <fmt/core.h>

#include "sql/shapes/shape.h"

namespace headroom::advisors {
namespace {

void add_routines(const Shape& shape, const Catalog& catalog,
                  std::vector<const Definition*>& found) {
  for (const Definition& function : catalog.functions) {
    const auto is_fired = [&](const Trigger& trigger) {
      return trigger.function == function.name &&
             std::ranges::any_of(shape.accesses, [&](const Access& access) {
               return access.write != Write::none && access.table == trigger.table;
             });
    };
    if (std::ranges::count(found, &function) > 0 ||
        (std::ranges::count(shape.functions, function.name.name) == 0 &&
         std::ranges::none_of(catalog.triggers, is_fired))) {
      continue;
    }
    found.push_back(&function);
    for (const shapes::Embedded& inner : shapes::statements_in(function))
      add_routines(shapes::shape_of(inner.sql, catalog).value_or(Shape{}), catalog, found);
  }
}

}  // namespace

std::string name_routine(const Relation& function, const Catalog& catalog) {
  const auto trigger = std::ranges::find(catalog.triggers, function, &Trigger::function);
  if (trigger == catalog.triggers.end()) return "the function " + function.label();
  return fmt::format("the trigger {} on {} (function {})", trigger->name, trigger->table.label(),
                     function.label());
}

std::string origin_of(const Statement& statement, const Catalog& catalog) {
  return statement.function ? name_routine(*statement.function, catalog) : "";
}

std::vector<const Definition*> routines_behind(const Statement& statement, const Catalog& catalog) {
  std::vector<const Definition*> found;
  if (statement.shape) add_routines(*statement.shape, catalog, found);
  return found;
}

}  // namespace headroom::advisors
