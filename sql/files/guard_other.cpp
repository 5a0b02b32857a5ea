#include <array>
#include <span>
#include <utility>
#include <vector>

#include "base/scanning.h"
#include "base/text.h"
#include "sql/files/guard.h"
#include "sql/lexer.h"

namespace headroom {
namespace {

using Kind = Token::Kind;
using Reach = std::optional<std::string>;
using Phrases = std::span<const std::string_view>;

constexpr std::size_t kTokensOfReturnCode = 2;  // the "@rc =" of EXEC @rc = procedure

// Refused wherever they stand, on MariaDB and on MySQL.
constexpr auto kMariadbPhrases = std::to_array<std::string_view>(
    {"create database",   "create schema",     "replace database", "replace schema",
     "alter database",    "alter schema",      "drop database",    "drop schema",
     "create user",       "replace user",      "alter user",       "drop user",
     "rename user",       "create role",       "replace role",     "drop role",
     "create server",     "replace server",    "alter server",     "drop server",
     "set global",        "@@global",          "into outfile",     "into dumpfile",
     "load data",         "load xml",          "load_file (",      "data directory",
     "index directory",   "change master",     "soname",           "set persist",
     "set persist_only",  "@@persist",         "@@persist_only",   "change replication",
     "create tablespace", "alter tablespace",  "drop tablespace",  "undo tablespace",
     "resource group",    "spatial reference", "alter instance"});
// Refused at the start of a statement.
constexpr auto kMariadbCommands = std::to_array<std::string_view>({"use",
                                                                   "kill",
                                                                   "shutdown",
                                                                   "grant",
                                                                   "revoke",
                                                                   "flush",
                                                                   "reset",
                                                                   "purge",
                                                                   "install",
                                                                   "uninstall",
                                                                   "binlog",
                                                                   "backup",
                                                                   "xa",
                                                                   "set password",
                                                                   "set default role",
                                                                   "start slave",
                                                                   "stop slave",
                                                                   "start replica",
                                                                   "stop replica",
                                                                   "start all",
                                                                   "stop all",
                                                                   "restart",
                                                                   "clone",
                                                                   "import table",
                                                                   "lock instance",
                                                                   "start group_replication",
                                                                   "stop group_replication"});
constexpr auto kSqliteCommands = std::to_array<std::string_view>(
    {"attach", "vacuum into", "vacuum main into", "pragma temp_store_directory"});
constexpr auto kSqlitePhrases = std::to_array<std::string_view>({"load_extension ("});
// T-SQL needs no semicolons, and its commands are reserved words.
constexpr auto kSqlServerPhrases = std::to_array<std::string_view>({"create database",
                                                                    "alter database",
                                                                    "drop database",
                                                                    "create login",
                                                                    "alter login",
                                                                    "drop login",
                                                                    "alter server",
                                                                    "create server",
                                                                    "drop server",
                                                                    "create credential",
                                                                    "create endpoint",
                                                                    "availability group",
                                                                    "on all server",
                                                                    "bulk insert",
                                                                    "backup",
                                                                    "restore",
                                                                    "kill",
                                                                    "shutdown",
                                                                    "reconfigure",
                                                                    "dbcc",
                                                                    "openrowset",
                                                                    "openquery",
                                                                    "opendatasource",
                                                                    "sp_configure",
                                                                    "sp_addlinkedserver",
                                                                    "sp_addsrvrolemember",
                                                                    "sp_detach_db",
                                                                    "sp_attach_db",
                                                                    "sp_renamedb",
                                                                    "sp_msforeachdb",
                                                                    "xp_cmdshell",
                                                                    "use"});
// These only look like some of the above.
constexpr auto kHarmless = std::to_array<std::string_view>(
    {"alter database current", "alter database scoped", "use hint", "use plan", "dbcc checkident"});

struct Refused {
  Phrases commands;
  Phrases phrases;
  Phrases harmless;
  int name_parts = 0;  // from which a table's name starts with a database's; 0 where it never does
};

Refused refused_in(Dialect dialect) {
  return by_dialect<Refused>(dialect, {}, {kMariadbCommands, kMariadbPhrases, {}, 2},
                             {kMariadbCommands, kMariadbPhrases, {}, 2},
                             {kSqliteCommands, kSqlitePhrases, {}, 0},
                             {{}, kSqlServerPhrases, kHarmless, 3});
}

Reach phrase_at(const TokenCursor& tokens, const Token& first, Phrases phrases) {
  for (const std::string_view phrase : phrases) {
    if (first.is(phrase.substr(0, phrase.find(' '))) && TokenCursor(tokens).skip(phrase)) {
      return upper_case(phrase.substr(0, phrase.find(" (")));
    }
  }
  return std::nullopt;
}

std::string content_of(const Token& token) {
  return token.is_quoted() && token.closed ? token.value() : std::string(token.text);
}

class OtherSearch {
 public:
  OtherSearch(std::string_view sql, Dialect dialect, int depth)
      : tokens_(sql, dialect), dialect_(dialect), refused_(refused_in(dialect)), depth_(depth) {}

