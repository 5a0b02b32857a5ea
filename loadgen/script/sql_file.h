#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "loadgen/script/defines.h"

namespace headroom::loadgen {

class SqlSource;
class StatementBuilder;
struct Place;
struct Token;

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
  struct Copy {
    int line = 0;
    std::string rest_of_line;  // after its semicolon; psql runs it after the rows
  };

  std::optional<SqlCommand> read_statement();
  void read_token(const Token& token, StatementBuilder& statement);
  void run_meta_command(bool inside_statement);
  void set_variable(const std::vector<std::string>& arguments, const Place& place);
  void include(const std::string& name, bool beside_includer, const Place& place);
  void observe(const SqlCommand& command);

  std::vector<std::unique_ptr<SqlSource>> sources_;  // the innermost include is last
  Defines variables_;
  std::optional<Copy> copy_;        // while it has rows left
  bool backslash_escapes_ = false;  // standard_conforming_strings is off
  bool is_dump_ = false;            // pg_dump wrote it, so every COPY has its end mark
};

}  // namespace headroom::loadgen
