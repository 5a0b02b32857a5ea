#pragma once

#include <filesystem>
#include <string>

namespace headroom::postgres {

// The folder that holds initdb and postgres: `given`, or the one for `major_version`, or the
// newest. Throws where there is none.
std::filesystem::path find_programs(const std::filesystem::path& given,
                                    const std::string& major_version);

// That in `given`, or else the newest, since it reads the archives of all earlier versions. Where
// there is neither, its bare name.
std::filesystem::path find_pg_restore(const std::filesystem::path& given);

}  // namespace headroom::postgres
