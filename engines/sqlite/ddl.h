#pragma once

#include "model/catalog.h"
#include "model/change.h"

namespace headroom::sqlite {

ChangeSql to_sql(const Change& change, const Catalog& catalog);

}  // namespace headroom::sqlite
