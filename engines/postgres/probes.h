#pragma once

#include <memory>

#include "db/probes.h"
#include "engines/postgres/probe_session.h"

namespace headroom::postgres {

std::unique_ptr<db::Probes> make_probes(ProbeSession session);

}  // namespace headroom::postgres
