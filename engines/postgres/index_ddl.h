#pragma once

#include "engines/common/index_ddl.h"
#include "sql/shapes/identifier.h"

// Those of engines/common, with PostgreSQL's quoting.
namespace headroom::postgres {

inline std::string index_body(const CreateIndex& index) {
  return engines::index_body(index, identifier);
}

inline std::string index_name(const CreateIndex& index, const Relation& table,
                              const Catalog& catalog) {
  return engines::index_name(index, table, catalog, identifier);
}

}  // namespace headroom::postgres
