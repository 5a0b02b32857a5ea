#pragma once

#include <deque>
#include <optional>
#include <string>

#include "sql/files/sql_file.h"
#include "sql/migrations/folder.h"

namespace headroom {

struct Reading {
  Dialect dialect{};
  Defines defines;
  bool single_transaction = false;      // wrap each file that does not opt out
  Direction direction = Direction::up;  // which part to take of a file that holds both
  bool allows_gexec = false;
};

// Reads one direction of a file as its tool would send it, with a BEGIN and a COMMIT wherever the
// tool or the server would have one. Every member throws InputError.
class MigrationFile {
 public:
  MigrationFile(const MigrationPath& file, const Reading& reading);

  // As those of SqlFile.
  std::optional<SqlCommand> next();
  bool read_copy_data(std::string& chunk);

  // It has a statement that cannot run in a transaction among others, and only that opted it out.
  bool is_mixed() const { return is_mixed_; }

  struct Statement {
    SqlCommand command;
    std::string copy_data;
  };

 private:
  std::optional<SqlFile> streamed_;  // where no tool has a hand in it, so that it may be any size
  std::deque<Statement> statements_;
  std::string copy_data_;
  bool is_mixed_ = false;
};

// BEGIN, COMMIT and their like.
bool controls_transaction(const std::string& sql, Dialect dialect);

}  // namespace headroom
