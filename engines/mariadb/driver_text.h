#pragma once

#include <optional>
#include <string>
#include <vector>

// SQL in a form that MariaDB's ODBC driver can take.
namespace headroom::mariadb {

// Split at its semicolons, unless those are a routine's own.
std::vector<std::string> statements_in(const std::string& sql);

// Version 3.1 of the driver goes by a statement's first word, and crashes on rows that it did not
// expect or on the semicolons of a body. Inside a compound statement it takes both, and also the
// statements that cannot be prepared. Empty for a statement that needs no such shield.
std::optional<std::string> shielded(const std::string& sql);

}  // namespace headroom::mariadb
