#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The locale of a new cluster. In C, unlike production, any index serves a prefix LIKE.
namespace headroom::postgres {

// Empty stands for a locale other than C. ICU stands in for one that this machine lacks.
std::vector<std::string> initdb_flags_for(const std::string& locale);

// That of the CREATE DATABASE which pg_dump --create writes at the start of a dump.
std::optional<std::string> locale_in_dump(std::string_view start);

}  // namespace headroom::postgres
