#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "db/engine.h"
#include "engines/odbc/connection_string.h"

// Both fork a guardian: call them while this process has no other thread.
namespace headroom::sqlite {

struct Options {
  std::filesystem::path backup;                 // a store to start from; empty for none
  std::map<std::string, std::string> settings;  // pragmas
};

// Keeps its files in a temporary folder.
std::unique_ptr<db::Engine> start_private_engine(const Options& options);

// Keeps its files in a folder of its own beside the target's file, which it never opens: what is
// measured is that disk, with the target's pragmas.
std::unique_ptr<db::Engine> use_place(const odbc::ConnectionString& target);

}  // namespace headroom::sqlite
