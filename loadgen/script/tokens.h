#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

#include "model/dialect.h"

namespace headroom::loadgen {

// A piece of SQL text, cut where psql and pgbench cut it. The SQL need not be valid.
struct Token {
  enum class Kind {
    end,
    space,
    comment,
    word,  // a keyword, a name or a number
    quoted_name,
    string,        // '...', E'...' or $tag$...$tag$
    variable,      // :name
    symbol,        // one character, or a run of colons
    version_mark,  // MariaDB's /*!50003 or */, around SQL that it runs
  };

  Kind kind = Kind::end;
  std::string_view text;
  bool closed = true;  // false where the text ended inside a quote or a /* comment

  bool is_blank() const { return kind == Kind::space || kind == Kind::comment; }
  // Whether this is the given symbol or, in any letter case, the given lower-case word.
  bool is(std::string_view spelling) const;
  bool is_any(std::initializer_list<std::string_view> spellings) const {
    return std::ranges::any_of(spellings, [&](std::string_view one) { return is(one); });
  }
};

// `backslash_escapes` is true while standard_conforming_strings is off.
Token first_token(std::string_view text, bool backslash_escapes = false);
// As the dialect's own client would cut it.
Token first_token(std::string_view text, Dialect dialect);

// The tokens of a text without its spaces, comments and version marks. Copy it to look ahead.
class Tokens {
 public:
  explicit Tokens(std::string_view text, Dialect dialect = Dialect::postgres)
      : rest_(text), dialect_(dialect) {}

  Token next();
  Token peek() const { return Tokens(*this).next(); }
  // Moves past these words, given in lower case between single spaces, if they all come next.
  bool skip(std::string_view words);
  // Moves past the first of `spellings` that is outside parentheses, within this statement.
  bool skip_to(std::initializer_list<std::string_view> spellings);

 private:
  std::string_view rest_;
  Dialect dialect_;
};

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

// The length of the no-break space (from a web page) or byte-order mark (from joining two files)
// that starts `text`, or 0. Outside quotes they count as spaces.
std::size_t odd_space_length(std::string_view text);
std::string with_plain_spaces(std::string_view text);

// The length of the variable name at the start of `text`: letters, digits and _, but no digit
// first.
std::size_t name_length(std::string_view text);
inline bool is_name(std::string_view text) {
  return !text.empty() && name_length(text) == text.size();
}

}  // namespace headroom::loadgen
