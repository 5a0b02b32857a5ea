#pragma once

#include <map>
#include <string>

#include "engines/postgres/live/read_only_connection.h"
#include "model/catalog.h"
#include "model/evidence.h"

namespace headroom::postgres {

struct PagesRead {
  double pages = 0;
  std::map<Relation, double> density_estimates;  // of the indexes that were not read
};

// As db::LiveStore::measure_pages(). `login` is SQL, for the grant that `blind` may name.
PagesRead read_pages(ReadOnlyConnection& reader, Catalog& catalog, double most_pages,
                     const std::string& login, std::map<Evidence, std::string>& blind);

}  // namespace headroom::postgres
