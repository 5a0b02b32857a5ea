#include "engines/postgres/conninfo.h"

#include <algorithm>
#include <memory>

#include <libpq-fe.h>

#include "base/error.h"

namespace headroom::postgres {
namespace {

// With a bare @ or / in the password, libpq takes part of it for the host, port or database, and
// would then quote that part in its errors.
bool splits_inside_password(std::string_view url) {
  const auto scheme_end = url.find("://");
  if (scheme_end == std::string_view::npos) return false;
  const std::string_view rest = url.substr(scheme_end + 3);
  const auto at = rest.find('@');
  if (at == std::string_view::npos) return false;
  const bool in_query = rest.find('?') < at && rest.find('=') < at;
  if (in_query) return false;
  const std::string_view after = rest.substr(at + 1);
  return rest.find('/') < at || after.substr(0, after.find('?')).find('@') != std::string::npos;
}

}  // namespace

Conninfo parse_conninfo(const std::string& target, const std::string& what) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(target.c_str(), nullptr), PQconninfoFree);
  Conninfo conninfo;
  for (const PQconninfoOption* option = options.get(); option && option->keyword; ++option) {
    if (option->val) conninfo[option->keyword] = option->val;
  }
  const bool is_url = target.starts_with("postgres");
  if (!options || splits_inside_password(target) || (conninfo.empty() && !is_url)) {
    throw InputError(what +
                     " is not a connection URL such as postgresql://user@host:5432/postgres. In a "
                     "password, write @ as %40, / as %2F and % as %25, or set PGPASSWORD instead.");
  }
  return conninfo;
}

std::string to_string(const Conninfo& conninfo) {
  std::string text;
  for (const auto& [keyword, value] : conninfo) {
    text += keyword + "='";
    for (const char letter : value) {
      if (letter == '\'' || letter == '\\') text += '\\';
      text += letter;
    }
    text += "' ";
  }
  return text;
}

}  // namespace headroom::postgres
