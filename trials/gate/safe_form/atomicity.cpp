#include "trials/gate/safe_form/atomicity.h"

#include <algorithm>

#include "sql/kinds.h"
#include "sql/tokens.h"

namespace headroom::gate {
namespace {

bool touches_rows(Tokens tokens) {
  const bool fills_table = tokens[0].is("create") && has_word(tokens, {"table", "materialized"}) &&
                           find_outermost(tokens, {"as"}) < tokens.size();
  return fills_table || is_query(tokens) || tokens[0].is_any({"copy", "truncate", "refresh", "do"});
}

// Until the statement that follows it, the load could write what the migration never allows.
bool lifts_a_rule(Tokens tokens, const Catalog& catalog) {
  if (tokens[0].is("drop") && token_at(tokens, 1).is("index")) {
    return std::ranges::any_of(catalog.indexes, [&](const Index& index) {
      return index.unique && std::ranges::count(tokens, index.name.name, &Token::value) > 0;
    });
  }
  return tokens[0].is_any({"alter", "drop"}) &&
         has_word(tokens, {"drop", "disable", "detach", "rename"});
}

bool stands_alone(Tokens tokens) {
  if (tokens[0].is("set")) {
    return !token_at(tokens, 1).is_any({"local", "constraints", "transaction"}) ||
           token_at(tokens, 2).is_any({"lock_timeout", "statement_timeout"});
  }
  if (tokens[0].is("create")) {
    return token_at(tokens, 1).is_any({"index", "unique", "table", "type", "sequence", "schema",
                                       "extension", "statistics", "view", "function"});
  }
  if (tokens[0].is("alter")) return !has_word(tokens, {"trigger", "rule", "security", "attach"});
  return tokens[0].is_any({"begin", "start", "commit", "end", "drop", "comment", "analyze",
                           "reindex", "grant", "reset", "show"});
}

}  // namespace

std::string why_atomic(const std::string& sql, const Catalog& catalog) {
  const std::vector<Token> tokens = scan(sql, catalog.dialect);
  if (tokens.empty()) return "";
  if (tokens[0].is("lock")) return "takes a lock on purpose";
  if (tokens[0].is_any({"begin", "start", "set"}) && has_word(tokens, {"isolation", "snapshot"})) {
    return "sets an isolation level";
  }
  if (touches_rows(tokens)) return "reads or writes rows";
  if (lifts_a_rule(tokens, catalog)) return "takes away what the load's writes may rely on";
  return stands_alone(tokens) ? "" : "may depend on the statements around it";
}

}  // namespace headroom::gate
