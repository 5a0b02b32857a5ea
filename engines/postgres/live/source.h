#pragma once

#include <memory>

#include "db/source.h"
#include "engines/postgres/conninfo.h"

namespace headroom::postgres {

// Throws MeasureError.
std::unique_ptr<db::Source> open_source(const Conninfo& conninfo);

}  // namespace headroom::postgres
