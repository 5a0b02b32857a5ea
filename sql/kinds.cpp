#include "sql/kinds.h"

#include <algorithm>

#include "base/text.h"

namespace headroom {
namespace {

bool has_query_inside(Tokens tokens) {
  return std::ranges::any_of(tokens.subspan(1), [](const Token& one) { return one.is("select"); });
}

}  // namespace

bool is_query(Tokens tokens) {
  return token_at(tokens, 0).is_any({"select", "with", "insert", "replace", "update", "delete",
                                     "merge", "call", "exec", "execute", "values", "table", "("});
}

bool is_control(Tokens tokens) {
  return find_outermost(tokens, {";"}) == tokens.size() &&
         token_at(tokens, 0).is_any({"begin", "start", "commit", "end", "rollback", "abort",
                                     "savepoint", "release", "set", "reset", "show", "discard",
                                     "deallocate", "listen", "unlisten", "close", "use"}) &&
         !is_write(tokens) && !has_query_inside(tokens);
}

bool is_sleep(Tokens tokens) {
  return token_at(tokens, 0).is_any({"select", "do"}) &&
         token_at(tokens, 1).is_any({"pg_sleep", "pg_sleep_for", "sleep"}) &&
         find_outermost(tokens, {"from", ",", ";"}) == tokens.size() && !has_query_inside(tokens);
}

bool is_write(Tokens tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const bool is_verb = tokens[at].is_any({"insert", "update", "delete", "merge", "replace"});
    if (is_verb && !token_at(tokens, at - 1).is_any({"for", "key", "."}) &&
        !token_at(tokens, at + 1).is("(")) {
      return true;
    }
  }
  return false;
}

bool reads_server_state(Tokens tokens) {
  return std::ranges::any_of(tokens, [](const Token& token) {
    const std::string name = token.is_name() ? token.value() : "";
    return name.starts_with("pg_stat_") || name == "pg_locks" || name == "pg_lock_status" ||
           name == "pg_blocking_pids" || name == "processlist" || name == "performance_schema" ||
           name == "innodb_trx";
  });
}

bool adds_up(Tokens tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].kind != Token::Kind::word || !token_at(tokens, at + 1).is("(")) continue;
    const std::string name = lower_case(tokens[at].text);
    if (tokens[at].is_any({"count", "count_big", "sum", "total", "avg", "mode", "corr", "bool_and",
                           "bool_or", "every", "group_concat", "variance"}) ||
        name.ends_with("agg") || name.starts_with("percentile_") || name.starts_with("stddev") ||
        name.starts_with("var_") || name.starts_with("regr_")) {
      return true;
    }
  }
  return false;
}

}  // namespace headroom
