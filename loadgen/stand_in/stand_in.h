#pragma once

#include <map>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "db/session.h"
#include "loadgen/stand_in/rows.h"
#include "model/capture/capture.h"

namespace headroom::capture {

// Where a stand-in is not what its capture asks for.
struct StandInFlaws {
  std::map<std::string, std::string> empty_tables;  // with the reason
  std::set<std::string> altered_indexes;
  std::vector<std::string> notes;
};

// Reads the schema through. With `confined`, refuses SQL that reaches outside the database. Throws
// InputError.
void check_schema(const Capture& capture, bool confined);

// Fills an empty database. What cannot be made is named, and the rest goes on. Throws MeasureError.
StandInFlaws build_stand_in(db::Session& session, const Capture& capture, const StandInSize& size,
                            const std::stop_token& stop);

double rows_in(const StoreShape& shape, const StandInSize& size);
double bytes_in(const StoreShape& shape, const StandInSize& size);
// The largest scale, up to 1, at which a stand-in leaves most of that time for its runs.
double scale_that_fits(const StoreShape& shape, Duration budget);

}  // namespace headroom::capture
