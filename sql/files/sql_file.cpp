#include "sql/files/sql_file.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/text_stream.h"
#include "base/units.h"
#include "sql/files/clients.h"
#include "sql/files/dump_origin.h"
#include "sql/files/limits.h"
#include "sql/files/psql_variables.h"
#include "sql/files/sql_source.h"
#include "sql/files/statement_builder.h"
#include "sql/quote.h"

namespace headroom {
namespace {

constexpr std::size_t kCopyChunkBytes = 64'000;

// Turns a dump's ALTER DATABASE its_name SET ... into the same for the database that it runs in,
// where that server knows the setting and lets us make it.
bool set_on_our_database(std::string& sql) {
  TokenCursor tokens(sql, Dialect::postgres);
  if (!tokens.skip("alter database")) return false;
  tokens.next();
  if (!tokens.skip("set")) return false;
  // These would stop our own work, or are the server's business.
  const Token name = tokens.peek();
  if (name.is_any({"default_transaction_read_only", "default_tablespace", "temp_tablespaces",
                   "role", "session_preload_libraries", "local_preload_libraries",
                   "idle_session_timeout"})) {
    return false;
  }
  const std::string setting = sql.substr(name.text.data() - sql.data());
  sql = "DO " +
        sql_string(fmt::format("BEGIN EXECUTE format('ALTER DATABASE %I SET %s', "
                               "current_database(), {}); EXCEPTION WHEN insufficient_privilege "
                               "OR undefined_object THEN NULL; END",
                               sql_string(setting, Dialect::postgres)),
                   Dialect::postgres);
  return true;
}

// These change only what psql prints, or guard a dump against psql itself.
bool is_harmless(const Token& command) {
  return command.is_any({"echo", "qecho", "warn", "timing", "pset", "x", "t", "a", "restrict",
                         "unrestrict", "conninfo"});
}

std::string refusal(const Token& command) {
  const std::string name = "\\" + shortened(command.text, 40);
  if (command.is_any({"c", "connect"})) {
    return name + " is refused: the file runs in a database of our own. Remove the line, or dump " +
           "one database with pg_dump";
  }
  if (command.is("copy")) return "\\copy is not supported. Put the rows after COPY ... FROM stdin";
  if (command.is_any({".", "n"})) return name + " is outside the rows of a COPY ... FROM stdin";
  return "the psql command " + name + " is not supported in a SQL file";
}

std::string_view without_line_end(std::string_view line) {
  if (line.ends_with('\n')) line.remove_suffix(1);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

}  // namespace

SqlFile::SqlFile(const std::filesystem::path& path, const Defines& defines, Dialect dialect,
                 const std::filesystem::path& pg_restore)
    : dialect_(dialect), variables_(defines) {
  if (!pg_restore.empty() && client_of(dialect).commands != Commands::psql)
    throw InputError(path.string() + ": is a pg_dump archive, and needs --engine postgres");
  sources_.push_back(std::make_unique<SqlSource>(path, pg_restore));
  sources_.back()->peek_line();  // a file that is not text fails here
}

SqlFile::SqlFile(const std::string& name, std::string text, const Defines& defines, Dialect dialect,
                 int first_line)
    : dialect_(dialect), variables_(defines) {
  sources_.push_back(std::make_unique<SqlSource>(name, std::move(text), first_line));
}

SqlFile::SqlFile(SqlFile&&) noexcept = default;
SqlFile& SqlFile::operator=(SqlFile&&) noexcept = default;
SqlFile::~SqlFile() = default;

std::optional<SqlCommand> SqlFile::next() {
  if (client_of(dialect_).commands != Commands::psql) return read_other_statement();
  for (std::string unread; read_copy_data(unread);) {
  }
  while (auto command = read_statement()) {
    if (is_about_dumped_database(command->sql) && !set_on_our_database(command->sql)) continue;
    if (restates_encoding(*command)) continue;
    // pg_dump 17 sets this default, and older servers do not know it.
    if (TokenCursor(command->sql, dialect_).skip("set transaction_timeout = 0")) continue;
    refuse_other_clients(*command);
    observe(*command);
    return command;
  }
  return std::nullopt;
}

// pg_dump --create makes its database and connects to it. Ours stands in for that one, and has no
// tablespaces.
bool SqlFile::is_about_dumped_database(std::string_view sql) {
  if (!is_dump_) return false;
  TokenCursor tokens(sql, Dialect::postgres);
  if (tokens.skip("create database")) return ++databases_dumped_ == 1;
  if (tokens.skip("set default_tablespace")) return true;
  // --clean drops it first.
  if (databases_dumped_ == 0)
    return tokens.skip("drop database") || tokens.skip("update pg_catalog . pg_database");
  if (tokens.skip("alter role")) {
    tokens.next();
    return tokens.skip("in database");
  }
  return databases_dumped_ == 1 &&
         (tokens.skip("alter database") || tokens.skip("comment on database"));
}

// Once --encoding has made the text UTF-8, the server must not be told otherwise.
bool SqlFile::restates_encoding(const SqlCommand& command) const {
  TokenCursor tokens(command.sql, dialect_);
  if (input_encoding().empty() || (!sources_.empty() && sources_.front()->is_archive()))
    return false;
  if (!(tokens.skip("set names") || tokens.skip("set client_encoding"))) return false;
  if (!tokens.skip("=")) tokens.skip("to");
  if (!lower_case(tokens.next().value()).starts_with("utf")) return true;
  Place{command.path, command.line}.fail("the file says that it is UTF-8, but --encoding is " +
                                         input_encoding());
}

bool SqlFile::read_copy_data(std::string& chunk) {
  chunk.clear();
  while (copy_ && chunk.size() < kCopyChunkBytes) {
    SqlSource& source = *sources_.back();
    const std::string_view line = source.peek_line();
    if (line.empty() && is_dump_) {
      Place{source.path(), copy_->line}.fail(
          "the rows of this COPY do not end in \\. so the dump was cut short");
    }
    source.advance(line.size());
    if (line.empty() || (line.starts_with("\\.") && trimmed(line) == "\\.")) {
      source.put_back(copy_->rest_of_line);
      copy_.reset();
    } else {
      chunk += without_line_end(line);  // the server refuses mixed line ends
      chunk += '\n';
    }
  }
  return !chunk.empty();
}

std::optional<SqlCommand> SqlFile::read_statement() {
  StatementBuilder statement(dialect_);
  while (!sources_.empty()) {
    SqlSource& source = *sources_.back();
    const Token token = source.peek_token(dialect_, backslash_escapes_);
    constexpr std::string_view kGexec = "\\gexec";
    const bool generates = allows_gexec_ && source.ahead().starts_with(kGexec);
    if (!generates && token.kind != Token::Kind::end && !statement.ends_at(token)) {
      read_token(token, statement);
      continue;
    }
    source.advance(generates ? kGexec.size() : token.text.size());
    if (!statement.empty()) {
      SqlCommand command{.line = statement.line(), .path = source.path()};
      command.sql = std::move(statement).finish(source.path());
      command.copies_from_stdin = copies_from_stdin(command.sql);
      if (generates) command.sql += kGexec;
      return command;
    }
    statement = StatementBuilder(dialect_);
    if (token.kind == Token::Kind::end) sources_.pop_back();
  }
  return std::nullopt;
}

void SqlFile::note_if_comment(const Token& token, SqlSource& source) {
  if (token.kind != Token::Kind::comment) return;
  refuse_foreign_dump(token.text, dialect_, source.place());
  if (source.note_comment(token.text)) is_dump_ = true;
}

void SqlFile::read_token(const Token& token, StatementBuilder& statement) {
  SqlSource& source = *sources_.back();
  const Place place = source.place();
  const std::string_view ahead = source.ahead();
  if (ahead.starts_with("\\;") || ahead.starts_with("\\:")) {
    statement.add({Token::Kind::symbol, ahead.substr(1, 1)}, place);
    source.advance(2);
  } else if (ahead.starts_with('\\')) {
    run_meta_command(!statement.empty());
  } else if (const auto substitution = substitution_at(ahead, variables_)) {
    statement.add({Token::Kind::word, substitution->text}, place);
    source.advance(substitution->length);
  } else {
    note_if_comment(token, source);
    statement.add(token, place);
    source.advance(token.text.size());
  }
  if (statement.size() > kMaxStatementBytes) {
    Place{place.path, statement.line()}.fail("this statement is longer than the limit of " +
                                             format_bytes(kMaxStatementBytes));
  }
}

void SqlFile::run_meta_command(bool inside_statement) {
  SqlSource& source = *sources_.back();
  const Place place = source.place();
  const std::string_view line = source.peek_line();
  std::string_view rest = line.substr(1);
  const Token command{Token::Kind::word, rest.substr(0, rest.find_first_of(" \t\r\n\\\xC2"))};
  rest.remove_prefix(command.text.size());

  const bool beside_includer = command.is_any({"ir", "include_relative"});
  const bool includes = beside_includer || command.is_any({"i", "include"});
  if (is_harmless(command) || (command.is_any({"connect", "encoding"}) && databases_dumped_ == 1)) {
    // What \echo prints is free text, with perhaps an apostrophe in it.
    source.advance(std::min(line.find("\\\\"), line.size() - 2) + 2);
    return;
  }
  if (!includes && !command.is_any({"set", "unset"})) place.fail(refusal(command));

  const auto arguments = take_arguments(rest, variables_, place);
  if (rest.starts_with("\\\\")) rest.remove_prefix(2);
  source.advance(line.size() - rest.size());
  if (command.is("set")) return set_variable(arguments, place);
  if (arguments.empty()) place.fail(fmt::format("\\{} needs a name", command.text));
  if (!includes) {
    variables_.erase(arguments[0]);
    return;
  }
  if (inside_statement) place.fail("the statement before this line has no semicolon");
  include(arguments[0], beside_includer, place);
}

void SqlFile::set_variable(const std::vector<std::string>& arguments, const Place& place) {
  if (arguments.empty()) return;
  if (!is_name(arguments[0])) {
    place.fail(fmt::format("'{}' cannot be the name of a variable", shortened(arguments[0], 40)));
  }
  variables_[arguments[0]] = joined({arguments.begin() + 1, arguments.end()}, "");
}

void SqlFile::include(const std::string& name, bool beside_includer, const Place& place) {
  if (sources_.size() > kMaxIncludeDepth) {
    place.fail(fmt::format("files are included more than {} deep. Does one include itself?",
                           kMaxIncludeDepth));
  }
  // psql looks for \i in the current folder only. Beside the includer is the next best place.
  std::filesystem::path path = name.substr(0, name.find_last_not_of(';') + 1);
  std::error_code ignored;
  if (beside_includer || !std::filesystem::exists(path, ignored)) {
    path = std::filesystem::path(place.path).parent_path() / path;
  }
  if (std::filesystem::is_other(path, ignored)) {
    place.fail(
        fmt::format("{} is a pipe or a device, and only a file can be included", path.string()));
  }
  try {
    sources_.push_back(std::make_unique<SqlSource>(path));
  } catch (const InputError& error) {
    place.fail(error.what());
  }
}

// Notes what a statement changes about how the text after it is read.
void SqlFile::observe(const SqlCommand& command) {
  TokenCursor tokens(command.sql, Dialect::postgres);
  if (tokens.skip("set standard_conforming_strings")) {
    tokens.next();  // = or TO
    backslash_escapes_ = tokens.next().is_any({"off", "'off'", "false"});
  }
  if (command.copies_from_stdin) {
    SqlSource& source = *sources_.back();
    copy_ = Copy{command.line, std::string(source.peek_line())};
    source.advance(copy_->rest_of_line.size());
  }
}

std::vector<std::string> statements_of(std::string text, Dialect dialect, const Defines& defines) {
  if (syntax_of(dialect).is_parsed) return {std::move(text)};
  std::vector<std::string> statements;
  SqlFile file("the included schema", std::move(text), defines, dialect);
  while (std::optional<SqlCommand> command = file.next())
    statements.push_back(std::move(command->sql));
  return statements;
}

}  // namespace headroom
