#pragma once

#include "model/catalog.h"
#include "model/change.h"

namespace headroom::postgres {

// In the form that blocks the scheduler least. `catalog` is the store before the change.
ChangeSql to_sql(const Change& change, const Catalog& catalog);
// For advice that is sent by hand, from any client: a lone concurrent build is one statement, which
// fails if its name is taken.
ChangeSql to_advice_sql(const Change& change, const Catalog& catalog);

}  // namespace headroom::postgres
