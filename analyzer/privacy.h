#pragma once

#include "model/report.h"

namespace headroom::analyzer {

// The report for every file and screen but the SQL files, which need their values. Statements and
// plans lose their literals as they are read. This takes out the rest: those in a server's errors,
// in indexes that name anything but a state, in a migration, and in the SQL that we hand over.
Report for_readers(Report report);

// Whether for_readers() has taken values out of SQL that was meant to be run.
bool lacks_values(const Report& report);

}  // namespace headroom::analyzer
