#pragma once

#include <memory>

#include "db/probes.h"
#include "engines/sqlite/session.h"

namespace headroom::sqlite {

// For a file of ours, whose sessions keep the opening's ledger.
std::unique_ptr<db::Probes> make_probes(const Opening& opening, bool is_private);

}  // namespace headroom::sqlite
