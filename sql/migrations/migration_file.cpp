#include "sql/migrations/migration_file.h"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "base/units.h"
#include "sql/files/limits.h"
#include "sql/files/place.h"
#include "sql/idiom.h"
#include "sql/tokens.h"

namespace headroom {
namespace {

using Query = std::vector<MigrationFile::Statement>;

// Lines of a file that no comment of the tool's parts.
struct Stretch {
  int line = 0;
  std::string text;
  bool is_grouped = false;
};

std::string whole_text(const std::filesystem::path& path) {
  std::string text;
  for (TextFile file(path); file.read(text);) {
    if (text.size() <= kMaxMigrationBytes) continue;
    throw InputError(fmt::format("{}: a migration may have at most {}", path.string(),
                                 format_bytes(kMaxMigrationBytes)));
  }
  return text;
}

// Cuts a file at its tool's comments, and keeps one direction.
class PartReader {
 public:
  PartReader(const MigrationPath& file, const Reading& reading)
      : tool_(*file.convention), reading_(reading), place_{file.path.native(), 0} {
    std::istringstream lines(whole_text(file.path));
    for (std::string line; std::getline(lines, line);) {
      ++place_.line;
      if (!trimmed(line).starts_with("--") || !take_marker(trimmed(line))) take(std::move(line));
    }
    if (is_grouped_) place_.fail("a StatementBegin has no StatementEnd");
  }

  // A file without parts is all of whichever direction it was given for.
  const std::vector<Stretch>& stretches() const { return part().stretches; }
  bool opts_out() const {
    return tool_.opts_out_both_ways ? up_.opts_out || down_.opts_out : part().opts_out;
  }

 private:
  struct Part {
    std::vector<Stretch> stretches;
    bool opts_out = false;
  };

  const Part& part() const {
    return has_parts_ && reading_.direction == Direction::down ? down_ : up_;
  }

  void start(Part& part) {
    const auto has_sql = [&](const Stretch& one) {
      return !scan(one.text, reading_.dialect).empty();
    };
    if (!std::exchange(has_parts_, true) && tool_.up_line &&
        std::ranges::any_of(up_.stretches, has_sql)) {
      place_.fail(fmt::format("{} would not run the SQL above this line", tool_.name));
    }
    part_ = &part;
  }

  bool take_marker(std::string_view line) {
    if (tool_.match(tool_.unfollowed_line, line))
      place_.fail("only the tool can follow this line. Use `check --migrate-with`.");
    if (!tool_.marks(line)) return false;
    if (tool_.match(tool_.up_line, line)) start(up_);
    if (tool_.match(tool_.down_line, line)) start(down_);
    if (tool_.match(tool_.opt_out_line, line)) part_->opts_out = true;
    if (tool_.match(tool_.group_start, line)) is_grouped_ = true;
    if (tool_.match(tool_.group_end, line)) is_grouped_ = false;
    if (const auto groups = tool_.match(tool_.delimiter_line, line)) delimiter_ = groups->at(1);
    is_cut_ = true;
    return true;
  }

  void take(std::string line) {
    if (!trimmed(line).starts_with("--")) fill_placeholders(line);
    if (std::exchange(is_cut_, false))
      part_->stretches.push_back({place_.line, "", is_grouped_ || delimiter_ != ";"});
    if (delimiter_ != ";" && line.rfind(delimiter_) != std::string::npos) {
      line.erase(line.rfind(delimiter_));
      is_cut_ = true;
    } else if (tool_.query == Convention::Query::line && !is_grouped_) {
      // These tools know neither quotes nor a function's body.
      is_cut_ = trimmed(std::string_view(line).substr(0, line.find("--"))).ends_with(';');
    }
    part_->stretches.back().text += line + '\n';
  }

  void fill_placeholders(std::string& line) const {
    const std::string_view start = tool_.placeholder_start;
    for (std::size_t at = 0; !start.empty() && (at = line.find(start, at)) != std::string::npos;) {
      const std::size_t end = line.find(tool_.placeholder_end, at);
      if (end == std::string::npos) return;
      std::string name(trimmed(line.substr(at + start.size(), end - at - start.size())));
      if (name.starts_with('.')) name.erase(0, 1);
      const auto value = reading_.defines.find(name);
      if (value == reading_.defines.end()) {
        place_.fail(fmt::format(
            "{} would fill in a placeholder here. Give its value with -D {}=VALUE, or use "
            "`check --migrate-with`.",
            tool_.name, is_name(name) ? name : "NAME"));
      }
      line.replace(at, end + tool_.placeholder_end.size() - at, value->second);
      at += value->second.size();
    }
  }

  const Convention& tool_;
  const Reading& reading_;
  Place place_;
  Part up_;
  Part down_;
  Part* part_ = &up_;
  bool has_parts_ = false;
  bool is_grouped_ = false;
  bool is_cut_ = true;
  std::string delimiter_ = ";";
};

Query statements_in(const Stretch& stretch, const std::string& path, const Reading& reading) {
  // Outside quotes, a body's semicolons cannot be told from those between statements.
  if (const auto tokens = scan(stretch.text, reading.dialect);
      stretch.is_grouped && syntax_of(reading.dialect).routine_bodies &&
      has_word(tokens, {"begin"})) {
    return {{{std::string(text_of(tokens)), stretch.line, false, path}}};
  }
  SqlFile file(path, stretch.text, reading.defines, reading.dialect, stretch.line);
  if (reading.allows_gexec) file.allow_gexec();
  Query query;
  while (std::optional<SqlCommand> command = file.next()) {
    query.push_back({std::move(*command)});
    for (std::string chunk; file.read_copy_data(chunk);) query.back().copy_data += chunk;
  }
  return query;
}

// Those that Flyway knows of.
bool is_unwrappable(const std::string& sql, Dialect dialect) {
  return std::ranges::any_of(
      std::array{"create index concurrently", "create unique index concurrently",
                 "drop index concurrently", "vacuum", "discard all", "alter system",
                 "reindex schema", "reindex database", "pragma foreign_keys"},
      [&](const char* start) { return TokenCursor(sql, dialect).skip(start); });
}

// Puts statements in order with the BEGIN and COMMIT that their transactions need.
class Wrapper {
 public:
  Wrapper(const Convention& tool, Dialect dialect, bool wraps)
      : tool_(tool), dialect_(dialect), wraps_(wraps) {}

