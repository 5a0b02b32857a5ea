#include "sql/lexer.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "base/scanning.h"
#include "base/text.h"

namespace headroom {
namespace {

using Kind = Token::Kind;

inline bool is_name_letter(char c) {
  return is_alphanumeric(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

char letter_at(std::string_view text, std::size_t at) { return at < text.size() ? text[at] : '\0'; }

// Where the name letters end that start at `at`, among which may be `also`.
std::size_t end_of_word(std::string_view text, std::size_t at, char also = '_') {
  for (; at < text.size() && (is_name_letter(text[at]) || text[at] == also); ++at) {
    if (static_cast<unsigned char>(text[at]) >= 0x80 && odd_space_length(text.substr(at)) > 0)
      break;
  }
  return at;
}

Token front(Kind kind, std::string_view text, std::size_t length) {
  return {kind, text.substr(0, length)};
}

// The opening quote is at `open`.
Token quoted_token(Kind kind, std::string_view text, std::size_t open, bool escapes) {
  const char quote = text[open] == '[' ? ']' : text[open];
  for (std::size_t at = open + 1; at < text.size(); ++at) {
    if (text[at] == quote && letter_at(text, at + 1) != quote) return front(kind, text, at + 1);
    if (text[at] == quote || (escapes && text[at] == '\\')) ++at;
  }
  return {.kind = Kind::string, .text = text, .closed = false};
}

// T-SQL's amounts of money, as $12.50 or £3. A whole number of dollars reads as our own $1.
std::size_t money_length(std::string_view text) {
  std::string_view rest = text;
  const bool is_dollars = take(rest, "$");
  if (!is_dollars && !take(rest, "£") && !take(rest, "€") && !take(rest, "¥")) return 0;
  const std::string_view amount = take_while(rest, [](char c) { return is_digit(c) || c == '.'; });
  return amount.empty() || (is_dollars && !contains(amount, ".")) ? 0 : text.size() - rest.size();
}

Token after_dollar(std::string_view text, const Syntax& syntax) {
  if (is_digit(letter_at(text, 1)))
    return front(Kind::parameter, text, text.find_first_not_of("0123456789", 1));
  const std::size_t last = syntax.prefixed_strings ? end_of_word(text, 1) : 0;
  if (last == 0 || letter_at(text, last) != '$') return front(Kind::symbol, text, 1);
  const std::size_t close = text.find(text.substr(0, last + 1), last + 1);
  if (close == kNowhere) return {.kind = Kind::string, .text = text, .closed = false};
  return front(Kind::string, text, close + last + 1);
}

Token line_comment(std::string_view text, const Syntax& syntax) {
  return front(Kind::comment, text,
               syntax.return_ends_comment ? text.find_first_of("\r\n") : text.find('\n'));
}

Token block_comment(std::string_view text, bool nests) {
  int depth = 1;
  for (std::size_t at = 2; at + 1 < text.size(); ++at) {
    const std::string_view pair = text.substr(at, 2);
    if (pair != "*/" && !(nests && pair == "/*")) continue;
    depth += pair == "/*" ? 1 : -1;
    if (depth == 0) return front(Kind::comment, text, at + 2);
    ++at;
  }
  return {.kind = Kind::comment, .text = text, .closed = false};
}

// The server runs what is in /*!VERSION ... */, unless that version is the 999999 with which a dump
// speaks to the client. MariaDB also passes over MySQL's versions from 5.7 on.
Token versioned_comment(std::string_view text, bool is_mariadb) {
  const std::size_t start = text.starts_with("/*!")                  ? 3
                            : is_mariadb && text.starts_with("/*M!") ? 4
                                                                     : 0;
  const std::string_view mark = text.substr(0, text.find_first_not_of("0123456789", start));
  const std::string_view version = mark.substr(start);
  const bool is_for_mysql = is_mariadb && start == 3 && version.size() == 5 && version >= "50700";
  const bool is_run = start > 0 && version != "999999" && !is_for_mysql;
  return is_run ? Token{Kind::version_mark, mark} : block_comment(text, false);
}

// Takes letters too, for 1e6, 0xFF and 1_000.
Token number_token(std::string_view text) {
  for (std::size_t at = 1;; ++at) {
    at = end_of_word(text, at);
    const char c = letter_at(text, at);
    const char next = letter_at(text, at + 1);
    const bool is_sign = (c == '+' || c == '-') && lowered(text[at - 1]) == 'e' && is_digit(next);
    if (!is_sign && (c != '.' || next == '.')) return front(Kind::number, text, at);
  }
}

Token word_or_prefixed_string(std::string_view text, const Syntax& syntax) {
  const char prefix = lowered(text[0]);
  if (letter_at(text, 1) == '\'') {
    if (prefix == 'e' && syntax.prefixed_strings) return quoted_token(Kind::string, text, 1, true);
    if (prefix == 'b' || prefix == 'x' || prefix == 'n')
      return quoted_token(Kind::string, text, 1, syntax.backslash_escapes);
  }
  if (prefix == 'u' && syntax.prefixed_strings && text.substr(1).starts_with("&'"))
    return quoted_token(Kind::string, text, 2, false);
  const std::size_t end = end_of_word(text, 0, '$');
  return end > 0 ? front(Kind::word, text, end) : front(Kind::space, text, odd_space_length(text));
}

Token after_colon(std::string_view text) {
  const std::size_t length = name_length(text.substr(1));
  if (length > 0) return front(Kind::variable, text, length + 1);
  return front(Kind::symbol, text, text.find_first_not_of(':'));
}

Token comment_or_symbol(std::string_view text, const Syntax& syntax) {
  const char c = text[0];
  const char next = letter_at(text, 1);
  if (c == '#' && syntax.hash_comments) return line_comment(text, syntax);
  // In MariaDB, 5--1 is a sum.
  if (c == '-' && next == '-' && (!syntax.hash_comments || text.size() == 2 || is_space(text[2])))
    return line_comment(text, syntax);
  if (c == '/' && next == '*') {
    return syntax.versioned_comments ? versioned_comment(text, syntax.mariadb_comments)
                                     : block_comment(text, syntax.nested_comments);
  }
  if (c == '*' && next == '/' && syntax.versioned_comments && letter_at(text, 2) != '*')
    return front(Kind::version_mark, text, 2);
  return front(Kind::symbol, text, 1);
}

}  // namespace

bool Token::is(std::string_view spelling) const {
  return text.size() == spelling.size() && std::ranges::equal(text, spelling, {}, lowered);
}

bool Token::is_any(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::any_of(spellings, [&](std::string_view spelling) { return is(spelling); });
}

std::string Token::value() const {
  if (!is_quoted()) return lower_case(text);
  if (text.front() == '$') {
    const std::size_t tag = text.find('$', 1) + 1;
    return std::string(text.substr(tag, text.size() - std::min(text.size(), 2 * tag)));
  }
  const std::size_t quote = text.find_first_of("'\"`[");
  if (quote == std::string_view::npos) return std::string(text);
  std::string content;
  for (std::size_t i = quote + 1; i + 1 < text.size(); ++i) {
    content += text[i];
    if (text[i] == text.back()) ++i;
  }
  return content;
}

std::size_t Token::position() const {
  std::uint32_t number = 0;
  if (kind == Kind::parameter && text[0] == '$')
    std::from_chars(text.data() + 1, text.data() + text.size(), number);
  return number;
}

Token first_token(std::string_view text, const Syntax& syntax) {
  if (text.empty()) return {Kind::end, text};
  const char c = text[0];
  const char next = letter_at(text, 1);
  if (is_space(c)) return {Kind::space, take_while(text, is_space)};
  if (is_digit(c) || (c == '.' && is_digit(next))) return number_token(text);
  if (const std::size_t length = syntax.batches ? money_length(text) : 0)
    return front(Kind::number, text, length);
  if (is_name_letter(c)) return word_or_prefixed_string(text, syntax);
  if (c == '\'' || (c == '"' && syntax.double_quoted_strings))
    return quoted_token(Kind::string, text, 0, syntax.backslash_escapes);
  if (c == '"' || (c == '`' && syntax.backtick_names) || (c == '[' && syntax.bracket_names))
    return quoted_token(Kind::quoted_name, text, 0, false);
  if (c == '$') return after_dollar(text, syntax);
  if (c == ':' && syntax.variables) return after_colon(text);
  if (c == '@' && syntax.at_parameters)
    return front(Kind::parameter, text, end_of_word(text, 0, '@'));
  if (c == '#' && syntax.hash_names) return front(Kind::word, text, end_of_word(text, 0, '#'));
  return comment_or_symbol(text, syntax);
}

Token TokenCursor::next() {
  while (true) {
    const Token token = first_token(rest_, syntax_);
    rest_.remove_prefix(token.text.size());
    if (!token.is_blank() && token.kind != Kind::version_mark) return token;
  }
}

bool TokenCursor::skip(std::string_view words) {
  TokenCursor ahead = *this;
  while (!words.empty()) {
    if (!ahead.next().is(take_until(words, " "))) return false;
  }
  *this = ahead;
  return true;
}

bool TokenCursor::skip_to(std::initializer_list<std::string_view> spellings) {
  int depth = 0;
  for (Token token = next(); token.kind != Kind::end; token = next()) {
    if (depth == 0 && token.is_any(spellings)) return true;
    if (token.is(";")) break;
    if (token.is("(")) ++depth;
    if (token.is(")")) --depth;
  }
  return false;
}

std::size_t odd_space_length(std::string_view text) {
  if (text.starts_with("\xC2\xA0")) return 2;
  return text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

std::size_t name_length(std::string_view text) {
  return is_digit(letter_at(text, 0)) ? 0 : end_of_word(text, 0);
}

}  // namespace headroom
