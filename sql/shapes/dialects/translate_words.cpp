#include <algorithm>
#include <array>

#include "base/text.h"
#include "sql/quote.h"
#include "sql/shapes/dialects/translate.h"

namespace headroom::shapes {
namespace {

using Kind = Token::Kind;

struct Wording {
  std::string_view theirs;  // tokens between single spaces
  std::string_view ours;
};

// A longer phrase precedes its own start.
constexpr auto kWordings = std::to_array<Wording>({
    {"< = >", "="},
    {"= =", "="},
    {"& &", "and"},
    {": =", "="},
    {". . .", "$1, $1"},
    {"div", "/"},
    {"xor", "or"},
    {"not regexp", "!~"},
    {"not glob", "!~"},
    {"regexp", "~"},
    {"rlike", "~"},
    {"glob", "~"},
    {"lock in share mode", "for share"},
    {"on duplicate key update", "on conflict on constraint c do update set"},
    {"select straight_join", "select"},
    {"straight_join", "join"},
    {"cross apply", "cross join lateral"},
    {"outer apply", "cross join lateral"},
    {"separator", "||"},
    {"not indexed", ""},
    {"with rollup", ""},
    {"with ties", ""},
    {"by target", ""},
    {"low_priority", ""},
    {"high_priority", ""},
    {"delayed", ""},
    {"sql_no_cache", ""},
    {"sql_cache", ""},
    {"sql_calc_found_rows", ""},
    {"sql_buffer_result", ""},
    {"sql_small_result", ""},
    {"sql_big_result", ""},
});

// These are grammar even where a column has the same name, which must then be quoted.
bool is_grammar(const Token& token) {
  return token.is_any({"select", "from",   "where",  "and",     "or",      "not",   "null",
                       "in",     "is",     "as",     "on",      "by",      "order", "group",
                       "limit",  "desc",   "asc",    "case",    "when",    "then",  "else",
                       "end",    "set",    "values", "update",  "delete",  "into",  "join",
                       "left",   "right",  "like",   "for",     "default", "all",   "top",
                       "with",   "insert", "using",  "between", "true",    "false"});
}

bool is_time_unit(const Token& token) {
  return token.is_any({"microsecond", "second", "minute", "hour", "day", "week", "month", "quarter",
                       "year", "hour_second", "hour_minute", "day_hour", "day_second"});
}

class Respeller {
 public:
  Respeller(Tokens tokens, Dialect dialect, const KnownNames& names)
      : tokens_(tokens), dialect_(dialect), names_(names) {}

  std::string all() && {
    while (at_ < tokens_.size()) {
      if (!skip_option() && !skip_hint() && !reword() && !skip_interval()) copy();
    }
    return std::move(text_);
  }

 private:
  const Token& ahead(std::size_t count = 0) const { return token_at(tokens_, at_ + count); }
  const Token& before() const { return token_at(tokens_, at_ - 1); }
  Tokens from(std::size_t count) const {
    return tokens_.subspan(std::min(at_ + count, tokens_.size()));
  }

  bool replace(std::size_t count, std::string_view with = "") {
    text_.append(" ").append(with).append(" ");
    at_ += count;
    return true;
  }

  // The number of tokens up to and with the parenthesis that closes the one `count` ahead.
  std::size_t through_group(std::size_t count) const {
    return count + 2 + find_outermost(from(count + 1), {")"});
  }

  bool reword() {
    for (const Wording& wording : kWordings) {
      std::size_t count = 0;
      std::string_view rest = wording.theirs;
      for (; !rest.empty() && ahead(count).is(rest.substr(0, rest.find(' '))); ++count) {
        rest.remove_prefix(std::min(rest.find(' '), rest.size() - 1) + 1);
      }
      if (rest.empty()) return replace(count, wording.ours);
    }
    if (ahead().is("limit") && ahead(2).is(",")) return replace(3, "limit");
    if (ahead().is("values") && ahead(1).is("(") && before().kind == Kind::symbol &&
        !before().is(")") && at_ > 0) {
      return replace(1, "coalesce");  // in SET a = VALUES(a)
    }
    return false;
  }

