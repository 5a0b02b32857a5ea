#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace headroom::sqlite {

// Another process that is in a transaction on a store.
struct LockHolder {
  int process = 0;
  bool writes = false;
  bool awaits_readers = false;  // with a rollback journal, in order to commit

  bool operator==(const LockHolder&) const = default;
};

// From the kernel's list of locks, so it takes none itself. Empty where that cannot be read.
std::optional<std::vector<LockHolder>> lock_holders(const std::filesystem::path& file,
                                                    bool has_log);

}  // namespace headroom::sqlite
