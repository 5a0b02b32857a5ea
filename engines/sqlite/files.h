#pragma once

#include <filesystem>

#include "engines/sqlite/session.h"

// A store's file, with the journal and the log that lie beside it.
namespace headroom::sqlite {

// Frozen, for use under a LogLock, if it has a write-ahead log. Call it while this process has no
// connection to the file. Throws InputError where it is not a SQLite database.
Opening::Mode mode_to_read(const std::filesystem::path& file);

// Copies a file that no session has open. Throws MeasureError.
void copy_store(const std::filesystem::path& from, const std::filesystem::path& to);

// Copies the user's file, which may be in use, page for page. Throws InputError or MeasureError.
void back_up_store(const std::filesystem::path& from, const std::filesystem::path& to);

void remove_store(const std::filesystem::path& file);

}  // namespace headroom::sqlite
