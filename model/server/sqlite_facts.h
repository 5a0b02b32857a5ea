#pragma once

// The names under which the SQLite engine tells its advisors what it saw.
namespace headroom::sqlite {

// For Wait::event and Blocking::lock.
constexpr const char* kAwaitsWriter = "write lock";
constexpr const char* kAwaitsReaders = "readers";  // a commit, with a rollback journal

// For Server::counters.
constexpr const char* kWriterShare = "write_lock_held_share";  // of the times that we looked
constexpr const char* kFileBytes = "file_bytes";
constexpr const char* kFreeBytes = "free_list_bytes";
constexpr const char* kLogBytes = "wal_file_bytes";

}  // namespace headroom::sqlite
