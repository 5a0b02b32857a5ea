#include "sql/tokens.h"

#include <algorithm>
#include <optional>

#include "model/text.h"

namespace headroom {
namespace {

using Kind = Token::Kind;
constexpr auto kNowhere = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }
bool is_letter(char c) {
  return (lower(c) >= 'a' && lower(c) <= 'z') || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}
bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }

class Scanner {
 public:
  Scanner(std::string_view sql, Dialect dialect, bool backslash_escapes)
      : sql_(sql), dialect_(dialect), backslash_escapes_(backslash_escapes) {}

  std::vector<Token> all() {
    std::vector<Token> tokens;
    tokens.reserve(std::min<std::size_t>(sql_.size() / 3, 1024));
    for (bool spaced = skip_space(); at_ < sql_.size(); spaced = skip_space()) {
      const std::size_t start = at_;
      const Kind kind = next();
      tokens.push_back({kind, sql_.substr(start, at_ - start), spaced});
    }
    while (!tokens.empty() && tokens.back().is(";")) tokens.pop_back();
    return tokens;
  }

  // It met an unclosed quote, or a backslash outside quotes.
  bool lost_its_way() const { return lost_; }

 private:
  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < sql_.size() ? sql_[at_ + ahead] : '\0';
  }
  bool sees(std::string_view text) const { return sql_.substr(at_).starts_with(text); }

  template <class Test>
  void skip_while(Test test) {
    while (at_ < sql_.size() && test(sql_[at_])) ++at_;
  }

  bool skip_space() {
    const std::size_t start = at_;
    for (;;) {
      skip_while(is_blank);
      if (sees("--") || (dialect_ == Dialect::mariadb && peek() == '#')) {
        skip_while([](char c) { return c != '\n' && c != '\r'; });
      } else if (sees("/*")) {
        skip_nested_comment();
      } else if (at_ == 0 && sees("\xEF\xBB\xBF")) {
        at_ = 3;
      } else {
        return at_ > start;
      }
    }
  }

  void skip_nested_comment() {
    const bool nests = dialect_ == Dialect::postgres || dialect_ == Dialect::sqlserver;
    std::size_t depth = 0;
    do {
      const bool opens = sees("/*") && (nests || depth == 0);
      const bool closes = sees("*/");
      if (opens) ++depth;
      if (closes) --depth;
      at_ += opens || closes ? 2 : 1;
    } while (depth > 0 && at_ < sql_.size());
  }

  Kind next() {
    const char c = peek();
    if (dialect_ != Dialect::postgres) {
      if (const std::optional<Kind> kind = next_of_dialect()) return *kind;
    }
    if (c == '\'') return quoted(Kind::string, backslash_escapes_);
    if (c == '"' || c == '`') return quoted(Kind::quoted_name, false);
    if (c == '$') return after_dollar();
    if (is_digit(c) || (c == '.' && is_digit(peek(1)))) return number();
    if (is_letter(c)) return word_or_prefixed_string();
    lost_ = lost_ || c == '\\';
    ++at_;
    return Kind::symbol;
  }

  std::optional<Kind> next_of_dialect() {
    const char c = peek();
    const bool is_mariadb = dialect_ == Dialect::mariadb;
    if (c == '"' && is_mariadb) return quoted(Kind::string, true);
    if (c == '[' && !is_mariadb) return quoted(Kind::quoted_name, false);
    if (c != '@' && (c != '#' || dialect_ != Dialect::sqlserver)) return std::nullopt;
    skip_while([&](char letter) { return letter == c || is_alphanumeric(letter); });
    return c == '@' ? Kind::parameter : Kind::word;
  }

  Kind quoted(Kind kind, bool escapes) {
    const char quote = sql_[at_] == '[' ? ']' : sql_[at_];
    ++at_;
    while (at_ < sql_.size()) {
      const char c = sql_[at_++];
      if ((c == '\\' && escapes) || (c == quote && peek() == quote)) {
        ++at_;
      } else if (c == quote) {
        return kind;
      }
    }
    at_ = sql_.size();
    lost_ = true;
    return Kind::string;
  }

  Kind after_dollar() {
    const std::size_t start = at_++;
    if (is_digit(peek())) {
      skip_while(is_digit);
      return Kind::parameter;
    }
    skip_while(is_alphanumeric);
    if (peek() != '$') {
      at_ = start + 1;
      return Kind::symbol;
    }
    const std::string_view tag = sql_.substr(start, ++at_ - start);
    const std::size_t end = sql_.find(tag, at_);
    at_ = end == kNowhere ? sql_.size() : end + tag.size();
    return Kind::string;
  }

  // Takes letters too, for 1e6, 0xFF and 1_000.
  Kind number() {
    for (++at_;; ++at_) {
      const char c = peek();
      const bool exponent_sign =
          (c == '+' || c == '-') && lower(sql_[at_ - 1]) == 'e' && is_digit(peek(1));
      if (!is_alphanumeric(c) && !exponent_sign && (c != '.' || peek(1) == '.')) break;
    }
    return Kind::number;
  }

  Kind word_or_prefixed_string() {
    const char prefix = lower(peek());
    if (peek(1) == '\'' && std::string_view("ebxn").find(prefix) != kNowhere) {
      ++at_;
      return quoted(Kind::string, prefix == 'e' || backslash_escapes_);
    }
    if (prefix == 'u' && peek(1) == '&' && peek(2) == '\'') {
      at_ += 2;
      return quoted(Kind::string, false);
    }
    skip_while([](char c) { return is_alphanumeric(c) || c == '$'; });
    return Kind::word;
  }

  std::string_view sql_;
  Dialect dialect_;
  bool backslash_escapes_;
  std::size_t at_ = 0;
  bool lost_ = false;
};

}  // namespace

