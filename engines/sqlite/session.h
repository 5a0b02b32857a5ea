#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "db/session.h"
#include "engines/sqlite/ledger.h"

namespace headroom::sqlite {

using Pragmas = std::map<std::string, std::string>;

// How to open a file.
struct Opening {
  enum class Mode { write, read, frozen };  // frozen: takes no lock, and makes no file beside it

  std::string driver;  // as odbcinst.ini names it
  std::filesystem::path file;
  Mode mode = Mode::write;
  Pragmas pragmas;
  std::shared_ptr<Ledger> ledger;  // null for a session that is to go unseen
  bool counts_statements = false;
};

// The file as a URI, which can carry a mode.
std::string uri_of(const std::filesystem::path& file, Opening::Mode mode);

db::Connected connect(const Opening& opening, const db::SessionOptions& options);

}  // namespace headroom::sqlite
