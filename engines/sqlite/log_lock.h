#pragma once

#include <filesystem>

#include "engines/sqlite/session.h"

namespace headroom::sqlite {

// The shared lock that every connection to a store with a write-ahead log holds, taken without
// making that log. While it is held no log is deleted, and the file changes only through a log. So
// what was read as Mode::frozen is true if mode() still says so afterwards.
// It must outlive this process's connections to the file.
class LogLock {
 public:
  // Throws MeasureError.
  explicit LogLock(const std::filesystem::path& file);
  ~LogLock();
  LogLock(const LogLock&) = delete;
  LogLock& operator=(const LogLock&) = delete;

  // How to read the store now, and make no file. Throws MeasureError where there is no such way.
  Opening::Mode mode() const;

 private:
  std::filesystem::path file_;
  int descriptor_;
};

}  // namespace headroom::sqlite