  void add(Query query, bool is_one_query) {
    // PostgreSQL puts a transaction around the statements of one query.
    const bool is_implicit = is_one_query && query.size() > 1 && syntax_of(dialect_).atomic_queries;
    for (MigrationFile::Statement& statement : query) add(std::move(statement), is_implicit);
    if (open_ == Open::implicit) commit();
  }

  std::deque<MigrationFile::Statement> finish() && {
    if (wraps_ && open_ != Open::no && (!has_ended_ || open_ != Open::by_file)) commit();
    return std::move(all_);
  }

 private:
  enum class Open { no, by_tool, implicit, by_file };

  bool tool_begins_at(int line) const {
    using enum Convention::AfterCommit;
    return wraps_ && (!has_ended_ || tool_.after_commit == begins_again ||
                      (tool_.after_commit == begins_at_next_line && line > ended_at_));
  }

  void add(MigrationFile::Statement statement, bool is_implicit) {
    const SqlCommand& command = statement.command;
    const bool controls = controls_transaction(command.sql, dialect_);
    const std::vector<Token> words = controls ? scan(command.sql, dialect_) : std::vector<Token>();
    if (token_at(words, 0).is_any({"begin", "start"})) {
      if (open_ != Open::by_tool)
        open_ = tool_begins_at(command.line) ? Open::by_tool : Open::by_file;
    } else if (controls && !has_word(words, {"savepoint", "release", "to", "chain"})) {
      if (wraps_ && tool_.after_commit == Convention::AfterCommit::fails &&
          syntax_of(dialect_).atomic_queries) {
        Place{command.path, command.line}.fail(
            fmt::format("{} fails where a file ends the tool's own transaction. Remove the "
                        "statement, or {}.",
                        tool_.name, tool_.how_to_opt_out));
      }
      open_ = Open::no;
      has_ended_ = true;
      ended_at_ = command.line;
    } else if (open_ == Open::no && (tool_begins_at(command.line) || is_implicit)) {
      open_ = tool_begins_at(command.line) ? Open::by_tool : Open::implicit;
      all_.push_back({{std::string(idiom_of(dialect_).begin), command.line, false, command.path}});
    }
    all_.push_back(std::move(statement));
  }

  void commit() {
    all_.push_back({{"COMMIT", all_.back().command.line, false, all_.back().command.path}});
    open_ = Open::no;
  }

  const Convention& tool_;
  Dialect dialect_;
  bool wraps_;
  Open open_ = Open::no;
  bool has_ended_ = false;  // the file has ended a transaction itself
  int ended_at_ = 0;
  std::deque<MigrationFile::Statement> all_;
};

}  // namespace

MigrationFile::MigrationFile(const MigrationPath& file, const Reading& reading) {
  const Convention& tool = *file.convention;
  if (&tool == &conventions().front() && !reading.single_transaction) {
    streamed_.emplace(file.path, reading.defines, reading.dialect, file.pg_restore);
    if (reading.allows_gexec) streamed_->allow_gexec();
    return;
  }
  const PartReader part(file, reading);
  std::vector<Query> queries;
  std::size_t count = 0;
  bool has_unwrappable = false;
  for (const Stretch& stretch : part.stretches()) {
    for (const Statement& one :
         queries.emplace_back(statements_in(stretch, file.path.string(), reading))) {
      has_unwrappable |= tool.spots_unwrappable && is_unwrappable(one.command.sql, reading.dialect);
      ++count;
    }
  }
  const std::string settings =
      fmt::format(fmt::runtime(tool.settings_file), file.path.filename().string());
  const bool says_so = part.opts_out() ||
                       has_setting(file.path.parent_path() / settings, tool, tool.opt_out_setting);
  is_mixed_ = has_unwrappable && count > 1 && !says_so;
  const bool opts_out = says_so || has_unwrappable;
  const auto sent_as = opts_out ? tool.query_after_opt_out.value_or(tool.query) : tool.query;
  Wrapper wrapper(tool, reading.dialect, (tool.wraps || reading.single_transaction) && !opts_out);
  for (Query& query : queries)
    wrapper.add(std::move(query), sent_as != Convention::Query::statement);
  statements_ = std::move(wrapper).finish();
}

std::optional<SqlCommand> MigrationFile::next() {
  if (streamed_) return streamed_->next();
  if (statements_.empty()) return std::nullopt;
  Statement statement = std::move(statements_.front());
  statements_.pop_front();
  copy_data_ = std::move(statement.copy_data);
  return std::move(statement.command);
}

bool MigrationFile::read_copy_data(std::string& chunk) {
  if (streamed_) return streamed_->read_copy_data(chunk);
  chunk = std::exchange(copy_data_, "");
  return !chunk.empty();
}

bool controls_transaction(const std::string& sql, Dialect dialect) {
  constexpr std::size_t kLongest = 12;  // words; a block that starts with BEGIN has more
  const std::vector<Token> tokens = scan(sql, dialect);
  return tokens.size() <= kLongest &&
         token_at(tokens, 0).is_any(
             {"begin", "start", "commit", "end", "rollback", "abort", "savepoint", "release"});
}

}  // namespace headroom
