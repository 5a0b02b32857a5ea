#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/dialect.h"
#include "sql/files/defines.h"

namespace headroom::loadgen {

struct Program;

struct ScriptStatement {
  enum class Sets { nothing, statement_timeout, lock_timeout };

  std::string text;  // as written, with :name and without the final semicolon
  std::string sql;   // with $1, $2... for the variables; equal to `text` where not preparable
  int line = 0;
  // False for a `\;` compound, and where a variable stands in a place that takes no parameter: in
  // a utility statement, inside quotes, or as a name. See also Interpreter::Action::as_text.
  bool preparable = true;
  Sets sets = Sets::nothing;  // the statement is SET [LOCAL | SESSION] of this timeout
  bool sets_local = false;    // ... with LOCAL
  std::size_t from = 0;       // its place in the script's text
  std::size_t to = 0;
};

// A parsed pgbench script. Immutable, cheap to copy, and safe to share between threads.
class Script {
 public:
  explicit Script(std::shared_ptr<const Program> program) : program_(std::move(program)) {}

  const std::string& name() const;  // the file's stem
  const std::string& path() const;
  const std::string& text() const;
  Dialect dialect() const;
  const std::vector<ScriptStatement>& statements() const;

  const std::shared_ptr<const Program>& program() const { return program_; }

 private:
  std::shared_ptr<const Program> program_;
};

// These throw InputError.
Script parse_script(std::string_view text, const std::string& path, Dialect dialect);
Script read_script(const std::filesystem::path& path, Dialect dialect);
// "tpcb-like", "simple-update" or "select-only", or the start of just one of them.
Script builtin_script(std::string_view name, Dialect dialect);

// Throws InputError for a variable that is used where nothing can have set it. `scripts` are those
// that one client may run, since they share its variables.
void check_variables(const std::vector<const Script*>& scripts, const Defines& defines);

}  // namespace headroom::loadgen
