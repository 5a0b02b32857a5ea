#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engines/mariadb/flavour.h"
#include "sql/tokens.h"

// SQL in a form that MariaDB's ODBC driver can take.
namespace headroom::mariadb {

// Split at its semicolons, unless those are a routine's own.
std::vector<std::string> statements_in(const std::string& sql, const Flavour& flavour);

// Version 3.1 of the driver goes by a statement's first word, and crashes on rows that it did not
// expect or on the semicolons of a body. Inside MariaDB's compound statement it takes both, and
// also the statements that cannot be prepared. For MySQL, it is shown a first word that the server
// passes over. Empty for a statement that needs no such shield.
std::optional<std::string> shielded(const std::string& sql, const Flavour& flavour);

constexpr std::string_view kDisguise = "/*!99999 /**/ SELECT */ ";

// MySQL cannot prepare it, so the driver would hang on its rows, and no shield helps.
bool has_unreadable_rows(Tokens tokens);

// The tokens' text, without the comments and version marks between them.
std::string without_comments(Tokens tokens);

}  // namespace headroom::mariadb
