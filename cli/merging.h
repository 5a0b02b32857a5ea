#pragma once

#include <vector>

#include "reports/compare/comparing.h"

namespace headroom::cli {

// Makes `report` the report of one `stress` run with the load of them all. Thresholds are judged
// again; findings are dropped, since each rests on one part. Throws InputError.
void merge_into(Report& report, const std::vector<reports::SavedReport>& saved);

}  // namespace headroom::cli
