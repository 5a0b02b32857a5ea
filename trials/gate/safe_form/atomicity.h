#pragma once

#include <string>

#include "model/catalog.h"

namespace headroom::gate {

// Why the transaction that holds this statement must stay whole, as a clause: "reads or writes
// rows". Empty only for statements that are known to mean the same when each commits by itself.
std::string why_atomic(const std::string& sql, const Catalog& catalog);

}  // namespace headroom::gate
