#pragma once

#include <string>

#include "model/catalog.h"
#include "model/change.h"

namespace headroom::engines {

// Gives a column's name as SQL.
using Quote = std::string (*)(const std::string&);

// What follows the table's name in CREATE INDEX: keys, INCLUDE and WHERE.
std::string index_body(const CreateIndex& index, Quote quote);

// A name on `table` that tells what the index holds, fits every engine's limit and is not in use.
// The same index always gets the same name, and different ones get different names.
std::string index_name(const CreateIndex& index, const Relation& table, const Catalog& catalog,
                       Quote quote);

}  // namespace headroom::engines
