#pragma once

#include <string>
#include <string_view>

#include "sql/files/place.h"
#include "sql/lexer.h"

namespace headroom {

// Gathers the tokens of one statement and knows which semicolon ends it: not one inside parentheses
// or the body of a routine or a trigger. Comments before and after the statement are dropped, but
// for hints.
class StatementBuilder {
 public:
  explicit StatementBuilder(Dialect dialect) : dialect_(dialect) {}

  // Throws InputError for a token that is not closed, or cannot be SQL.
  void add(const Token& token, const Place& place);
  bool ends_at(const Token& token) const {
    return parentheses_ == 0 && blocks_ <= 0 && token.is(";");
  }

  bool empty() const { return length_ == 0; }
  std::size_t size() const { return text_.size(); }
  int line() const { return line_; }
  // The statement. Throws InputError where a parenthesis or a body is still open.
  std::string finish(std::string_view path) &&;
  // For a statement that DELIMITER or GO has ended, which only the server need understand.
  std::string finish_unchecked() &&;

 private:
  void track_nesting(const Token& token, int line);
  void track_body(const Token& token);

  Dialect dialect_;
  std::string text_;
  std::size_t length_ = 0;  // up to the last token that is not blank
  int line_ = 0;
  int parentheses_ = 0;
  int blocks_ = 0;  // a body's BEGINs, and each CASE inside it
  int opened_on_line_ = 0;
  bool after_begin_ = false;
  bool after_end_ = false;
  bool after_dot_ = false;
  bool has_body_ = false;  // outside PostgreSQL: it makes a routine or a trigger
};

// Whether the statement is COPY ... FROM stdin.
bool copies_from_stdin(std::string_view sql);

}  // namespace headroom
