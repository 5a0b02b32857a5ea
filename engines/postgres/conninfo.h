#pragma once

#include <map>
#include <string>

namespace headroom::postgres {

// libpq's connection parameters, by keyword. May hold a password: never print it.
using Conninfo = std::map<std::string, std::string>;

// Takes a postgresql:// URL or libpq's keyword=value form. Throws InputError, which calls it
// `what` and never quotes it.
Conninfo parse_conninfo(const std::string& target, const std::string& what = "--target");

// The keyword=value form, for libpq.
std::string to_string(const Conninfo& conninfo);

}  // namespace headroom::postgres