bool Token::is(std::string_view spelling) const {
  return text.size() == spelling.size() && (kind == Kind::word || kind == Kind::symbol) &&
         std::ranges::equal(text, spelling, {}, lower);
}

bool Token::is_any(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::any_of(spellings, [&](std::string_view spelling) { return is(spelling); });
}

std::string Token::value() const {
  if (kind != Kind::string && kind != Kind::quoted_name) return lower_case(text);
  if (text.front() == '$') {
    const std::size_t tag = text.find('$', 1) + 1;
    return std::string(text.substr(tag, text.size() - std::min(text.size(), 2 * tag)));
  }
  const std::size_t open = text.find_first_of("'\"`[");
  std::string content;
  for (std::size_t i = open + 1; i + 1 < text.size(); ++i) {
    content += text[i];
    if (text[i] == text.back()) ++i;
  }
  return content;
}

std::vector<Token> scan(std::string_view sql, Dialect dialect) {
  Scanner standard(sql, dialect, dialect == Dialect::mariadb);
  std::vector<Token> tokens = standard.all();
  // SQL Server records a statement behind its parameters' types: (@P1 int)SELECT ...
  if (dialect == Dialect::sqlserver && sql.starts_with("(@")) {
    const std::size_t close = 1 + find_outermost(Tokens(tokens).subspan(1), {")"});
    tokens.erase(
        tokens.begin(),
        tokens.begin() + std::ssize(Tokens(tokens).first(std::min(close + 1, tokens.size()))));
  }
  // MySQL, and PostgreSQL without standard_conforming_strings, write 'it\'s'. Read by the
  // standard, the rest of such a string would pass for names.
  if (standard.lost_its_way() && sql.find("\\'") != kNowhere)
    return Scanner(sql, dialect, true).all();
  return tokens;
}

const Token& token_at(Tokens tokens, std::size_t position) {
  static constexpr Token kNothing;
  return position < tokens.size() ? tokens[position] : kNothing;
}

std::size_t find_outermost(Tokens tokens, std::initializer_list<std::string_view> spellings) {
  std::size_t depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (depth == 0 && tokens[i].is_any(spellings)) return i;
    if (tokens[i].is_any({"(", "[", "case"})) ++depth;
    if (tokens[i].is_any({")", "]", "end"}) && depth > 0) --depth;
  }
  return tokens.size();
}

std::string_view text_of(Tokens tokens) {
  if (tokens.empty()) return {};
  return {tokens.front().text.data(), tokens.back().text.data() + tokens.back().text.size()};
}

}  // namespace headroom
