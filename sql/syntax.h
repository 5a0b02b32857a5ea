#pragma once

#include <algorithm>
#include <array>

#include "model/dialect.h"

namespace headroom {

// How a dialect's SQL is written, as far as cutting it into tokens and statements depends on that.
struct Syntax {
  bool prefixed_strings = false;       // $tag$...$tag$, E'...' and U&'...'
  bool backslash_escapes = false;      // in every string
  bool double_quoted_strings = false;  // "..." is always a string
  bool names_may_be_strings = false;   // "..." is one where no column has that name
  bool backtick_names = false;
  bool bracket_names = false;
  bool hash_names = false;       // #temporary
  bool at_parameters = false;    // @name and @@name
  bool names_keep_case = false;  // when quoted
  bool nested_comments = false;
  bool return_ends_comment = false;
  bool hash_comments = false;       // and -- starts one only before a space
  bool versioned_comments = false;  // /*!50003 ... */, whose content is run
  bool mariadb_comments = false;    // so is that of /*M! ... */, but not what is for MySQL 5.7 on

  bool batches = false;         // a statement needs no semicolon
  bool routine_bodies = false;  // BEGIN ... END holds statements, outside any quotes
  bool end_commits = false;
  bool atomic_queries = false;  // the statements of one query share a transaction
  bool use_statement = false;   // USE changes the database
  bool is_parsed = false;       // libpg_query reads it as it is

  // :name is a token, as in the files and scripts that psql and pgbench read.
  bool variables = false;
};

constexpr Syntax syntax_for(Dialect d) {
  constexpr bool yes = true;
  constexpr bool no = false;
  // PostgreSQL, MariaDB, MySQL, SQLite, SQL Server
  return {.prefixed_strings = holds_in(d, yes, no, no, no, no),
          .backslash_escapes = holds_in(d, no, yes, yes, no, no),
          .double_quoted_strings = holds_in(d, no, yes, yes, no, no),
          .names_may_be_strings = holds_in(d, no, no, no, yes, no),
          .backtick_names = holds_in(d, no, yes, yes, yes, no),
          .bracket_names = holds_in(d, no, no, no, yes, yes),
          .hash_names = holds_in(d, no, no, no, no, yes),
          .at_parameters = holds_in(d, no, yes, yes, yes, yes),
          .names_keep_case = holds_in(d, yes, no, no, no, no),
          .nested_comments = holds_in(d, yes, no, no, no, yes),
          .return_ends_comment = holds_in(d, yes, no, no, no, no),
          .hash_comments = holds_in(d, no, yes, yes, no, no),
          .versioned_comments = holds_in(d, no, yes, yes, no, no),
          .mariadb_comments = holds_in(d, no, yes, no, no, no),
          .batches = holds_in(d, no, no, no, no, yes),
          .routine_bodies = holds_in(d, no, yes, yes, yes, yes),
          .end_commits = holds_in(d, yes, no, no, yes, no),
          .atomic_queries = holds_in(d, yes, no, no, no, no),
          .use_statement = holds_in(d, no, yes, yes, no, yes),
          .is_parsed = holds_in(d, yes, no, no, no, no)};
}

inline constexpr auto kSyntaxes = [] {
  std::array<Syntax, kDialects.size()> all;
  std::ranges::transform(kDialects, all.begin(), syntax_for);
  return all;
}();

constexpr const Syntax& syntax_of(Dialect dialect) {
  return kSyntaxes[static_cast<std::size_t>(dialect)];
}

constexpr Syntax script_syntax_of(Dialect dialect) {
  Syntax syntax = syntax_of(dialect);
  syntax.variables = true;
  return syntax;
}

}  // namespace headroom
