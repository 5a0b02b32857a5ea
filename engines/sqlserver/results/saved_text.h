#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "engines/sqlserver/results/row.h"

namespace headroom::sqlserver {

struct SavedText {
  std::map<std::string, Rows, std::less<>> results;  // by name
  std::string server_error;                          // the first that the tool wrote among them
};

// Finds the script's results in what SSMS, sqlcmd or Excel saved: any number of them, with headers
// or without, delimited or in aligned columns. Titles, rules and row counts are passed over.
// `text` is UTF-8. Throws InputError.
SavedText parse_saved(std::string_view text, const std::string& file);

}  // namespace headroom::sqlserver
