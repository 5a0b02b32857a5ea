#pragma once

#include <map>
#include <string>

#include "engines/postgres/live/blind_spots.h"
#include "engines/postgres/live/reader.h"
#include "model/catalog.h"

namespace headroom::postgres {

struct PagesRead {
  double pages = 0;
  std::map<Relation, double> density_estimates;  // of the indexes that were not read
};

// As db::LiveStore::measure_pages(). `login` is SQL, for the grant that `blind` may name.
PagesRead read_pages(Reader& reader, Catalog& catalog, double most_pages, const std::string& login,
                     BlindSpots& blind);

}  // namespace headroom::postgres
