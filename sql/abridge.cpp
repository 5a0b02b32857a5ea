#include "sql/abridge.h"

#include <algorithm>
#include <set>
#include <vector>

#include "base/text.h"
#include "sql/kinds.h"

namespace headroom {
namespace {

constexpr std::size_t kShortStatement = 64;
constexpr std::size_t kLongestAbridged = 160;

enum class Clause { other, tables, filter, order };

bool is_grammar(const Token& token) {
  return token.is_any({"all",
                       "and",
                       "any",
                       "array",
                       "as",
                       "asc",
                       "at",
                       "between",
                       "by",
                       "case",
                       "collate",
                       "current_date",
                       "desc",
                       "distinct",
                       "else",
                       "end",
                       "escape",
                       "exists",
                       "false",
                       "first",
                       "from",
                       "ilike",
                       "in",
                       "interval",
                       "is",
                       "last",
                       "lateral",
                       "like",
                       "localtimestamp",
                       "not",
                       "null",
                       "nulls",
                       "only",
                       "or",
                       "some",
                       "then",
                       "time",
                       "timestamp",
                       "timestamptz",
                       "true",
                       "when",
                       "with",
                       "without",
                       "zone",
                       "current_timestamp"});
}

std::string spelling(const Token& name) {
  return name.kind == Token::Kind::word ? std::string(name.text) : name.value();
}

void note(std::vector<std::string>& names, std::string name) {
  constexpr std::size_t kMostKept = 8;
  if (names.size() < kMostKept && std::ranges::count(names, name) == 0)
    names.push_back(std::move(name));
}

std::string first_few(std::vector<std::string> names, std::size_t most) {
  if (names.size() > most) {
    names.resize(most);
    names.emplace_back("…");
  }
  return joined(names);
}

// One pass over the tokens, with the clause that each open bracket is in.
class Outline {
 public:
  explicit Outline(Tokens tokens) : tokens_(tokens) {
    for (std::size_t at = 0; at < tokens.size(); ++at) read(at);
  }

  // Empty where the statement names neither a table nor a function.
  std::string text() const {
    if (tables_.empty()) {
      if (!is_query_ || functions_.empty()) return "";
      return "SELECT " + first_few(functions_, 2) + "(…)";
    }
    std::string words = "SELECT … FROM " + first_few(tables_, 3);
    if (!verb_.empty()) {
      words = verb_ + " " + tables_.front() + " …";
      if (tables_.size() > 1)
        words += " FROM " + first_few({tables_.begin() + 1, tables_.end()}, 2);
    }
    if (!filter_.empty()) words += " WHERE " + first_few(filter_, 4);
    if (!order_.empty()) words += " ORDER BY " + first_few(order_, 2);
    return words;
  }

 private:
  struct Level {
    Clause clause = Clause::other;
    bool has_query = false;  // so that its FROM is not that of extract() or substring()
  };

  const Token& token(std::size_t at) const { return token_at(tokens_, at); }

  void read(std::size_t at) {
    const Token& it = tokens_[at];
    if (it.is("(")) {
      levels_.push_back({levels_.back().clause});
    } else if (it.is(")")) {
      if (levels_.size() > 1) levels_.pop_back();
    } else if (it.is(",")) {
      expects_table_ = levels_.back().clause == Clause::tables && levels_.back().has_query;
    } else if (it.is_name() && !starts_clause(at) && !is_grammar(it)) {
      read_name(at);
    }
  }

  void enter(Clause clause) {
    levels_.back().clause = clause;
    expects_table_ = clause == Clause::tables;
  }

  bool starts_write(std::size_t at) {
    const Token& it = tokens_[at];
    const Token& before = token(at - 1);
    if (!it.is_any({"insert", "update", "delete", "merge"}) ||
        before.is_any({"for", "do", "key", "then"})) {
      return false;
    }
    levels_.back().has_query = true;
    enter(it.is("update") ? Clause::tables : Clause::other);
    if (!verb_.empty()) return true;
    verb_ = it.is("update")   ? "UPDATE"
            : it.is("delete") ? "DELETE FROM"
            : it.is("insert") ? "INSERT INTO"
                              : "MERGE INTO";
    is_target_ = true;
    return true;
  }

