#include "analyzer/logs/formats/continuation.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/scanning.h"
#include "sql/lexer.h"

namespace headroom::analyzer::logs {
namespace {

// How the server starts the second line of its own messages.
constexpr std::array<std::string_view, 4> kSecondLines{
    "Process ", "pages: ", "Query Text: ", "avg read rate: "};

// No statement ends in one of these.
bool needs_more(const Token& word) {
  return word.is_any({"select", "distinct", "insert", "into",  "values", "delete", "from",
                      "where",  "and",      "or",     "not",   "set",    "with",   "as",
                      "join",   "on",       "using",  "by",    "having", "union",  "returning",
                      "case",   "when",     "then",   "else",  "in",     "limit",  "offset",
                      "create", "alter",    "drop",   "table", "exists", "explain"});
}

bool is_unfinished(std::string_view message) {
  int brackets = 0;
  Token last;
  Token before;
  TokenCursor tokens(message, Dialect::postgres);
  for (Token token; (token = tokens.next()).kind != Token::Kind::end;) {
    if (token.is("(")) ++brackets;
    if (token.is(")")) --brackets;
    before = std::exchange(last, token);
  }
  const bool is_operator = last.kind == Token::Kind::symbol && !last.is_any({")", "]", ";", "."});
  return !last.closed || brackets > 0 || is_operator || needs_more(last) ||
         (last.is("update") && before.is(":"));
}

bool starts_clause(std::string_view line) {
  TokenCursor tokens(line, Dialect::postgres);
  const Token first = tokens.next();
  if (first.kind == Token::Kind::end) return true;  // a comment
  // A program starts its line with its name and a colon.
  if (line.substr(first.text.data() - line.data() + first.text.size()).starts_with(": "))
    return false;
  return needs_more(first) ||
         first.is_any({",",      "(",     ")",     ";",       "=",      "+",         "|",
                       "update", "order", "group", "for",     "left",   "right",     "inner",
                       "outer",  "full",  "cross", "natural", "except", "intersect", "window",
                       "fetch",  "end",   "do",    "skip",    "add",    "begin",     "commit"});
}

}  // namespace

bool continues_without_tab(std::string_view message, std::string_view line) {
  take_while(line, is_space);
  const auto starts_line = [&](std::string_view start) { return line.starts_with(start); };
  return std::ranges::any_of(kSecondLines, starts_line) || starts_clause(line) ||
         is_unfinished(message);
}

}  // namespace headroom::analyzer::logs
