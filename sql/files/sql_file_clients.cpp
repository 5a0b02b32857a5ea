#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "base/units.h"
#include "model/traits.h"
#include "sql/files/clients.h"
#include "sql/files/dump_origin.h"
#include "sql/files/limits.h"
#include "sql/files/psql_variables.h"
#include "sql/files/sql_file.h"
#include "sql/files/sql_source.h"
#include "sql/files/statement_builder.h"

// What mariadb, sqlite3 and sqlcmd do with a file before the server sees it.
namespace headroom {
namespace {

using Kind = Token::Kind;

bool starts_with_any(const TokenCursor& tokens, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return TokenCursor(tokens).skip(phrase); });
}

// Accounts and replication belong to the server that the dump came from.
bool is_about_its_server(const TokenCursor& tokens) {
  return starts_with_any(
      tokens, {"set @@global . gtid_purged", "set global gtid_slave_pos", "change master",
               "set @@session . sql_log_bin", "set @mysqldump_temp_log_bin", "create database",
               "drop database", "alter database", "stop slave", "start slave",
               "change replication source", "stop replica", "start replica"});
}

// A routine, a trigger or a view of a dump names an account that does not exist here.
std::string without_definer(std::string sql, Dialect dialect) {
  TokenCursor tokens(sql, dialect);
  if (!tokens.next().is_any({"create", "alter"})) return sql;
  constexpr int kMostWordsBefore = 6;  // OR REPLACE ALGORITHM = MERGE
  for (int word = 0; word < kMostWordsBefore; ++word) {
    const Token first = tokens.next();
    if (!first.is("definer") || !tokens.skip("=")) continue;
    Token last = tokens.next();
    if (tokens.skip("@") || tokens.skip("(") || tokens.peek().kind == Kind::parameter)
      last = tokens.next();
    const auto from = static_cast<std::size_t>(first.text.data() - sql.data());
    return sql.erase(from, last.text.data() + last.text.size() - first.text.data());
  }
  return sql;
}

// Where the delimiter starts within this token, as $$ does in END$$.
std::size_t delimiter_in(const Token& token, std::string_view ahead, std::string_view delimiter) {
  if (token.is_quoted() || token.is_blank() || token.kind == Kind::version_mark)
    return std::string_view::npos;
  return ahead.substr(0, token.text.size() + delimiter.size() - 1).find(delimiter);
}

std::string unquoted(std::string_view name) {
  const bool is_quoted = name.size() > 1 && (name[0] == '"' || name[0] == '\'');
  return std::string(is_quoted ? name.substr(1, name.size() - 2) : name);
}

}  // namespace

std::optional<SqlCommand> SqlFile::read_other_statement() {
  while (!sources_.empty()) {
    StatementBuilder statement(dialect_);
    const bool ends_file = !read_up_to_delimiter(statement);
    SqlCommand command{.line = statement.line(), .path = sources_.back()->path()};
    if (ends_file) sources_.pop_back();
    at_line_start_ = at_line_start_ || ends_file;
    if (statement.empty()) continue;
    const bool is_delimited = delimiter_ != ";" || syntax_of(dialect_).batches;
    command.sql = is_delimited ? std::move(statement).finish_unchecked()
                               : std::move(statement).finish(command.path);
    if (admit(command)) return command;
  }
  return std::nullopt;
}

// False where the file ended first.
bool SqlFile::read_up_to_delimiter(StatementBuilder& statement) {
  while (true) {
    SqlSource& source = *sources_.back();
    Token token = source.peek_token(dialect_, false);
    if (token.kind == Kind::end) return false;
    if (!token.is_blank() && std::exchange(at_line_start_, false) &&
        run_client_command(!statement.empty())) {
      return true;
    }
    if (token.kind == Kind::space && token.text.find('\n') != std::string_view::npos) {
      at_line_start_ = true;
    }
    note_if_comment(token, source);
    const std::size_t delimiter = delimiter_ == ";"
                                      ? std::string_view::npos
                                      : delimiter_in(token, source.ahead(), delimiter_);
    if (delimiter == 0 ||
        (delimiter_ == ";" && !syntax_of(dialect_).batches && statement.ends_at(token))) {
      source.advance(delimiter_.size());
      return true;
    }
    token.text = token.text.substr(0, delimiter);
    const auto substitution = substitution_at(source.ahead(), variables_);
    statement.add(substitution ? Token{Kind::word, substitution->text} : token, source.place());
    source.advance(substitution ? substitution->length : token.text.size());
    if (statement.size() > kMaxStatementBytes) {
      Place{source.path(), statement.line()}.fail("this statement is longer than the limit of " +
                                                  format_bytes(kMaxStatementBytes));
    }
  }
}