  Reach run() {
    while (true) {
      const TokenCursor here = tokens_;
      const Token token = tokens_.next();
      if (token.kind == Kind::end) return executes_ ? quoted_ : std::nullopt;
      if (last_.is(";")) first_ = token;
      if (Reach reach = command_at(here, token)) return reach;
      if (Reach reach = foreign_name_at(here, token)) return reach;
      note(token);
    }
  }

 private:
  // What is known of the text between one pair of parentheses.
  struct Level {
    bool is_query = false;      // so FROM is not that of EXTRACT or TRIM
    bool among_tables = false;  // so a comma is followed by a table
    bool is_top = false;        // UPDATE TOP (1) is followed by a table
  };

  Reach command_at(const TokenCursor& here, const Token& token) const {
    if (token.is_quoted()) return std::nullopt;
    const bool starts = last_.is_any({";", "begin", "atomic", "do", "loop"}) ||
                        (last_.is_any({"then", "else"}) && !levels_.back().is_query);
    if (starts) {
      if (Reach reach = phrase_at(here, token, refused_.commands)) return reach;
    }
    if (phrase_at(here, token, refused_.harmless)) return std::nullopt;
    // Reading a global variable does no harm.
    const bool assigns = verb_.is("set") && levels_.size() == 1;
    if (token.kind == Kind::parameter && !(assigns && last_.is_any({"set", ","})))
      return std::nullopt;
    if (token.is(",")) {
      const Token scope = tokens_.peek();
      if (!assigns || !scope.is_any({"global", "persist", "persist_only"})) return std::nullopt;
      return "SET " + upper_case(scope.text);
    }
    if (TokenCursor rest = here; first_.is_any({"create", "alter"}) && rest.skip("engine")) {
      rest.skip("=");
      const Token engine = rest.next();
      if (engine.is_any({"federated", "federatedx", "connect", "spider", "s3"})) {
        return "ENGINE=" + upper_case(engine.text);
      }
    }
    return phrase_at(here, token, refused_.phrases);
  }

  // SET STATEMENT ... FOR UPDATE is no locking read.
  bool updates_a_table(const Token& before_update) const {
    return !before_update.is_any({"key", "on"}) && (!before_update.is("for") || first_.is("set"));
  }

  bool expects_table() const {
    if (last_.is_any({",", "("})) return levels_.back().among_tables;
    if (last_.is("from")) return levels_.back().is_query;
    if (last_.is("update")) return updates_a_table(before_last_);
    if (last_.is_any({")", "percent"})) return closed_top_;
    if (last_.is("=")) return since_exec_ <= kTokensOfReturnCode;
    if (last_.is_any({"on", "to", "like", "as", "rename"})) return names_objects_;
    if (last_.is_any({"ignore", "low_priority", "quick", "delayed", "high_priority"})) return true;
    return last_.is_any({"join",       "straight_join", "into",    "table",     "tables",
                         "truncate",   "insert",        "replace", "delete",    "merge",
                         "references", "view",          "trigger", "procedure", "function",
                         "sequence",   "event",         "exists",  "call",      "exec",
                         "execute",    "statistics"}) ||
           (last_.is("using") && verb_.is("delete"));
  }

