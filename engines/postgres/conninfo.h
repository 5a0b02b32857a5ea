#pragma once

#include <map>
#include <string>

namespace headroom::postgres {

// libpq's connection parameters, by keyword. May hold a password: never print it.
using Conninfo = std::map<std::string, std::string>;

// Takes a postgresql:// URL or libpq's keyword=value form. Throws InputError, without quoting it.
Conninfo parse_conninfo(const std::string& target);

// The keyword=value form, for libpq.
std::string to_string(const Conninfo& conninfo);

}  // namespace headroom::postgres
