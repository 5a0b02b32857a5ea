#include "trials/gate/migration/migration.h"

#include <sstream>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "base/units.h"
#include "loadgen/set_up.h"
#include "sql/files/guard.h"
#include "sql/files/sql_file.h"
#include "sql/idiom.h"
#include "sql/mask.h"
#include "sql/tokens.h"

namespace headroom::gate {
namespace {

constexpr std::size_t kMostStatements = 20'000;
constexpr std::size_t kMostBytes = 256'000'000;

// The line at which a file of goose, dbmate or sql-migrate turns to its rollback.
std::optional<int> line_of_down_marker(const std::filesystem::path& path) {
  if (std::error_code unknown; !is_regular_file(path, unknown)) return std::nullopt;
  std::string text;
  for (TextFile file(path); text.size() < kMostBytes && file.read(text);) {
  }
  std::istringstream lines(std::move(text));
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (!line.starts_with("--")) continue;
    const std::string words = lower_case(trimmed(std::string_view(line).substr(2)));
    for (const char* marker : {"+goose down", "+migrate down", "migrate:down"}) {
      if (words.starts_with(marker)) return number;
    }
  }
  return std::nullopt;
}

// Gathers statements, up to the limits.
class MigrationReader {
 public:
  MigrationReader(Migration& migration, const Reading& reading)
      : statements_(migration.statements), left_out_(migration.left_out), reading_(reading) {}

  void read(const std::filesystem::path& path) {
    const std::size_t first = statements_.size();
    SqlFile file(path, reading_.defines, reading_.dialect);
    const std::optional<int> marker = line_of_down_marker(path);
    const auto is_wanted = [&](const SqlCommand& command) {
      return !marker || command.path != path ||
             (command.line > *marker) == (reading_.direction == Direction::down);
    };
    std::vector<std::pair<std::size_t, MigrationStatement>> left_out;
    file.tell_of_left_out([&](const SqlCommand& command) {
      if (!is_wanted(command)) return;
      left_out.emplace_back(statements_.size(),
                            MigrationStatement{command.path, command.line, command.sql});
    });
    while (std::optional<SqlCommand> command = file.next()) {
      if (!is_wanted(*command)) continue;
      MigrationStatement& statement =
          statements_.emplace_back(MigrationStatement{command->path, command->line, command->sql});
      refuse_reach(statement, reading_.dialect, reading_.confined);
      count(statement.sql.size());
      if (command->copies_from_stdin) statement.copy_data.emplace();
      for (std::string chunk; file.read_copy_data(chunk); count(chunk.size())) {
        *statement.copy_data += chunk;
      }
    }
    const bool is_wrapped = reading_.single_transaction && first < statements_.size() &&
                            !controls_transaction(statements_[first].sql, reading_.dialect);
    if (is_wrapped) wrap(first);
    for (auto& [place, statement] : left_out) {
      left_out_.emplace(place + (is_wrapped ? 1 : 0), std::move(statement));
    }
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
    const MigrationStatement begin{statements_[first].file, statements_[first].line,
                                   std::string(idiom_of(reading_.dialect).begin)};
    const MigrationStatement commit{statements_.back().file, statements_.back().line, "COMMIT"};
    statements_.insert(statements_.begin() + static_cast<std::ptrdiff_t>(first), begin);
    statements_.push_back(commit);
  }

  std::vector<MigrationStatement>& statements_;
  std::multimap<std::size_t, MigrationStatement>& left_out_;
  const Reading& reading_;
  std::size_t bytes_ = 0;
};

}  // namespace

Migration read_migration(const std::vector<std::filesystem::path>& files, const Reading& reading) {
  constexpr std::size_t kMostNamed = 3;
  Migration migration{.dialect = reading.dialect, .confined = reading.confined};
  MigrationReader reader(migration, reading);
  for (const std::filesystem::path& path : files) reader.read(path);
  migration.label = files.size() > kMostNamed ? format_count(files.size(), "file")
                                              : joined({files.begin(), files.end()});
  return migration;
}

void refuse_reach(const MigrationStatement& statement, Dialect dialect, bool confined) {
  if (confined) loadgen::refuse_outside(statement.sql, statement.file, statement.line, dialect);
  const std::string reach = reaches_outside(statement.sql, dialect).value_or("");
  for (const char* link : {"CREATE SERVER", "REPLACE SERVER", "ALTER SERVER", "CREATE SUBSCRIPTION",
                           "ALTER SUBSCRIPTION", "dblink", "ENGINE="}) {
    if (!reach.starts_with(link)) continue;
    throw InputError(fmt::format("{}:{}: {} leads to a database that is not ours, so it is refused",
                                 statement.file, statement.line, reach));
  }
}

bool controls_transaction(const std::string& sql, Dialect dialect) {
  constexpr std::size_t kLongest = 12;  // words; a block that starts with BEGIN has more
  const std::vector<Token> tokens = scan(sql, dialect);
  return tokens.size() <= kLongest &&
         token_at(tokens, 0).is_any(
             {"begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release"});
}

bool may_change_store(const std::string& sql, Dialect dialect) {
  return !controls_transaction(sql, dialect) &&
         !token_at(scan(sql, dialect), 0).is_any({"set", "reset", "show"});
}

std::string shown_sql(const std::string& sql, const std::string& file, Dialect dialect) {
  const bool may_hold_rows = file.empty() && token_at(scan(sql, dialect), 0)
                                                 .is_any({"insert", "update", "delete", "merge",
                                                          "select", "with", "call"});
  return may_hold_rows ? normalize(sql, dialect) : without_secrets(sql, dialect);
}

}  // namespace headroom::gate
