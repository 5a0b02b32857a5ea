#include "engines/sqlite/files.h"

#include <array>
#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include "base/error.h"
#include "engines/sqlite/log_lock.h"

namespace headroom::sqlite {
namespace {

namespace fs = std::filesystem;

using Connection = std::unique_ptr<sqlite3, decltype(&sqlite3_close)>;

fs::path beside(const fs::path& file, const char* suffix) { return file.string() + suffix; }

Connection open_directly(const fs::path& file, Opening::Mode mode) {
  sqlite3* connection = nullptr;
  sqlite3_open_v2(uri_of(file, mode).c_str(), &connection,
                  SQLITE_OPEN_URI | SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  sqlite3_busy_timeout(connection, 10'000);
  return {connection, sqlite3_close};
}

int back_up(const fs::path& from, Opening::Mode mode, const fs::path& to) {
  const Connection source = open_directly(from, mode);
  const Connection copy = open_directly(to, Opening::Mode::write);
  sqlite3_backup* backup = sqlite3_backup_init(copy.get(), "main", source.get(), "main");
  const int outcome = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy.get());
  sqlite3_backup_finish(backup);
  return outcome;
}

}  // namespace

Opening::Mode mode_to_read(const fs::path& file) {
  constexpr std::string_view kMagic = "SQLite format 3";
  constexpr std::size_t kVersionAt = 18;  // 2 for a write-ahead log
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw InputError(fmt::format("{}: {}", file.string(), std::strerror(errno)));
  std::array<char, kVersionAt + 1> header{};
  stream.read(header.data(), header.size());
  if (!stream || std::string_view(header.data(), kMagic.size()) != kMagic)
    throw InputError(file.string() + ": this is not a SQLite 3 database");
  return header[kVersionAt] == 2 ? Opening::Mode::frozen : Opening::Mode::read;
}

void copy_store(const fs::path& from, const fs::path& to) {
  for (const char* suffix : {"", "-wal"}) {
    if (!fs::exists(beside(from, suffix))) continue;
    std::error_code error;
    fs::copy_file(beside(from, suffix), beside(to, suffix), error);
    if (error) throw MeasureError("could not copy the store: " + error.message());
    // Otherwise the load's first flush would write the whole copy.
    const int copy = open(beside(to, suffix).c_str(), O_RDONLY | O_CLOEXEC);
    fdatasync(copy);
    close(copy);
  }
}

void back_up_store(const fs::path& from, const fs::path& to) {
  std::optional<LogLock> lock;
  if (mode_to_read(from) == Opening::Mode::frozen) lock.emplace(from);
  const Opening::Mode mode = lock ? lock->mode() : Opening::Mode::read;
  int outcome = back_up(from, mode, to);
  // Its scheduler came back meanwhile.
  if (lock && lock->mode() != mode) {
    remove_store(to);
    outcome = back_up(from, Opening::Mode::read, to);
  }
  if (outcome != SQLITE_DONE)
    throw MeasureError(
        fmt::format("could not copy {}: {}", from.string(), sqlite3_errstr(outcome)));
}

void remove_store(const fs::path& file) {
  std::error_code ignored;
  for (const char* suffix : {"", "-wal", "-shm", "-journal"})
    fs::remove(beside(file, suffix), ignored);
}

}  // namespace headroom::sqlite
