#include "engines/odbc/sql_text.h"

#include <algorithm>

#include "base/text.h"
#include "sql/lexer.h"

namespace headroom::odbc {
namespace {

// Follows the words of SQL, and notes those that begin or end a transaction.
class TransactionWatch {
 public:
  explicit TransactionWatch(const Syntax& syntax) : syntax_(syntax) {}

  void add_word(std::string_view word) {
    constexpr std::size_t kEnough = 4;  // ROLLBACK WORK AND CHAIN
    if (!syntax_.batches) {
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
    in_body_ |= syntax_.routine_bodies && statements_ == 0 &&
                (words_[0] == "create" || words_[0] == "alter");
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
    if (syntax_.batches)
      return words_[0] == "begin" && words_.size() > 1 && words_[1].starts_with("tran");
    if (words_[0] == "start") return has("transaction");
    return words_[0] == "begin" ? !has("atomic") : closes() && has("chain") && !has("no");
  }

  bool closes() const {
    if (words_[0] == "rollback") return !has("to");
    return words_[0] == "commit" ||
           (syntax_.end_commits && (words_[0] == "end" || words_[0] == "abort"));
  }

  Syntax syntax_;
  std::vector<std::string> words_;  // the first of this statement
  int statements_ = 0;
  bool in_body_ = false;
  TransactionEffect effect_;
};

}  // namespace

SqlText translate(std::string_view sql, Dialect dialect, bool has_parameters) {
  SqlText text;
  text.sql.reserve(sql.size());
  const Syntax syntax = syntax_of(dialect);
  // SQLite's driver takes a quote or a ? in a comment for SQL.
  const bool drops_comments = holds_in(dialect, false, false, false, true, false);
  TransactionWatch watch(syntax);
  while (!sql.empty()) {
    const Token token = first_token(sql, syntax);
    std::string_view spelling = token.text;
    sql.remove_prefix(spelling.size());
    if (token.kind == Token::Kind::word) watch.add_word(spelling);
    if (spelling == ";") watch.end_statement();
    if (token.kind == Token::Kind::comment && drops_comments) spelling = " ";
    if (token.kind == Token::Kind::parameter && spelling[0] == '$' && has_parameters) {
      text.markers.push_back(token.position() - 1);  // $0 wraps round, to one that is never there
      spelling = "?";
    }
    text.sql += spelling;
  }
  watch.end_statement();
  text.transaction = watch.effect();
  return text;
}

}  // namespace headroom::odbc
