#include "sql/files/guard.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "sql/lexer.h"

namespace headroom {
namespace {

using Kind = Token::Kind;
using Reach = std::optional<std::string>;

// They belong to the whole server, or lead to another one. A longer name precedes its own start.
constexpr auto kSharedObjects = std::to_array<std::string_view>(
    {"system", "database", "tablespace", "user mapping", "role", "user", "group", "subscription",
     "server", "foreign data wrapper", "foreign table"});

constexpr auto kVerbs = std::to_array<std::string_view>({"create", "alter", "drop", "comment on"});

constexpr auto kCommands = std::to_array<std::string_view>(
    {"reassign owned", "drop owned", "import foreign schema", "prepare transaction",
     "commit prepared", "rollback prepared"});

constexpr auto kRefusedFunctions = std::to_array<std::string_view>({
    // Other sessions and other servers.
    "pg_terminate_backend",
    "pg_cancel_backend",
    "dblink",
    "dblink_connect",
    "dblink_connect_u",
    "dblink_exec",
    "dblink_open",
    "dblink_send_query",
    "schedule_in_database",
    // The server's files.
    "lo_import",
    "lo_export",
    "pg_read_file",
    "pg_read_binary_file",
    "pg_ls_dir",
    "pg_stat_file",
    "pg_file_write",
    "pg_file_rename",
    "pg_file_unlink",
    // The server's state.
    "pg_reload_conf",
    "pg_rotate_logfile",
    "pg_promote",
    "pg_switch_wal",
    "pg_create_restore_point",
    "pg_backup_start",
    "pg_backup_stop",
    "pg_start_backup",
    "pg_stop_backup",
    "pg_wal_replay_pause",
    "pg_wal_replay_resume",
    "pg_stat_reset_shared",
    "pg_stat_reset_slru",
    "pg_stat_statements_reset",
    // Replication.
    "pg_create_physical_replication_slot",
    "pg_create_logical_replication_slot",
    "pg_copy_physical_replication_slot",
    "pg_copy_logical_replication_slot",
    "pg_drop_replication_slot",
    "pg_replication_slot_advance",
    "pg_logical_slot_get_changes",
    "pg_logical_slot_get_binary_changes",
    "pg_replication_origin_create",
    "pg_replication_origin_drop",
    "pg_replication_origin_advance",
});

// What a string or a quoted name holds. Any other token is returned as it is.
std::string unquoted(const Token& token) {
  const std::string_view text = token.text;
  if (!token.is_quoted() || !token.closed) return std::string(text);
  if (text[0] != 'E' && text[0] != 'e') return token.value();
  std::string content;
  for (std::size_t at = 2; at + 1 < text.size(); ++at) {
    const bool escaped = text[at] == '\\';
    if (escaped || text[at] == '\'') ++at;
    content += escaped && (text[at] == 'n' || text[at] == 't') ? '\n' : text[at];
  }
  return content;
}

template <std::size_t size>
std::optional<std::string_view> skip_one_of(TokenCursor& tokens,
                                            const std::array<std::string_view, size>& phrases) {
  for (const std::string_view phrase : phrases) {
    if (tokens.skip(phrase)) return phrase;
  }
  return std::nullopt;
}

Reach shared_object(TokenCursor tokens) {
  const auto verb = skip_one_of(tokens, kVerbs);
  const auto object = verb ? skip_one_of(tokens, kSharedObjects) : std::nullopt;
  if (!object) return std::nullopt;
  return upper_case(*verb) + ' ' + upper_case(*object);
}

Reach shared_privilege(TokenCursor tokens) {
  const Token verb = tokens.next();
  if (!verb.is_any({"grant", "revoke"})) return std::nullopt;
  if (TokenCursor rest = tokens; rest.skip_to({"on"})) {
    const Token object = rest.next();
    // In "ON database TO x", that is the name of a table.
    if (!object.is_any({"database", "tablespace", "parameter"}) ||
        rest.next().is_any({"to", "from", ",", "."})) {
      return std::nullopt;
    }
    return upper_case(verb.text) + " ON " + upper_case(object.text);
  }
  if (!tokens.skip_to({"to", "from"})) return std::nullopt;
  return upper_case(verb.text) + " of a role";
}

Reach server_file(TokenCursor tokens) {
  if (tokens.skip("load") && tokens.peek().kind == Kind::string) return "LOAD";
  if (!tokens.skip("copy") || !tokens.skip_to({"from", "to"})) return std::nullopt;
  const Token target = tokens.next();
  if (target.is("program")) return "COPY with a program on the server";
  const bool is_file = target.kind != Kind::word && target.kind != Kind::quoted_name;
  return is_file ? Reach("COPY with a file on the server") : std::nullopt;
}

Reach shared_catalog(TokenCursor tokens) {
  if (!tokens.skip("update") && !tokens.skip("delete from") && !tokens.skip("insert into")) {
    return std::nullopt;
  }
  tokens.skip("pg_catalog .");
  const Token table = tokens.next();
  if (!table.is_any({"pg_authid", "pg_auth_members", "pg_database", "pg_db_role_setting",
                     "pg_tablespace", "pg_subscription"})) {
    return std::nullopt;
  }
  return "a change to " + lower_case(table.text);
}

Reach command_at(TokenCursor tokens) {
  if (const auto command = skip_one_of(tokens, kCommands)) return upper_case(*command);
  for (const auto check : {shared_object, shared_privilege, server_file, shared_catalog}) {
    if (Reach reach = check(tokens)) return reach;
  }
  return std::nullopt;
}

// `name` is followed by a parenthesis.
Reach function_call(const Token& before, const Token& name) {
  if (before.is_any({"table", "into", "references", "function", "copy"})) return std::nullopt;
  const std::string lower = lower_case(unquoted(name));
  if (std::ranges::count(kRefusedFunctions, lower) == 0) return std::nullopt;
  return lower + "()";
}

// EXECUTE format('ALTER DATABASE %I SET ...', current_database()) changes only our own. `rest`
// follows the string.
bool sets_own_database(std::string_view sql, TokenCursor rest) {
  TokenCursor tokens(sql, Dialect::postgres);
  if (!tokens.skip("alter database")) return false;
  const bool concatenated = tokens.peek().kind == Kind::end && rest.skip("| |");
  const bool formatted = tokens.skip("%") && rest.skip(",") && tokens.skip_to({"set", "reset"}) &&
                         !tokens.skip_to({"tablespace"}) &&
                         sql.find(';') >= trimmed(sql).size() - 1;
  rest.skip("quote_ident (");
  rest.skip("pg_catalog .");
  return (concatenated || formatted) && rest.next().is_any({"current_database", "current_catalog"});
}

// Walks one text of SQL, or one body of a function.
class Search {
 public:
  Search(std::string_view sql, int depth) : tokens_(sql, Dialect::postgres), depth_(depth) {}

