#include "trials/gate/migration.h"

#include <fmt/core.h>

#include "analyzer/sql/tokens.h"
#include "loadgen/script/sql_file.h"
#include "loadgen/set_up.h"
#include "model/error.h"
#include "model/text.h"
#include "model/units.h"

namespace headroom::gate {
namespace {

using analyzer::Token;
using analyzer::token_at;

constexpr std::size_t kMostStatements = 20'000;
constexpr std::size_t kMostBytes = 256'000'000;

// Gathers statements, up to the limits.
class Reader {
 public:
  Reader(Migration& migration, const Reading& reading)
      : statements_(migration.statements), reading_(reading) {}

  void read(const std::filesystem::path& path) {
    const std::size_t first = statements_.size();
    loadgen::SqlFile file(path, reading_.defines, reading_.dialect);
    while (std::optional<loadgen::SqlCommand> command = file.next()) {
      if (reading_.confined)
        loadgen::refuse_outside(command->sql, command->path, command->line, reading_.dialect);
      MigrationStatement& statement =
          statements_.emplace_back(MigrationStatement{command->path, command->line, command->sql});
      count(statement.sql.size());
      if (command->copies_from_stdin) statement.copy_data.emplace();
      for (std::string chunk; file.read_copy_data(chunk); count(chunk.size())) {
        *statement.copy_data += chunk;
      }
    }
    if (reading_.single_transaction && first < statements_.size()) wrap(first);
  }

 private:
  void count(std::size_t bytes) {
    bytes_ += bytes;
    if (bytes_ <= kMostBytes && statements_.size() <= kMostStatements) return;
    throw InputError(fmt::format("{}:{}: a migration may have at most {} statements and {}",
                                 statements_.back().file, statements_.back().line,
                                 format_number(kMostStatements), format_bytes(kMostBytes)));
  }

  void wrap(std::size_t first) {
    const MigrationStatement begin{
        statements_[first].file, statements_[first].line,
        reading_.dialect == Dialect::sqlserver ? "BEGIN TRANSACTION" : "BEGIN"};
    const MigrationStatement commit{statements_.back().file, statements_.back().line, "COMMIT"};
    if (controls_transaction(statements_[first].sql)) return;
    statements_.insert(statements_.begin() + static_cast<std::ptrdiff_t>(first), begin);
    statements_.push_back(commit);
  }

  std::vector<MigrationStatement>& statements_;
  const Reading& reading_;
  std::size_t bytes_ = 0;
};

}  // namespace

Migration read_migration(const std::vector<std::filesystem::path>& files, const Reading& reading) {
  constexpr std::size_t kMostNamed = 3;
  Migration migration{.confined = reading.confined};
  Reader reader(migration, reading);
  for (const std::filesystem::path& path : files) reader.read(path);
  migration.label = files.size() > kMostNamed ? format_count(files.size(), "file")
                                              : joined({files.begin(), files.end()});
  return migration;
}

bool controls_transaction(const std::string& sql) {
  constexpr std::size_t kLongest = 12;  // words; a block that starts with BEGIN has more
  const std::vector<Token> tokens = analyzer::scan(sql);
  return tokens.size() <= kLongest &&
         token_at(tokens, 0).is_any(
             {"begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release"});
}

bool may_change_store(const std::string& sql) {
  return !controls_transaction(sql) &&
         !token_at(analyzer::scan(sql), 0).is_any({"set", "reset", "show"});
}

std::string without_secrets(const std::string& sql) {
  const std::vector<Token> tokens = analyzer::scan(sql);
  std::string shown;
  const char* from = sql.data();
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string text = lower_case(tokens[at].text);
    const bool is_secret = token_at(tokens, at - 1).is("password") ||
                           token_at(tokens, at - 2).is_any({"password", "identified"}) ||
                           text.find("password=") != std::string::npos ||
                           text.find("password '") != std::string::npos;
    if (tokens[at].kind != Token::Kind::string || !is_secret) continue;
    shown.append(from, tokens[at].text.data()).append("'***'");
    from = tokens[at].text.data() + tokens[at].text.size();
  }
  return shown.append(from, sql.data() + sql.size());
}

}  // namespace headroom::gate
