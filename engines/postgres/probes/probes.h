#pragma once

#include <memory>

#include "db/probes.h"
#include "engines/postgres/probes/probe_session.h"
#include "engines/postgres/probes/queries.h"

namespace headroom::postgres {

std::unique_ptr<db::Probes> make_probes(ProbeSession session);

// What any login can read of the server.
Server read_server(const Ask& ask);
// From wait_event_type and wait_event; "CPU" stands for no wait.
WaitKind wait_kind(const std::string& type, const std::string& event);

}  // namespace headroom::postgres