  Reach run() {
    while (true) {
      if (starts_statement()) {
        if (Reach reach = command_at(tokens_)) return reach;
      }
      const Token token = tokens_.next();
      if (token.kind == Kind::end) return executes_ ? assigned_ : std::nullopt;
      if (Reach reach = look_at(token)) return reach;
      if (last_.is(";")) first_ = token;
      before_last_ = last_;
      last_ = token;
    }
  }

 private:
  bool starts_statement() const {
    return last_.is_any({";", "atomic"}) ||
           (depth_ > 0 && last_.is_any({"begin", "then", "else", "loop"}));
  }

  Reach look_at(const Token& token) {
    if (token.is("execute")) executes_ = true;
    if (token.is("(") && last_.kind != Kind::string) return function_call(before_last_, last_);
    if (token.kind != Kind::string || depth_ == kMaxQuoteDepth) return std::nullopt;

    const bool formats = last_.is("(") && before_last_.is("format");
    const bool is_code =
        first_.is("do") || last_.is("execute") || (last_.is("as") && first_.is("create"));
    const bool is_assigned = depth_ > 0 && ((last_.is("=") && before_last_.is(":")) || formats);
    if (!is_code && !is_assigned) return std::nullopt;
    const std::string code = unquoted(token);
    if (sets_own_database(code, tokens_)) return std::nullopt;
    Reach reach = Search(code, depth_ + 1).run();
    if (is_code) return reach;
    if (!assigned_) assigned_ = reach;
    return std::nullopt;
  }

  TokenCursor tokens_;
  int depth_;
  Token first_;  // of the statement
  Token last_{Kind::symbol, ";"};
  Token before_last_;
  // SQL that a body builds in a variable or with format() counts if the body has an EXECUTE.
  Reach assigned_;
  bool executes_ = false;
};

}  // namespace

std::optional<std::string> reaches_outside(std::string_view sql, Dialect dialect) {
  return syntax_of(dialect).is_parsed ? Search(sql, 0).run() : reaches_outside_other(sql, dialect);
}

}  // namespace headroom
