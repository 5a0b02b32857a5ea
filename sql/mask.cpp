#include "sql/mask.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/scanning.h"
#include "base/text.h"
#include "sql/tokens.h"

// All of this rests on the scanner alone. libpg_query's normaliser passes on the literals of most
// utility statements, and gives nothing for text that it cannot parse.
namespace headroom {
namespace {

using Kind = Token::Kind;

// Also where it is wrongly quoted, as in the failed statements of a log.
bool is_password(Tokens tokens, std::size_t i) {
  if (!tokens[i].is_name() || tokens[i].is("null")) return false;
  const Token& before = token_at(tokens, i - 1);
  if (before.is("by")) return token_at(tokens, i - 2).is("identified");
  if (!before.is("password")) return false;
  // Its statement may be one of several, but it is never long.
  constexpr std::size_t kFarthest = 40;
  for (std::size_t verb = i - std::min(i, kFarthest); verb < i; ++verb) {
    const bool leads = verb == 0 || tokens[verb - 1].is(";");
    if (leads && tokens[verb].is_any({"create", "alter"}) &&
        tokens[verb + 1].is_any({"role", "user", "group"})) {
      return true;
    }
  }
  return false;
}

// A string that is a password, or has one inside as a connection string or a URL does.
bool holds_password(Tokens tokens, std::size_t i) {
  if (tokens[i].kind != Kind::string) return false;
  const std::string text = lower_case(tokens[i].text);
  return token_at(tokens, i - 1).is("password") ||
         token_at(tokens, i - 2).is_any({"password", "identified"}) ||
         contains(text, "password=") || contains(text, "password '") ||
         contains(after(text, "://"), "@");
}

// SET app.tenant = acme needs no quotes. The server's own settings take keywords, which stay.
bool is_own_setting(Tokens tokens, std::size_t i) {
  if (!tokens[i].is_name() || !token_at(tokens, i - 1).is_any({"=", "to"})) return false;
  const bool is_dotted = token_at(tokens, i - 3).is(".");
  if (!is_dotted && !token_at(tokens, i - 2).is("application_name")) return false;
  std::size_t verb = i - (is_dotted ? 5 : 3);
  if (token_at(tokens, verb).is_any({"local", "session"})) --verb;
  return token_at(tokens, verb).is("set") && !tokens[i].is("default") &&
         (verb == 0 || tokens[verb - 1].is(";") || tokens[0].is("alter"));
}

// Clients name a savepoint after what they are working on, or number it.
bool is_savepoint_name(Tokens tokens, std::size_t i) {
  if (!tokens[i].is_name() || (i + 1 < tokens.size() && !tokens[i + 1].is(";"))) return false;
  std::size_t verb = i - 1;
  if (token_at(tokens, verb).is("savepoint") && verb > 0 && !tokens[verb - 1].is(";")) --verb;
  if (token_at(tokens, verb).is("to")) {
    verb -= token_at(tokens, verb - 1).is_any({"work", "transaction"}) ? 2 : 1;
    return token_at(tokens, verb).is("rollback");
  }
  return token_at(tokens, verb).is_any({"savepoint", "release"}) &&
         (verb == 0 || tokens[verb - 1].is(";"));
}

bool is_value(Tokens tokens, std::size_t i) {
  return tokens[i].is_literal() || is_savepoint_name(tokens, i) || is_password(tokens, i) ||
         is_own_setting(tokens, i);
}

// SQL joins strings that only a line break parts.
bool continues_string(Tokens tokens, std::size_t i) {
  return tokens[i].kind == Kind::string && token_at(tokens, i - 1).kind == Kind::string;
}

bool is_sign(Tokens tokens, std::size_t i) {
  const Token& before = token_at(tokens, i - 1);
  return token_at(tokens, i).is("-") && token_at(tokens, i + 1).kind == Kind::number &&
         (before.kind == Kind::symbol || before.kind == Kind::end) &&
         !before.is_any({")", "]", "?"});
}

// Tells the numbers that are grammar from those that are data. Show it every token, in order.
class GrammarNumbers {
 public:
  bool includes(Tokens tokens, std::size_t i) {
    const Token& token = tokens[i];
    const Token& before = token_at(tokens, i - 1);
    if (token.is_any({"(", "["})) {
      in_list_.push_back(before.is_any({"numeric", "decimal", "varchar", "char", "character",
                                        "varying", "bit", "timestamp", "timestamptz"}));
    } else if (token.is_any({")", "]"})) {
      if (in_list_.size() > 1) in_list_.pop_back();
    } else if (token.is("by")) {
      in_list_.back() = before.is_any({"order", "group"});
    } else if (token.is_any({"limit", "select", "values", "returning", ";"})) {
      in_list_.back() = false;
    }
    if (token.kind != Kind::number || token.text.size() > 3 || !in_list_.back()) return false;
    const Token& after = token_at(tokens, i + 1);
    return before.is_any({"by", ",", "("}) &&
           (after.kind == Kind::word || after.text.empty() || after.is_any({",", ")", ";"}));
  }

