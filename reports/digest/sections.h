#pragma once

#include "model/commands/digest.h"
#include "reports/formats/document.h"

// The sections of a log's digest. One that has nothing to say comes back empty.
namespace headroom::reports {

Section logged_statements_section(const Digest& digest);
Section timeline_section(const Digest& digest);
Section logged_errors_section(const Digest& digest);
Section logged_connections_section(const Digest& digest);
Section vacuums_section(const Digest& digest);
Section log_files_section(const Digest& digest);

// The parts that the terminal shows too. Statements are cut to `width`.
Sheet ranking_sheet(const Digest& digest, std::size_t rows, std::size_t width);
// "3 timeouts, 1 deadlock"
std::string words_for(const LogEvents& events);

}  // namespace headroom::reports
