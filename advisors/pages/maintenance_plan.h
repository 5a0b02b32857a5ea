#pragma once

#include "model/finding.h"
#include "model/run.h"

namespace headroom::advisors {

// A note with a crontab for what autovacuum leaves undone on this store.
Finding maintenance_plan(const Run& run);

}  // namespace headroom::advisors