 private:
  // For each open bracket: we are among sort keys or a type's modifiers.
  std::vector<bool> in_list_{false};
};

// Our parameters are numbered without a gap, so in T-SQL a $500 beyond their count is money.
void mark_whole_dollars(std::vector<Token>& tokens) {
  const auto is_dollars = [](const Token& token) {
    return token.kind == Kind::parameter && token.text.starts_with('$');
  };
  const auto count = static_cast<std::size_t>(std::ranges::count_if(tokens, is_dollars));
  for (Token& token : tokens) {
    if (is_dollars(token) && (token.position() == 0 || token.position() > count))
      token.kind = Kind::number;
  }
}

std::uint64_t highest_parameter(Tokens tokens) {
  std::size_t highest = 0;
  for (const Token& token : tokens) highest = std::max(highest, token.position());
  return highest;
}

// The tokens on one line, with `placeholder()` for each value.
template <class Placeholder>
std::string masked(Tokens tokens, Placeholder placeholder) {
  std::string text;
  GrammarNumbers grammar;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const Token& before = token_at(tokens, i - 1);
    const bool hidden = !grammar.includes(tokens, i) && is_value(tokens, i);
    if (continues_string(tokens, i)) continue;
    // In date'2020-01-01' the placeholder would become part of the word.
    const bool would_fuse = token.kind != Kind::symbol && before.kind != Kind::symbol;
    if (i > 0 && (token.spaced || would_fuse) && !is_sign(tokens, i - 1)) text += ' ';
    if (hidden) {
      text += placeholder();
    } else if (!is_sign(tokens, i)) {
      text += token.text;
    }
  }
  std::ranges::replace_if(
      text, [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  return text;
}

// Whether pg_stat_statements could show $n in this token's place.
bool may_become_parameter(Tokens tokens, std::size_t i) {
  const Token& token = tokens[i];
  if (token.kind == Kind::parameter || token.is("?") || is_value(tokens, i)) return true;
  const Token& before = token_at(tokens, i - 1);
  const Token& earlier = token_at(tokens, i - 2);
  if (token.is_any({"true", "false", "null"})) {
    return !before.is("is") && !(before.is("not") && earlier.is("is"));
  }
  return (token.is("all") && before.is("limit")) || (before.is("(") && earlier.is("extract"));
}

bool says_nothing(Tokens tokens, std::size_t i) {
  const std::string_view text = tokens[i].text;
  return text == "0" || text == "1" || text == "''" ||
         (token_at(tokens, i - 2)
              .is_any({"lock_timeout", "statement_timeout", "lock_wait_timeout"}) &&
          token_at(tokens, i - 3).is_any({"set", "local", "session"}));
}

// Up to the rows of the first COPY ... FROM stdin. Takes that much off `sql`, and the rows too.
std::string take_masked(std::string_view& sql, Dialect dialect) {
  const std::vector<Token> tokens = scan(sql, dialect);
  std::string text;
  GrammarNumbers grammar;
  bool rows_follow = false;
  const char* from = sql.data();
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const std::string_view gap(from, token.text.data());
    from = token.text.data() + token.text.size();
    text += trimmed(gap).empty() ? gap : i == 0 ? "" : "\n";
    const bool hidden = !grammar.includes(tokens, i) && is_value(tokens, i);
    text += hidden && !says_nothing(tokens, i) ? "?" : token.text;
    rows_follow |= token.is("stdin") && token_at(tokens, i - 1).is("from");
    if (!rows_follow || !token.is(";")) continue;
    constexpr std::string_view kEnd = "\n\\.";
    const std::size_t end = sql.find(kEnd, from - sql.data());
    sql = end == std::string_view::npos ? "" : sql.substr(end + kEnd.size());
    return text + "\n?" + std::string(kEnd);
  }
  const std::string_view rest(from, sql.data() + sql.size());
  sql = {};
  return text.append(rest.find_first_not_of("; \n") == std::string_view::npos ? rest : "");
}

}  // namespace

std::string masked_sql(std::string_view sql, Dialect dialect) {
  std::string text;
  while (!sql.empty()) text += take_masked(sql, dialect);
  return text;
}

// Flattened, so that its many comparisons with fixed words become tests of length.
[[gnu::flatten]] std::string normalize(std::string_view sql, Dialect dialect) {
  std::vector<Token> tokens = scan(sql, dialect);
  if (syntax_of(dialect).batches) mark_whole_dollars(tokens);
  std::uint64_t last = highest_parameter(tokens);
  return masked(tokens, [&] { return "$" + std::to_string(++last); });
}

std::string class_key(std::string_view sql, Dialect dialect) {
  const std::vector<Token> tokens = scan(sql, dialect);
  std::string key;
  key.reserve(sql.size());
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (continues_string(tokens, i)) continue;
    if (!may_become_parameter(tokens, i)) {
      key += ' ';
      key += syntax_of(dialect).names_keep_case ? tokens[i].value() : lower_case(tokens[i].value());
      continue;
    }
    // The server folds a sign into its number, and only a parser can tell a sign from a minus.
    while (key.ends_with(" -")) key.resize(key.size() - 2);
    if (key.ends_with(" in ( ? ,") || key.ends_with(" array [ ? ,")) {
      key.resize(key.size() - 2);
    } else {
      key += " ?";
    }
  }
  return key;
}

std::string without_secrets(std::string_view sql, Dialect dialect) {
  const std::vector<Token> tokens = scan(sql, dialect);
  std::string shown;
  const char* from = sql.data();
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!is_password(tokens, at) && !holds_password(tokens, at)) continue;
    shown.append(from, tokens[at].text.data()).append("'***'");
    from = tokens[at].text.data() + tokens[at].text.size();
  }
  return shown.append(from, sql.data() + sql.size());
}

std::string without_literals(std::string_view expression, Dialect dialect) {
  return masked(scan(expression, dialect), [] { return "?"; });
}

}  // namespace headroom
