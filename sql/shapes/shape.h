#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/catalog.h"
#include "model/shape.h"

// What statements ask of the tables in a catalog, in that catalog's dialect.
namespace headroom::shapes {

// Empty where the text cannot be parsed, or is too long or too deep to parse safely. A utility
// statement has an empty Shape. Views are expanded, and a name that is no known column counts as a
// parameter. The result holds the statement's literals: see state_constants.h.
std::optional<Shape> shape_of(std::string_view sql, const Catalog& catalog);

// A statement as a function has it.
struct Embedded {
  std::string sql;       // has the class_key() of the text that pg_stat_statements records for it
  std::size_t from = 0;  // its place in the definition; both 0 where that is not plain to see
  std::size_t to = 0;
  std::string into;       // PL/pgSQL's "INTO a, b", which `sql` lacks
  bool performs = false;  // PERFORM stands for the SELECT of `sql`
  bool in_plpgsql = false;
};

// The statements of a PL/pgSQL or SQL function, and its expressions that hold a subquery, with
// their constants. Empty for other languages; statements that EXECUTE builds are not seen.
std::vector<Embedded> statements_in(const Definition& function);

// Its body has NOTIFY or pg_notify().
bool notifies(const Definition& function);

// Fills method, keys, included, predicate (unless it is set), filters, columns and plain_keys from
// `definition`. A definition that cannot be parsed leaves no keys, and plain_keys false.
void parse_definition(Index& index);
// The same in the catalog's dialect. Outside PostgreSQL, keys that the engine gave stay.
void parse_definition(Index& index, const Catalog& catalog);

}  // namespace headroom::shapes
