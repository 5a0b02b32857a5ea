#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/dialect.h"
#include "sql/files/defines.h"

namespace headroom {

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

// Reads a file of SQL as psql, mariadb, sqlite3 or sqlcmd would run it, one statement at a time and
// in bounded memory. In T-SQL a statement is a whole batch. It leaves out the lines of a dump that
// name its server. Every member throws InputError.
class SqlFile {
 public:
  // With `pg_restore`, the file is an archive, and is read through that program.
  SqlFile(const std::filesystem::path& path, const Defines& defines, Dialect dialect,
          const std::filesystem::path& pg_restore = {});
  SqlFile(const std::string& name, std::string text, const Defines& defines, Dialect dialect,
          int first_line = 1);
  SqlFile(SqlFile&&) noexcept;
  SqlFile& operator=(SqlFile&&) noexcept;
  ~SqlFile();

  // Skips any rows of the last COPY that were not read. Nothing at the end of the file.
  std::optional<SqlCommand> next();
  // After COPY ... FROM stdin: replaces `chunk` with the next whole lines, about 64 kB of them.
  // False, with `chunk` empty, once the rows have ended.
  bool read_copy_data(std::string& chunk);
  // From now on \gexec ends a statement, and stays at the end of its text. Otherwise it is refused.
  void allow_gexec() { allows_gexec_ = true; }

 private:
  struct Copy {
    int line = 0;
    std::string rest_of_line;  // after its semicolon; psql runs it after the rows
  };

  std::optional<SqlCommand> read_statement();
  bool is_about_dumped_database(std::string_view sql);
  void refuse_other_clients(const SqlCommand& command) const;
  bool restates_encoding(const SqlCommand& command) const;
  void note_if_comment(const Token& token, SqlSource& source);
  void read_token(const Token& token, StatementBuilder& statement);
  void run_meta_command(bool inside_statement);
  void set_variable(const std::vector<std::string>& arguments, const Place& place);
  void include(const std::string& name, bool beside_includer, const Place& place);
  void observe(const SqlCommand& command);

  // For the clients other than psql, in sql_file_clients.cpp.
  std::optional<SqlCommand> read_other_statement();
  bool read_up_to_delimiter(StatementBuilder& statement);
  bool run_client_command(bool inside_statement);
  void run_command(std::string_view name, std::string_view argument, const Place& place);
  bool admit(SqlCommand& command);

  Dialect dialect_;
  std::string delimiter_ = ";";
  bool allows_gexec_ = false;
  bool at_line_start_ = true;
  std::string dumped_database_;                      // that the dump's first USE names
  std::vector<std::unique_ptr<SqlSource>> sources_;  // the innermost include is last
  Defines variables_;
  std::optional<Copy> copy_;        // while it has rows left
  bool backslash_escapes_ = false;  // standard_conforming_strings is off
  int databases_dumped_ = 0;
  bool is_dump_ = false;  // pg_dump or mariadb-dump wrote it
};

// The statements of one of our own files. For PostgreSQL that is the whole text, as one
// transaction.
std::vector<std::string> statements_of(std::string text, Dialect dialect,
                                       const Defines& defines = {});

}  // namespace headroom
