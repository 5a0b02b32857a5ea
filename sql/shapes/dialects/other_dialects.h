#pragma once

#include <optional>
#include <string_view>

#include "model/catalog.h"

// shape.h for the dialects other than PostgreSQL's, whose names match in any letter case.
namespace headroom::shapes {

std::optional<Shape> shape_in_dialect(std::string_view sql, const Catalog& catalog);

void parse_definition_in_dialect(Index& index, const Catalog& catalog);

}  // namespace headroom::shapes
