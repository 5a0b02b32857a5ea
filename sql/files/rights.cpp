#include "sql/files/rights.h"

#include <algorithm>

#include "base/text.h"
#include "sql/files/clients.h"
#include "sql/lexer.h"

namespace headroom {
namespace {

bool opens_with(const TokenCursor& tokens, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return TokenCursor(tokens).skip(phrase); });
}

// ALTER ... OWNER TO, with no other action and not the renaming of a column called "owner".
bool only_changes_owner(TokenCursor tokens) {
  if (!tokens.skip("alter")) return false;
  TokenCursor others = tokens;
  if (others.skip_to({",", "rename"})) return false;
  while (tokens.skip_to({"owner"})) {
    if (tokens.skip("to")) return true;
  }
  return false;
}

}  // namespace

bool is_block_with(std::string_view sql, Dialect dialect, std::string_view word) {
  return TokenCursor(sql, dialect).skip("do") && lower_case(sql).find(word) != std::string::npos;
}

Rights rights_in(std::string_view sql, Dialect dialect) {
  if (!client_of(dialect).dumps_accounts) return Rights::none;
  TokenCursor tokens(sql, dialect);
  if (opens_with(tokens, {"set session authorization", "reset session authorization"}))
    return Rights::elsewhere;
  if (opens_with(tokens, {"grant", "revoke", "alter default privileges"}) ||
      only_changes_owner(tokens)) {
    if (!tokens.skip("alter")) tokens.skip_to({"on"});
    return tokens.peek().is_any({"database", "tablespace"}) ? Rights::elsewhere : Rights::grants;
  }
  if (opens_with(tokens, {"create role", "create user"}) &&
      !opens_with(tokens, {"create user mapping"}))
    return Rights::creates_role;
  return opens_with(tokens, {"create policy", "alter policy", "alter role", "alter user"}) ||
                 is_block_with(sql, dialect, "grant ") || is_block_with(sql, dialect, "revoke ")
             ? Rights::names_roles
             : Rights::none;
}

bool may_take_rights(std::string_view sql, Dialect dialect) {
  TokenCursor tokens(sql, dialect);
  return opens_with(tokens, {"revoke", "deny", "alter role", "alter user", "drop owned",
                             "reassign owned"}) ||
         is_block_with(sql, dialect, "revoke ") ||
         (tokens.skip("alter default privileges") && tokens.skip_to({"revoke"}));
}

}  // namespace headroom
