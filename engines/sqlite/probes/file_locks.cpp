#include "engines/sqlite/probes/file_locks.h"

#include <cstdint>
#include <fstream>
#include <map>
#include <sstream>

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

namespace headroom::sqlite {
namespace {

// The bytes that SQLite locks, from its description of the file formats. In the store's file:
constexpr std::int64_t kPending = 0x40000000;
constexpr std::int64_t kReserved = kPending + 1;
constexpr std::int64_t kShared = kPending + 2;
// In the index of a write-ahead log:
constexpr std::int64_t kWriter = 120;
constexpr std::int64_t kFirstReader = 123;
constexpr std::int64_t kLastReader = 127;

struct Lock {
  bool is_exclusive = false;
  int process = 0;
  std::string file;
  std::int64_t first = 0;
  std::int64_t last = 0;

  bool covers(std::int64_t byte) const { return first <= byte && byte <= last; }
};

// "1: POSIX  ADVISORY  WRITE 4242 fe:00:1234 120 120"
std::optional<Lock> lock_in(const std::string& line) {
  std::istringstream words(line);
  std::string skipped;
  std::string kind;
  std::string mode;
  Lock lock;
  words >> skipped >> kind >> skipped >> mode >> lock.process >> lock.file >> lock.first >>
      lock.last;
  lock.is_exclusive = mode == "WRITE";
  return words && kind == "POSIX" ? std::optional(lock) : std::nullopt;
}

std::string as_the_kernel_names(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return "";
  return fmt::format("{:02x}:{:02x}:{}", major(status.st_dev), minor(status.st_dev), status.st_ino);
}

}  // namespace

std::optional<std::vector<LockHolder>> lock_holders(const std::filesystem::path& file,
                                                    bool has_log) {
  std::ifstream list("/proc/locks");
  if (!list) return std::nullopt;
  const std::string name = as_the_kernel_names(has_log ? file.string() + "-shm" : file.string());
  std::map<int, LockHolder> holders;
  for (std::string line; std::getline(list, line);) {
    const std::optional<Lock> lock = lock_in(line);
    if (!lock || lock->file != name || lock->process == getpid()) continue;
    const bool writes = lock->is_exclusive && lock->covers(has_log ? kWriter : kReserved);
    const bool reads =
        has_log ? lock->first <= kLastReader && lock->last >= kFirstReader : lock->covers(kShared);
    if (!writes && !reads) continue;
    LockHolder& holder =
        holders.try_emplace(lock->process, LockHolder{lock->process}).first->second;
    holder.writes |= writes;
    holder.awaits_readers |= writes && !has_log && lock->covers(kPending) && !lock->covers(kShared);
  }
  std::vector<LockHolder> all;
  all.reserve(holders.size());
  for (const auto& [process, holder] : holders) all.push_back(holder);
  return all;
}

}  // namespace headroom::sqlite
