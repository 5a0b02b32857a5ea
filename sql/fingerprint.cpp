#include "sql/fingerprint.h"

#include <array>

#include "base/scanning.h"
#include "sql/lexer.h"

namespace headroom {
namespace {

constexpr std::uint64_t kSeed = 0xCBF29CE484222325;

constexpr std::uint64_t with_letter(std::uint64_t hash, char letter) {
  return (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
}

constexpr std::uint64_t with_token(std::uint64_t hash, std::uint64_t token) {
  hash = (hash ^ token) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 29);
}

constexpr std::uint64_t token_of(std::string_view text) {
  std::uint64_t hash = kSeed;
  for (const char letter : text) hash = with_letter(hash, lowered(letter));
  return hash;
}

consteval std::uint64_t keyword(std::string_view text) { return token_of(text); }

constexpr std::uint64_t kValue = keyword("?");

// Hashes tokens. A pair of brackets counts as one token, so that a repeated row can be left out as
// a repeated value is.
class TokenHash {
 public:
  void add(std::uint64_t token) { add(token, false); }

  void add_value() {
    level().has_sign = false;
    add(kValue, level().is_list);
  }

  // Each is held back until we know what follows it.
  void add_comma() { level().has_comma = true; }
  void add_minus() { level().has_sign = true; }
  void add_semicolon() { level().has_semicolon = true; }

  void open() {
    if (depth_ + 1 == levels_.size()) return add(keyword("("));
    const bool is_list = last() == keyword("in") || last() == keyword("array");
    levels_[++depth_] = {.hash = kSeed, .is_list = is_list};
  }

  void close() {
    if (depth_ == 0) return add(keyword(")"));
    add(with_token(levels_[depth_--].hash, 1), true);
  }

  std::uint64_t last() { return level().last; }

  std::uint64_t finish() {
    while (depth_ > 0) close();
    return level().hash | 1;
  }

 private:
  struct Level {
    std::uint64_t hash;
    std::uint64_t last;
    bool is_list, has_comma, has_sign, has_semicolon;
  };

  Level& level() { return levels_[depth_]; }

  void add(std::uint64_t token, bool may_repeat) {
    Level& here = level();
    const bool repeats = may_repeat && here.has_comma && token == here.last;
    if (!repeats) {
      const int held =
          (here.has_comma ? 1 : 0) + (here.has_sign ? 2 : 0) + (here.has_semicolon ? 4 : 0);
      here.hash = with_token(here.hash + held, token);
    }
    here = {here.hash, token, here.is_list};
  }

  std::array<Level, 24> levels_{{{.hash = kSeed}}};
  std::size_t depth_ = 0;
};

inline void add_symbol(char symbol, TokenHash& hash) {
  switch (symbol) {
    case '(':
    case '[':
      return hash.open();
    case ')':
    case ']':
      return hash.close();
    case ',':
      return hash.add_comma();
    case ';':
      return hash.add_semicolon();
    case '-':
      return hash.add_minus();
    default:
      hash.add(with_letter(kSeed, symbol));
  }
}

inline void add_word(std::uint64_t word, TokenHash& hash) {
  const bool is_constant =
      word == keyword("null") || word == keyword("true") || word == keyword("false");
  const bool is_test = hash.last() == keyword("is") || hash.last() == keyword("not");
  is_constant && !is_test ? hash.add_value() : hash.add(word);
}

void take_token(std::string_view& sql, const Syntax& syntax, TokenHash& hash) {
  using enum Token::Kind;
  const Token token = first_token(sql, syntax);
  sql.remove_prefix(token.text.size());
  if (token.kind == symbol) {
    add_symbol(token.text[0], hash);
  } else if (token.kind == word || token.text[0] == '@') {
    add_word(token_of(token.text), hash);
  } else if (token.kind == quoted_name) {
    hash.add(token_of(token.text.substr(1, token.text.size() - 2)));
  } else if (token.is_literal() || token.kind == parameter) {
    hash.add_value();
  }
}

// By byte: what it adds to a word of ASCII, or 0.
constexpr auto kInWord = [] {
  std::array<char, 256> letters{};
  for (char c = 1; c < 127; ++c) {
    if (is_alphanumeric(c) || c == '_' || c == '$') letters[c] = lowered(c);
  }
  return letters;
}();

// Takes spaces, words and symbols for as long as every dialect reads them alike. They are nearly
// all of a log's SQL, and through the lexer `digest` takes up to 1.7 times as long.
void take_plain_tokens(std::string_view& sql, TokenHash& hash) {
  const char* at = sql.data();
  const char* const end = at + sql.size();
  while (at + 1 < end) {
    const char c = *at;
    if (c == ' ') {
      ++at;
    } else if (is_letter(c) && at[1] != '\'' && at[1] != '&') {
      std::uint64_t word = kSeed;
      const char* next = at;
      for (char letter = 0;
           next < end && (letter = kInWord[static_cast<unsigned char>(*next)]) != 0; ++next)
        word = with_letter(word, letter);
      if (next < end && static_cast<unsigned char>(*next) >= 0x80) break;
      add_word(word, hash);
      at = next;
    } else if (c == ',' || c == '(' || c == ')' || c == '=' || (c == '.' && !is_digit(at[1]))) {
      add_symbol(*at++, hash);
    } else {
      break;
    }
  }
  sql = {at, end};
}

}  // namespace

std::uint64_t fingerprint(std::string_view sql, Dialect dialect, bool takes_shortcuts) {
  const Syntax& syntax = syntax_of(dialect);
  TokenHash hash;
  while (!sql.empty()) {
    if (takes_shortcuts) take_plain_tokens(sql, hash);
    if (!sql.empty()) take_token(sql, syntax, hash);
  }
  return hash.finish();
}

}  // namespace headroom