  bool starts_clause(std::size_t at) {
    const Token& it = tokens_[at];
    if (it.kind != Token::Kind::word || token(at - 1).is(".")) return false;
    if (starts_write(at)) return true;
    if (it.is("select")) {
      levels_.back().has_query = is_query_ = true;
      enter(Clause::other);
    } else if (it.is("join") || (it.is("into") && is_target_) ||
               (it.is("using") && !token(at + 1).is("(")) ||
               (it.is("from") && levels_.back().has_query && !token(at - 1).is("distinct"))) {
      enter(Clause::tables);
    } else if (it.is("where")) {
      enter(levels_.back().has_query ? Clause::filter : Clause::other);
    } else if (it.is("order") && token(at + 1).is("by")) {
      enter(levels_.back().has_query ? Clause::order : Clause::other);
      if (levels_.size() == 1) order_.clear();
    } else if (it.is_any({"on", "set", "group", "having", "limit", "offset", "fetch", "for",
                          "union", "except", "intersect", "returning", "values", "window",
                          "option"})) {
      enter(Clause::other);
    } else {
      return false;
    }
    return true;
  }

  void read_name(std::size_t at) {
    const Token& next = token(at + 1);
    if (next.is(".") || token(at - 1).is(":")) return;
    // T-SQL's @variable and TOP (n).
    if ((token(at - 1).is("@") && !tokens_[at].spaced) || (tokens_[at].is("top") && next.is("(")))
      return;
    std::string name = spelling(tokens_[at]);
    if (next.is("as") && token(at + 2).is_any({"(", "materialized", "not"})) {
      ctes_.insert(lower_case(name));
    } else if (next.is("(") && !(is_target_ && expects_table_)) {
      expects_table_ = false;
      note(functions_, std::move(name));
    } else if (std::exchange(expects_table_, false)) {
      add_table(std::move(name));
    } else if (levels_.back().clause == Clause::filter) {
      note(filter_, std::move(name));
    } else if (levels_.back().clause == Clause::order) {
      note(order_, name + (next.is("desc") ? " DESC" : ""));
    }
  }

  void add_table(std::string name) {
    if (std::exchange(is_target_, false)) {
      std::erase(tables_, name);
      tables_.insert(tables_.begin(), std::move(name));
    } else if (!ctes_.contains(lower_case(name))) {
      note(tables_, std::move(name));
    }
  }

  Tokens tokens_;
  std::vector<Level> levels_{1};
  bool expects_table_ = false;
  bool is_target_ = false;  // the next table is the one that is written
  bool is_query_ = false;
  std::string verb_;  // of the first write
  std::set<std::string> ctes_;
  std::vector<std::string> tables_;
  std::vector<std::string> functions_;
  std::vector<std::string> filter_;
  std::vector<std::string> order_;
};

}  // namespace

std::string abridged(std::string_view sql) {
  std::string line = on_one_line(sql);
  if (line.size() <= kShortStatement) return line;
  std::vector<Token> tokens = scan(sql, Dialect::postgres);
  // Other dialects' quotes, and the mark of a list that was cut short.
  std::erase_if(tokens, [](const Token& token) { return token.is_any({"`", "[", "]", "…"}); });
  const std::string outline = is_query(tokens) ? Outline(tokens).text() : "";
  return outline.empty() ? shortened(line, kShortStatement) : shortened(outline, kLongestAbridged);
}

std::string label_of(const Statement& statement) {
  const std::string words = abridged(statement.sql);
  if (statement.nested) return words + " (nested)";
  return statement.name.empty() || statement.logged ? words : words + " (" + statement.name + ")";
}

}  // namespace headroom
