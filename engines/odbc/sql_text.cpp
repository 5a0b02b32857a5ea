#include "engines/odbc/sql_text.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "model/text.h"

namespace headroom::odbc {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

enum class Kind { word, marker, comment, quoted, other };

struct Piece {
  Kind kind;
  std::size_t length;  // may reach past the end of text that is cut short
};

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

bool is_in_word(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || byte >= 0x80 || letter == '_' || letter == '$' || letter == '@';
}

template <class Test>
std::size_t run_of(std::string_view text, std::size_t from, const Test& test) {
  return std::find_if_not(text.begin() + from, text.end(), test) - text.begin();
}

std::size_t quoted_length(std::string_view text, char close, bool has_escapes) {
  for (std::size_t at = 1; at < text.size(); ++at) {
    const bool is_doubled = text[at] == close && at + 1 < text.size() && text[at + 1] == close;
    if (is_doubled || (has_escapes && text[at] == '\\')) {
      ++at;
    } else if (text[at] == close) {
      return at + 1;
    }
  }
  return text.size();
}

std::size_t block_comment_length(std::string_view text, bool nests) {
  int depth = 1;
  std::size_t at = 2;
  while (at < text.size() && depth > 0) {
    const std::string_view pair = text.substr(at, 2);
    const int step = pair == "*/" ? -1 : static_cast<int>(nests && pair == "/*");
    depth += step;
    at += step == 0 ? 1 : 2;
  }
  return at;
}

Piece dollar_piece(std::string_view text, Dialect dialect) {
  if (const std::size_t end = run_of(text, 1, is_digit); end > 1) return {Kind::marker, end};
  const std::size_t tag_end =
      run_of(text, 1, [](char letter) { return letter != '$' && is_in_word(letter); });
  if (dialect != Dialect::postgres || !text.substr(tag_end).starts_with('$'))
    return {Kind::other, 1};
  const std::string_view tag = text.substr(0, tag_end + 1);
  const std::size_t close = text.find(tag, tag.size());
  return {Kind::quoted, close == kNowhere ? text.size() : close + tag.size()};
}

bool starts_line_comment(std::string_view text, Dialect dialect) {
  if (dialect != Dialect::mariadb) return text.starts_with("--");
  return text.starts_with('#') || (text.starts_with("--") && trimmed(text.substr(2, 1)).empty());
}

Piece first_piece(std::string_view text, Dialect dialect) {
  const bool is_postgres = dialect == Dialect::postgres;
  const bool is_mariadb = dialect == Dialect::mariadb;
  const char first = text.front();
  if (starts_line_comment(text, dialect)) return {Kind::comment, text.find('\n')};
  if (text.starts_with("/*")) {
    return {Kind::comment,
            block_comment_length(text, is_postgres || dialect == Dialect::sqlserver)};
  }
  if (first == '\'' || first == '"') return {Kind::quoted, quoted_length(text, first, is_mariadb)};
  if (first == '`' && !is_postgres) return {Kind::quoted, quoted_length(text, '`', false)};
  if (first == '[' && !is_postgres) return {Kind::quoted, quoted_length(text, ']', false)};
  if (is_postgres && (text.starts_with("E'") || text.starts_with("e'")))
    return {Kind::quoted, 1 + quoted_length(text.substr(1), '\'', true)};
  if (first == '$') return dollar_piece(text, dialect);
  if (is_in_word(first)) return {Kind::word, run_of(text, 0, is_in_word)};
  return {Kind::other, 1};
}

// Follows the words of SQL, and notes those that begin or end a transaction.
class TransactionWatch {
 public:
  explicit TransactionWatch(Dialect dialect) : dialect_(dialect) {}

  void add_word(std::string_view word) {
    constexpr std::size_t kEnough = 4;  // ROLLBACK WORK AND CHAIN
    if (dialect_ != Dialect::sqlserver) {
      if (words_.size() < kEnough) words_.push_back(lower_case(word));
      return;
    }
    // T-SQL needs no semicolon between statements.
    std::string lower = lower_case(word);
    if (lower == "begin" || lower == "commit" || lower == "rollback") end_statement();
    if (words_.size() < kEnough) words_.push_back(std::move(lower));
  }

  void end_statement() {
    if (words_.empty()) return;
    // What follows the head of a routine or a trigger is its body, and does not run now.
    const bool has_bodies = dialect_ != Dialect::postgres;
    in_body_ |= has_bodies && statements_ == 0 && (words_[0] == "create" || words_[0] == "alter");
    if (!in_body_ && (opens() || closes())) {
      effect_.opens |= opens();
      effect_.ends_closed = !opens();
    }
    effect_.only_closes = ++statements_ == 1 && effect_.ends_closed;
    words_.clear();
  }

  const TransactionEffect& effect() const { return effect_; }

 private:
  bool has(std::string_view word) const { return std::ranges::count(words_, word) > 0; }

  bool opens() const {
    if (dialect_ == Dialect::sqlserver)
      return words_[0] == "begin" && words_.size() > 1 && words_[1].starts_with("tran");
    if (words_[0] == "start") return has("transaction");
    return words_[0] == "begin" ? !has("atomic") : closes() && has("chain") && !has("no");
  }

  bool closes() const {
    if (words_[0] == "rollback") return !has("to");
    const bool end_commits = dialect_ == Dialect::postgres || dialect_ == Dialect::sqlite;
    return words_[0] == "commit" || (end_commits && (words_[0] == "end" || words_[0] == "abort"));
  }

  Dialect dialect_;
  std::vector<std::string> words_;  // the first of this statement
  int statements_ = 0;
  bool in_body_ = false;
  TransactionEffect effect_;
};

}  // namespace

SqlText translate(std::string_view sql, Dialect dialect, bool has_parameters) {
  SqlText text;
  text.sql.reserve(sql.size());
  TransactionWatch watch(dialect);
  while (!sql.empty()) {
    const Piece piece = first_piece(sql, dialect);
    std::string_view spelling = sql.substr(0, piece.length);
    sql.remove_prefix(spelling.size());
    if (piece.kind == Kind::word) watch.add_word(spelling);
    if (spelling == ";") watch.end_statement();
    // SQLite's driver takes a quote or a ? in a comment for SQL.
    if (piece.kind == Kind::comment && dialect == Dialect::sqlite) spelling = " ";
    if (piece.kind == Kind::marker && has_parameters) {
      std::size_t number = 0;
      std::from_chars(spelling.data() + 1, spelling.data() + spelling.size(), number);
      text.markers.push_back(number - 1);  // $0 wraps round, to a parameter that is never there
      spelling = "?";
    }
    text.sql += spelling;
  }
  watch.end_statement();
  text.transaction = watch.effect();
  return text;
}

}  // namespace headroom::odbc
