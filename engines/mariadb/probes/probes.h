#pragma once

#include <atomic>
#include <memory>

#include "db/probes.h"
#include "engines/mariadb/host.h"

namespace headroom::mariadb {

// `reads_committed` tells whether the load does, and must outlive the probes.
std::unique_ptr<db::Probes> make_probes(Host& host, const std::string& database,
                                        const std::atomic<bool>& reads_committed);

}  // namespace headroom::mariadb
