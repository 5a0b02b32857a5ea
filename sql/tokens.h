#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/dialect.h"

// A light scanner for SQL that may be broken, huge or of another dialect.
namespace headroom {

struct Token {
  enum class Kind {
    word,         // a keyword or an unquoted name
    quoted_name,  // with its quotes
    string,       // of any style; also whatever follows a quote that is never closed
    number,
    parameter,  // $1; outside PostgreSQL also @name
    symbol,     // one character
  };
  Kind kind = Kind::symbol;
  std::string_view text;  // a view into the scanned SQL
  bool spaced = false;    // white space or a comment came before it

  // For a word, given in lower case, or a symbol.
  bool is(std::string_view spelling) const;
  bool is_any(std::initializer_list<std::string_view> spellings) const;
  bool is_literal() const { return kind == Kind::string || kind == Kind::number; }
  bool is_name() const { return kind == Kind::word || kind == Kind::quoted_name; }
  // A name as the catalog spells it, or a string's content. Backslash escapes are not decoded.
  std::string value() const;
};

using Tokens = std::span<const Token>;

// Leaves out comments and final semicolons.
std::vector<Token> scan(std::string_view sql, Dialect dialect = Dialect::postgres);

// A token that matches nothing where `position` is out of range, as 0 - 1 is.
const Token& token_at(Tokens tokens, std::size_t position);

// The position of the first of `spellings` outside brackets and CASE ... END, or else the size.
std::size_t find_outermost(Tokens tokens, std::initializer_list<std::string_view> spellings);

// The SQL from the first token to the last.
std::string_view text_of(Tokens tokens);

}  // namespace headroom