  Reach foreign_name_at(TokenCursor here, const Token& token) const {
    if (refused_.name_parts == 0) return std::nullopt;
    // A name may start with a digit, and then its dot passes for a decimal point.
    if (token.kind == Kind::number && expects_table() && contains(token.text, "."))
      return "a name in the database " + shortened(token.text.substr(0, token.text.find('.')), 40);
    if (token.kind != Kind::word && token.kind != Kind::quoted_name &&
        token.kind != Kind::variable) {
      return std::nullopt;
    }
    here.next();
    if (!here.skip(".") || here.peek().is("*")) return std::nullopt;
    const std::string database = content_of(token);
    const bool lacks_schema = here.next().is(".");
    if (refused_.name_parts == 3) {
      // Two parts are a schema and a table.
      if (!expects_table() || (!lacks_schema && !here.skip("."))) return std::nullopt;
    } else if (!expects_table() && !here.skip("(")) {
      return std::nullopt;
    }
    if (lower_case(database) == "information_schema") return std::nullopt;
    return "a name in the database " + shortened(database, 40);
  }

  void note(const Token& token) {
    if (token.is("(")) {
      levels_.push_back(
          {.among_tables = last_.is_any({"from", "join", "update"}) && expects_table(),
           .is_top =
               last_.is("top") && before_last_.is_any({"update", "delete", "insert", "merge"})});
    }
    if (token.is(")")) closed_top_ = levels_.back().is_top;
    if (token.is(")") && levels_.size() > 1) levels_.pop_back();
    since_exec_ = token.is_any({"exec", "execute"}) ? 0 : since_exec_ + 1;
    if (token.is(";")) levels_.assign(1, {});
    if (last_.is_any({";", "begin", "then", "else", "do"}) && !levels_.back().is_query) {
      verb_ = token;
    }
    note_clause(token, levels_.back());
    if (token.is_any({"execute", "exec", "prepare", "sp_executesql"})) executes_ = true;
    const bool may_be_code = executes_ || verb_.is_any({"set", "declare"});
    if (token.kind == Kind::string && may_be_code && !quoted_ && depth_ < kMaxQuoteDepth) {
      quoted_ = OtherSearch(content_of(token), dialect_, depth_ + 1).run();
    }
    before_last_ = std::exchange(last_, token);
  }

  void note_clause(const Token& token, Level& level) {
    if (token.is_any({"select", "delete", "update"})) level.is_query = true;
    if (token.is_any({"select", "where", "set", "group", "order", "having", "limit", "values",
                      "returning", "add", "modify", "change"}) ||
        (token.is("key") && last_.is("duplicate"))) {
      level.among_tables = false;
    }
    const bool lists_tables = (token.is("from") && level.is_query) ||
                              (token.is("update") && updates_a_table(last_)) ||
                              (token.is_any({"table", "tables", "view"}) && !last_.is("alter"));
    if (lists_tables) level.among_tables = true;
    // Until a query starts, ON, TO and LIKE in such a statement are followed by a table.
    if (token.is_any({"create", "alter", "drop", "rename"})) names_objects_ = true;
    if (token.is_any({"select", "row", "begin", ";"})) names_objects_ = false;
  }

  TokenCursor tokens_;
  Dialect dialect_;
  Refused refused_;
  int depth_;
  Token first_;  // of the statement
  Token verb_;   // of the statement, or of the one under way in a body
  Token last_{Kind::symbol, ";"};
  Token before_last_;
  std::vector<Level> levels_{1};
  bool names_objects_ = false;
  bool closed_top_ = false;
  std::size_t since_exec_ = kTokensOfReturnCode;
  // SQL in a string counts if the text executes any.
  Reach quoted_;
  bool executes_ = false;
};

}  // namespace

std::optional<std::string> reaches_outside_other(std::string_view sql, Dialect dialect) {
  return OtherSearch(sql, dialect, 0).run();
}

}  // namespace headroom
