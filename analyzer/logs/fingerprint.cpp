#include "analyzer/logs/fingerprint.h"

#include <array>

#include "analyzer/logs/scanning.h"

namespace headroom::analyzer::logs {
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
  for (const char letter : text) hash = with_letter(hash, letter);
  return hash;
}

constexpr std::uint64_t kValue = token_of("?");

// By byte: what it adds to a word, or 0 where it ends one.
constexpr auto kInWord = [] {
  std::array<char, 256> letters{};
  for (int byte = 0; byte < 256; ++byte) {
    const auto c = static_cast<char>(byte);
    if (is_alphanumeric(c) || c == '_' || c == '$' || byte >= 0x80) {
      letters[byte] = is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c;
    }
  }
  return letters;
}();

char in_word(char c) { return kInWord[static_cast<unsigned char>(c)]; }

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
    if (depth_ + 1 == levels_.size()) return add(token_of("("));
    const bool is_list = last() == token_of("in") || last() == token_of("array");
    levels_[++depth_] = {.hash = kSeed, .is_list = is_list};
  }

  void close() {
    if (depth_ == 0) return add(token_of(")"));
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

class Scanner {
 public:
  Scanner(std::string_view sql, Dialect dialect)
      : rest_(sql), is_mariadb_(dialect == Dialect::mariadb) {}

  std::uint64_t run() {
    while (!rest_.empty()) {
      const char c = rest_[0];
      if (is_space(c)) {
        rest_.remove_prefix(1);
      } else if (is_digit(c) || (c == '.' && rest_.size() > 1 && is_digit(rest_[1]))) {
        number();
      } else if (c != '$' && in_word(c) != 0) {
        word();
      } else {
        rest_.remove_prefix(1);
        symbol(c);
      }
    }
    return hash_.finish();
  }

 private:
  void number() {
    const auto digits = take_while(rest_, [](char c) { return in_word(c) != 0 || c == '.'; });
    if (in_word(digits.back()) == 'e' && (take(rest_, "-") || take(rest_, "+"))) {
      take_while(rest_, is_digit);
    }
    hash_.add_value();
  }

  void word() {
    std::uint64_t token = kSeed;
    std::size_t size = 0;
    for (; size < rest_.size() && in_word(rest_[size]) != 0; ++size) {
      token = with_letter(token, in_word(rest_[size]));
    }
    rest_.remove_prefix(size);
    if (size == 1 && take(rest_, "'")) return string('\'', is_mariadb_ || token == token_of("e"));
    const bool is_constant =
        token == token_of("null") || token == token_of("true") || token == token_of("false");
    const bool is_test = hash_.last() == token_of("is") || hash_.last() == token_of("not");
    is_constant && !is_test ? hash_.add_value() : hash_.add(token);
  }

  void symbol(char c) {
    switch (c) {
      case '\'':
        return string(c, is_mariadb_);
      case '"':
        return is_mariadb_ ? string(c, true) : hash_.add(token_of(take_until(rest_, "\"")));
      case '`':
        return hash_.add(token_of(take_until(rest_, "`")));
      case '$':
        return after_dollar();
      case '(':
      case '[':
        return hash_.open();
      case ')':
      case ']':
        return hash_.close();
      case ',':
        return hash_.add_comma();
      case ';':
        return hash_.add_semicolon();
      default:
        if (!skip_comment(c)) c == '-' ? hash_.add_minus() : hash_.add(with_letter(kSeed, c));
    }
  }

  bool skip_comment(char c) {
    if ((c == '-' && take(rest_, "-")) || (c == '#' && is_mariadb_)) {
      take_line(rest_);
      return true;
    }
    if (c != '/' || !take(rest_, "*")) return false;
    take_until(rest_, "*/");
    return true;
  }

  void string(char quote, bool has_escapes) {
    std::size_t at = 0;
    for (; at < rest_.size(); ++at) {
      const char c = rest_[at];
      const bool is_doubled = c == quote && at + 1 < rest_.size() && rest_[at + 1] == quote;
      if (is_doubled || (c == '\\' && has_escapes)) {
        ++at;
      } else if (c == quote) {
        break;
      }
    }
    rest_.remove_prefix(std::min(at + 1, rest_.size()));
    hash_.add_value();
  }

  void after_dollar() {
    const char* start = rest_.data() - 1;
    if (take_while(rest_, is_digit).empty()) {
      take_while(rest_, [](char c) { return c != '$' && in_word(c) != 0; });
      if (take(rest_, "$")) take_until(rest_, {start, rest_.data()});
    }
    hash_.add_value();
  }

  std::string_view rest_;
  bool is_mariadb_;
  TokenHash hash_;
};

}  // namespace

std::uint64_t fingerprint(std::string_view sql, Dialect dialect) {
  return Scanner(sql, dialect).run();
}

}  // namespace headroom::analyzer::logs
