#include "sql/files/statement_builder.h"

#include "base/scanning.h"
#include "base/text.h"

namespace headroom {

void StatementBuilder::add(const Token& token, const Place& place) {
  if (!token.closed) {
    const std::string kind = token.kind == Token::Kind::comment ? "comment" : "quote";
    const std::string_view start = token.text.substr(0, token.text.find('\n'));
    place.fail("this " + kind + " is never closed: " + shortened(start, 40));
  }
  if (token.kind == Token::Kind::symbol && token.text[0] == '\x1B') {
    place.fail("this line holds a terminal's colour codes. Remove them");
  }
  if (text_.empty()) {
    if (token.is_blank() && !token.text.starts_with("/*+")) return;
    line_ = place.line;
  }
  const bool is_odd_space = token.kind == Token::Kind::space && !is_space(token.text[0]);
  text_ += is_odd_space ? " " : token.text;
  if (token.is_blank()) return;
  length_ = text_.size();
  track_nesting(token, place.line);
}

void StatementBuilder::track_nesting(const Token& token, int line) {
  if (parentheses_ == 0 && blocks_ == 0) opened_on_line_ = line;
  if (token.kind == Token::Kind::symbol) {
    if (token.text[0] == '(') ++parentheses_;
    if (token.text[0] == ')' && parentheses_ > 0) --parentheses_;
  } else if (parentheses_ == 0 && syntax_of(dialect_).routine_bodies) {
    if (!after_dot_) track_body(token);
  } else if (parentheses_ == 0) {
    if (after_begin_ && token.is("atomic") && TokenCursor(text_, dialect_).skip("create"))
      ++blocks_;
    if (blocks_ > 0 && token.is("case")) ++blocks_;
    if (blocks_ > 0 && token.is("end")) --blocks_;
  }
  after_begin_ = parentheses_ == 0 && token.is("begin");
  after_end_ = parentheses_ == 0 && !after_dot_ && token.is("end");
  after_dot_ = token.is(".");
}

void StatementBuilder::track_body(const Token& token) {
  if (!has_body_ && token.is_any({"trigger", "procedure", "function", "event"})) {
    has_body_ = TokenCursor(text_, dialect_).skip("create");
  }
  if (after_begin_ && blocks_ == 0 && token.is("not")) {  // BEGIN NOT ATOMIC
    has_body_ = true;
    ++blocks_;
  }
  if (!has_body_) return;
  // END IF and its like close what was never counted.
  const bool opens = after_end_ ? token.is_any({"if", "loop", "while", "repeat", "for"})
                                : token.is_any({"begin", "case"});
  if (opens) ++blocks_;
  if (token.is("end")) --blocks_;
}

std::string StatementBuilder::finish(std::string_view path) && {
  const Place opening{path, opened_on_line_};
  if (blocks_ > 0) {
    opening.fail(syntax_of(dialect_).routine_bodies ? "this BEGIN has no END"
                                                    : "this BEGIN ATOMIC has no END");
  }
  if (parentheses_ > 0) opening.fail("a ( on this line is never closed");
  return std::move(*this).finish_unchecked();
}

std::string StatementBuilder::finish_unchecked() && {
  text_.resize(length_);
  return std::move(text_);
}

bool copies_from_stdin(std::string_view sql) {
  TokenCursor tokens(sql, Dialect::postgres);
  return tokens.skip("copy") && tokens.skip_to({"from"}) && tokens.skip("stdin");
}

}  // namespace headroom
