#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "loadgen/script/defines.h"

namespace headroom::loadgen {

class SqlSource;

struct SqlCommand {
  std::string sql;  // without the final semicolon
  int line = 0;
  bool copies_from_stdin = false;  // its rows come from SqlFile::read_copy_data()
  std::string path;                // of the file that holds it, which \i may have included
};

// Reads a file of SQL as psql would run it, one statement at a time and in bounded memory. It
// leaves out the lines of a dump that name its owners. Every member throws InputError.
class SqlFile {
 public:
  SqlFile(const std::filesystem::path& path, const Defines& defines);
  SqlFile(SqlFile&&) noexcept;
  SqlFile& operator=(SqlFile&&) noexcept;
  ~SqlFile();

  // Skips any rows of the last COPY that were not read. Nothing at the end of the file.
  std::optional<SqlCommand> next();
  // After COPY ... FROM stdin: replaces `chunk` with the next whole lines, about 64 kB of them.
  // False, with `chunk` empty, once the rows have ended.
  bool read_copy_data(std::string& chunk);

 private:
  std::optional<SqlCommand> read_statement();
  bool run_meta_command();
  void include(const std::filesystem::path& path, int line);
  bool substitute_variable(std::string& sql);

  std::vector<std::unique_ptr<SqlSource>> sources_;  // the innermost include is last
  Defines variables_;
  bool backslash_escapes_ = false;  // standard_conforming_strings is off
};

}  // namespace headroom::loadgen