  bool skip_option() {
    const Token& token = ahead();
    if (before().is_any({"insert", "update", "delete"})) {
      if (token.is_any({"ignore", "quick"})) return replace(1);
      if (token.is("or")) return replace(2);  // OR REPLACE
    }
    if (token.is("wait") && ahead(1).kind == Kind::number) return replace(2);
    if (token.is("percent") && before().is(")")) return replace(1);
    if (token.is("json_table") && ahead(1).is("("))
      return replace(through_group(1), "json_table()");
    if (token.is("output") && syntax_of(dialect_).batches &&
        ahead(1).is_any({"inserted", "deleted"})) {
      return replace(
          find_outermost(from(0), {"from", "where", "values", "select", "default", "option", ")"}));
    }
    return false;
  }

  bool skip_hint() {
    const Token& token = ahead();
    if (token.is("indexed") && ahead(1).is("by")) return replace(3);
    if (token.is_any({"use", "force", "ignore"}) && ahead(1).is_any({"index", "key"})) {
      return replace(through_group(find_outermost(from(0), {"("})));
    }
    const bool has_table_hints = holds_in(dialect_, false, false, false, false, true);
    if (!has_table_hints) return false;
    if (token.is("(") && ahead(1).is("nolock")) return replace(through_group(0));
    if (!token.is_any({"with", "option"}) || !ahead(1).is("(")) return false;
    const Tokens hints = from(0).first(std::min(through_group(1), from(0).size()));
    const bool locks = std::ranges::any_of(hints, [](const Token& hint) {
      return hint.is_any({"updlock", "xlock", "holdlock"});
    });
    return replace(hints.size(), locks ? kLockMark : "");
  }

  // INTERVAL 5 DAY becomes 5.
  bool skip_interval() {
    const bool has_intervals = holds_in(dialect_, false, true, true, false, false);
    if (!has_intervals) return false;
    if (ahead().is("interval") && !is_known(ahead())) {
      ++open_intervals_;
      return replace(1);
    }
    if (open_intervals_ == 0 || !is_time_unit(ahead())) return false;
    --open_intervals_;
    return replace(1);
  }

  bool is_known(const Token& token) const {
    const std::string name = lower_case(token.value());
    return names_.tables.contains(name) || names_.columns.contains(name);
  }

  void copy() {
    const Token& token = ahead();
    const bool is_schema = token.is_name() && ahead(1).is(".") && ahead(2).is_name() &&
                           names_.tables.contains(lower_case(ahead(2).value()));
    const bool is_value = token.kind == Kind::parameter || token.is("?") ||
                          (token.kind == Kind::number && token.text.starts_with("0x"));
    if (is_schema) {
      replace(2);
    } else if (is_value) {
      replace(token.is("?") && ahead(1).kind == Kind::number && !ahead(1).spaced ? 2 : 1, "$1");
    } else if (token.kind == Kind::string) {
      replace(1, in_quotes(token.value(), '\''));
    } else if (token.text.starts_with('_') && ahead(1).kind == Kind::string) {
      replace(1);  // _utf8mb4'text'
    } else if (token.is_name()) {
      const bool needs_quotes = token.kind == Kind::quoted_name || token.text[0] == '#' ||
                                before().is(".") || (is_known(token) && !is_grammar(token));
      const std::string name = lower_case(token.value());
      replace(1, needs_quotes ? in_quotes(name, '"') : name);
    } else {
      // Symbols that touch are one operator.
      text_.append(token.spaced ? " " : "").append(token.text);
      ++at_;
    }
  }

  Tokens tokens_;
  Dialect dialect_;
  const KnownNames& names_;
  std::size_t at_ = 0;
  int open_intervals_ = 0;
  std::string text_;
};

}  // namespace

std::string respelled(Tokens tokens, Dialect dialect, const KnownNames& names) {
  return Respeller(tokens, dialect, names).all();
}

}  // namespace headroom::shapes