// If the line ahead is for the client, runs it. That ends the statement.
bool SqlFile::run_client_command(bool inside_statement) {
  SqlSource& source = *sources_.back();
  const Place place = source.place();
  const std::string_view line = source.peek_line();
  const Token name{Kind::word, line.substr(0, line.find_first_of(" \t\r\n"))};
  const std::string_view argument = trimmed(line.substr(name.text.size()));

  const bool is_go = syntax_of(dialect_).batches && name.is_any({"go", "go;"}) &&
                     TokenCursor(argument, dialect_).peek().kind == Kind::end;
  const SqlClient client = client_of(dialect_);
  const bool is_other = name.text.starts_with(client.mark) ||
                        (client.commands == Commands::words ? name.is_any({"delimiter", "source"})
                                                            : name.text.starts_with("!!"));
  if (!is_go && (!is_other || inside_statement)) return false;

  const std::string command = lower_case(name.text);
  const std::string rest(argument);
  source.advance(line.size());
  at_line_start_ = true;
  if (!is_go) run_command(command, rest, place);
  return true;
}

void SqlFile::run_command(std::string_view name, std::string_view argument, const Place& place) {
  const Token command{Kind::word, name};
  if (command.is("delimiter")) {
    if (argument.empty()) place.fail("DELIMITER needs the text that is to end statements");
    delimiter_ = unquoted(argument.substr(0, argument.find_first_of(" \t")));
    if (delimiter_.empty()) place.fail("a DELIMITER cannot be empty");
  } else if (command.is_any({"source", "\\.", ".read", ":r"})) {
    include(unquoted(argument), false, place);
  } else if (!command.is_any({".bail", ".changes", ".dbconfig", ".echo", ".header", ".headers",
                              ".mode", ".print", ".timeout", ".timer", ".width", ":on", "\\w"})) {
    place.fail(
        fmt::format("the client command {} is not supported in a SQL file", shortened(name, 40)));
  }
}

// The server would only call these a syntax error.
void SqlFile::refuse_other_clients(const SqlCommand& command) const {
  TokenCursor tokens(command.sql, dialect_);
  const Token first = tokens.next();
  std::string name(first.text);
  std::string_view client;
  if (first.is_any({"delimiter", "source"})) client = "mariadb and mysql";
  if (first.is("use") && !syntax_of(dialect_).use_statement) client = "mariadb and sqlcmd";
  if (first.is("go") || first.kind == Kind::variable) client = "sqlcmd";
  if (first.is(".")) client = "sqlite3";
  if (first.is("\\")) client = "psql";
  if (first.kind == Kind::symbol) name += tokens.next().text;
  // Inside a statement, as T-SQL needs no semicolon before it.
  if (client.empty() && (command.sql + '\n').find("\nGO\n") != std::string::npos) {
    for (Token token; (token = tokens.next()).kind != Kind::end;) {
      if (token.text == "GO") std::tie(name, client) = std::pair("GO", "sqlcmd");
    }
  }
  if (client.empty() || (first.kind == Kind::variable && !first.is_any({":setvar", ":r", ":on"})))
    return;
  Place{command.path, command.line}.fail(
      fmt::format("{} is a command of {}, and this file is read for {}. Check --engine.",
                  shortened(name, 40), client, traits_of(dialect_).product));
}

// False for a statement that is to be left out.
bool SqlFile::admit(SqlCommand& command) {
  TokenCursor tokens(command.sql, dialect_);
  if (tokens.peek().kind == Kind::end || restates_encoding(command)) return false;
  const bool names_accounts = client_of(dialect_).dumps_accounts;
  if (names_accounts && is_dump_ && is_about_its_server(tokens)) return false;
  refuse_other_clients(command);
  if (syntax_of(dialect_).use_statement && tokens.skip("use")) {
    const std::string name(tokens.next().text);
    // Management Studio starts every script with a USE, in a batch of its own.
    const bool is_expected = is_dump_ || syntax_of(dialect_).batches;
    if (is_expected && dumped_database_.empty()) dumped_database_ = name;
    tokens.skip(";");
    if (name == dumped_database_ && tokens.peek().kind == Kind::end) return false;
    Place{command.path, command.line}.fail(
        "USE is refused: the file runs in one database of our own. Remove the line, or dump just "
        "one database");
  }
  if (names_accounts) command.sql = without_definer(std::move(command.sql), dialect_);
  return true;
}

}  // namespace headroom
