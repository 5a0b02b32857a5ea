#include "loadgen/script/tokens.h"

#include <optional>

namespace headroom::loadgen {
namespace {

using Kind = Token::Kind;
constexpr auto kNone = std::string_view::npos;

constexpr char lowered(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

constexpr bool is_name_letter(char letter) {
  return (lowered(letter) >= 'a' && lowered(letter) <= 'z') || is_digit(letter) || letter == '_' ||
         static_cast<unsigned char>(letter) >= 0x80;
}

// The name letters that start `text`, and its dollar signs if `dollars`.
std::string_view leading_word(std::string_view text, bool dollars) {
  std::size_t end = 0;
  for (; end < text.size(); ++end) {
    if (text[end] == '$' ? !dollars : !is_name_letter(text[end])) break;
    if (static_cast<unsigned char>(text[end]) >= 0x80 && odd_space_length(text.substr(end)) > 0)
      break;
  }
  return text.substr(0, end);
}

// The opening quote is at `open`.
Token quoted(Kind kind, std::string_view text, std::size_t open, bool backslash_escapes) {
  const char quote = text[open] == '[' ? ']' : text[open];
  for (std::size_t at = open + 1; at < text.size(); ++at) {
    if (backslash_escapes && text[at] == '\\') {
      ++at;
    } else if (text[at] == quote) {
      if (++at == text.size() || text[at] != quote) return {kind, text.substr(0, at)};
    }
  }
  return {kind, text, false};
}

Token dollar_quoted(std::string_view text) {
  const std::string_view tag = text.substr(0, name_length(text.substr(1)) + 2);
  if (tag.size() < 2 || tag.back() != '$') return {Kind::symbol, text.substr(0, 1)};
  const std::size_t close = text.find(tag, tag.size());
  if (close == kNone) return {Kind::string, text, false};
  return {Kind::string, text.substr(0, close + tag.size())};
}

Token block_comment(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    const std::string_view pair = text.substr(at, 2);
    if (pair != "/*" && pair != "*/") continue;
    depth += pair == "/*" ? 1 : -1;
    ++at;
    if (depth == 0) return {Kind::comment, text.substr(0, at + 1)};
  }
  return {Kind::comment, text, false};
}

Token after_colon(std::string_view text) {
  const std::size_t length = name_length(text.substr(1));
  if (length > 0) return {Kind::variable, text.substr(0, length + 1)};
  return {Kind::symbol, text.substr(0, text.find_first_not_of(':'))};
}

Token line_comment(std::string_view text) {
  return {Kind::comment, text.substr(0, text.find('\n'))};
}

Token flat_comment(std::string_view text) {
  const std::size_t end = text.find("*/", 2);
  return end == kNone ? Token{Kind::comment, text, false}
                      : Token{Kind::comment, text.substr(0, end + 2)};
}

// MariaDB runs what is in /*!VERSION ... */, unless that version is MySQL's 5.7 or later, or the
// 999999 with which a dump speaks to the client.
Token mariadb_comment(std::string_view text) {
  const std::size_t start = text.starts_with("/*!") ? 3 : text.starts_with("/*M!") ? 4 : 0;
  if (start == 0) return flat_comment(text);
  const std::string_view mark = text.substr(0, text.find_first_not_of("0123456789", start));
  const std::string_view version = mark.substr(start);
  const bool is_skipped =
      version == "999999" || (start == 3 && version.size() == 5 && version >= "50700");
  return is_skipped ? flat_comment(text) : Token{Kind::version_mark, mark};
}

std::optional<Token> mariadb_token(std::string_view text) {
  if (text[0] == '\'' || text[0] == '"') return quoted(Kind::string, text, 0, true);
  if (text[0] == '#') return line_comment(text);
  if (text.starts_with("--") && text.size() > 2 && !is_space(text[2])) {
    return Token{Kind::symbol, text.substr(0, 1)};  // as in 5--1
  }
  if (text.starts_with("/*")) return mariadb_comment(text);
  if (text.starts_with("*/") && !text.starts_with("*/*")) {
    return Token{Kind::version_mark, text.substr(0, 2)};
  }
  return std::nullopt;
}

}  // namespace

bool Token::is(std::string_view spelling) const {
  return std::ranges::equal(text, spelling, {}, lowered);
}

std::size_t odd_space_length(std::string_view text) {
  if (text.starts_with("\xC2\xA0")) return 2;
  return text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const std::size_t space = odd_space_length(text);
    plain += space > 0 ? ' ' : text[0];
    text.remove_prefix(std::max<std::size_t>(space, 1));
  }
  return plain;
}

std::size_t name_length(std::string_view text) {
  return text.empty() || is_digit(text[0]) ? 0 : leading_word(text, false).size();
}

Token first_token(std::string_view text, bool backslash_escapes) {
  if (text.empty()) return {Kind::end, text};
  const char first = text[0];
  const char second = text.size() > 1 ? text[1] : ' ';
  if (is_space(first))
    return {Kind::space, {text.begin(), std::ranges::find_if_not(text, is_space)}};
  if (lowered(first) == 'e' && second == '\'') return quoted(Kind::string, text, 1, true);
  if (is_name_letter(first)) {
    const std::size_t space = odd_space_length(text);
    return space > 0 ? Token{Kind::space, text.substr(0, space)}
                     : Token{Kind::word, leading_word(text, true)};
  }
  if (first == '\'') return quoted(Kind::string, text, 0, backslash_escapes);
  if (first == '"') return quoted(Kind::quoted_name, text, 0, false);
  if (first == '$') return dollar_quoted(text);
  if (first == ':') return after_colon(text);
  if (first == '-' && second == '-') return line_comment(text);
  if (first == '/' && second == '*') return block_comment(text);
  return {Kind::symbol, text.substr(0, 1)};
}

Token first_token(std::string_view text, Dialect dialect) {
  if (dialect == Dialect::postgres || text.empty()) return first_token(text);
  if (dialect == Dialect::mariadb) {
    if (const std::optional<Token> token = mariadb_token(text)) return *token;
  } else if (text[0] == '[') {
    return quoted(Kind::quoted_name, text, 0, false);
  }
  if (text[0] == '`' && dialect != Dialect::sqlserver) {
    return quoted(Kind::quoted_name, text, 0, false);
  }
  if (text.starts_with("/*") && dialect == Dialect::sqlite) return flat_comment(text);
  // Only PostgreSQL has $$...$$ and E'...'.
  if (text[0] == '$') return {Kind::symbol, text.substr(0, 1)};
  if (lowered(text[0]) == 'e') return {Kind::word, leading_word(text, true)};
  return first_token(text);
}

Token Tokens::next() {
  while (true) {
    const Token token = first_token(rest_, dialect_);
    rest_.remove_prefix(token.text.size());
    if (!token.is_blank() && token.kind != Kind::version_mark) return token;
  }
}

bool Tokens::skip(std::string_view words) {
  Tokens ahead = *this;
  while (!words.empty()) {
    const std::string_view word = words.substr(0, words.find(' '));
    if (!ahead.next().is(word)) return false;
    words.remove_prefix(std::min(word.size() + 1, words.size()));
  }
  *this = ahead;
  return true;
}

bool Tokens::skip_to(std::initializer_list<std::string_view> spellings) {
  int depth = 0;
  for (Token token = next(); token.kind != Kind::end; token = next()) {
    if (depth == 0 && token.is_any(spellings)) return true;
    if (token.is(";")) break;
    if (token.is("(")) ++depth;
    if (token.is(")")) --depth;
  }
  return false;
}

}  // namespace headroom::loadgen
