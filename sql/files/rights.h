#pragma once

#include <string_view>

#include "model/dialect.h"

namespace headroom {

// What a statement has to do with roles, which belong to the server and not to a database.
enum class Rights {
  none,
  creates_role,
  names_roles,  // such as a policy; always sent
  grants,       // also a revoke or a change of owner; sent where the server's roles are ours
  elsewhere     // on a database or a session by name; never sent
};

// A DO block that has `word`, given in lower case, anywhere in its text.
bool is_block_with(std::string_view sql, Dialect dialect, std::string_view word);

Rights rights_in(std::string_view sql, Dialect dialect);

// A revoke or a change of a role, after which some role may be able to do less.
bool may_take_rights(std::string_view sql, Dialect dialect);

}  // namespace headroom
