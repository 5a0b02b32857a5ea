#pragma once

#include <filesystem>
#include <optional>

namespace headroom::postgres {

// When the last transaction in a base backup committed, by the backup's own WAL: seconds since 1970
// on the clock of the server's log. Empty where it cannot be told. `programs` is as for
// find_programs(). For a process with a single thread. Throws as check_backup() does.
std::optional<double> last_commit_in(const std::filesystem::path& backup,
                                     const std::filesystem::path& programs);

}  // namespace headroom::postgres
