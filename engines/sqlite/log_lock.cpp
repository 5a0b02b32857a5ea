#include "engines/sqlite/log_lock.h"

#include <cstring>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/error.h"

namespace headroom::sqlite {

LogLock::LogLock(const std::filesystem::path& file)
    : file_(std::filesystem::canonical(file)),
      descriptor_(open(file.c_str(), O_RDONLY | O_CLOEXEC)) {
  // SQLite's range for readers. This kind of lock outlasts the closing of other descriptors.
  const struct flock shared {
    .l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = 0x40000002, .l_len = 510
  };
  const auto deadline = Clock::now() + std::chrono::seconds(10);
  while (fcntl(descriptor_, F_OFD_SETLK, &shared) != 0) {
    if (errno != EAGAIN || Clock::now() > deadline) {
      const std::string cause = errno == EAGAIN ? "database is locked" : std::strerror(errno);
      close(descriptor_);
      throw MeasureError(fmt::format("could not lock {}: {}", file.string(), cause));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

LogLock::~LogLock() { close(descriptor_); }

Opening::Mode LogLock::mode() const {
  std::error_code absent;
  const auto log_bytes = std::filesystem::file_size(file_.string() + "-wal", absent);
  if (absent) return Opening::Mode::frozen;
  if (std::filesystem::exists(file_.string() + "-shm")) return Opening::Mode::read;
  // A writer makes the index before it writes to the log.
  if (log_bytes == 0) return Opening::Mode::frozen;
  throw MeasureError(fmt::format(
      "{} has a -wal file and no -shm, which reading it would make. Open it once as its owner.",
      file_.string()));
}

}  // namespace headroom::sqlite
