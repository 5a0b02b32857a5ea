#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "sql/syntax.h"

// The one lexer, for SQL of any dialect that may be broken or huge. It takes linear time.
namespace headroom {

struct Token {
  enum class Kind {
    end,
    space,  // also a no-break space from a web page, or a byte-order mark from joining two files
    comment,
    version_mark,  // MariaDB's /*!50003 or */, around SQL that it runs
    word,          // a keyword or an unquoted name
    quoted_name,   // with its quotes
    string,        // of any style; also whatever follows a quote that is never closed
    number,
    parameter,  // $1, or @name
    variable,   // :name
    symbol,     // one character or, where there are variables, a run of colons
  };

  Kind kind = Kind::end;
  std::string_view text;  // a view into the SQL
  bool spaced = false;    // white space or a comment came before it; set by scan()
  bool closed = true;     // false where the text ended inside a quote or a /* comment

  // In any letter case, for a spelling in lower case.
  bool is(std::string_view spelling) const;
  bool is_any(std::initializer_list<std::string_view> spellings) const;
  bool is_blank() const { return kind == Kind::space || kind == Kind::comment; }
  bool is_quoted() const { return kind == Kind::string || kind == Kind::quoted_name; }
  bool is_literal() const { return kind == Kind::string || kind == Kind::number; }
  bool is_name() const { return kind == Kind::word || kind == Kind::quoted_name; }

  // A name as the catalog spells it, or a string's content. Backslash escapes are not decoded.
  std::string value() const;
  // Of $3, 3. Of any other token, 0.
  std::size_t position() const;
};

// Never empty, unless `text` is.
Token first_token(std::string_view text, const Syntax& syntax);

// The tokens of a script's text without its spaces, comments and version marks, one at a time. Copy
// it to look ahead.
class TokenCursor {
 public:
  TokenCursor(std::string_view text, Dialect dialect)
      : rest_(text), syntax_(script_syntax_of(dialect)) {}

  Token next();
  Token peek() const { return TokenCursor(*this).next(); }

  // Moves past these words, given in lower case between single spaces, if they all come next.
  bool skip(std::string_view words);
  // Moves past the first of `spellings` that is outside parentheses, within this statement.
  bool skip_to(std::initializer_list<std::string_view> spellings);

 private:
  std::string_view rest_;
  Syntax syntax_;
};

// The length of the no-break space or byte-order mark that starts `text`, or 0.
std::size_t odd_space_length(std::string_view text);

// The length of the variable name at the start of `text`: letters, digits and _, but no digit
// first.
std::size_t name_length(std::string_view text);

inline bool is_name(std::string_view text) {
  return !text.empty() && name_length(text) == text.size();
}

}  // namespace headroom
