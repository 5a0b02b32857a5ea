#include "sql/shapes/identifier.h"

#include <fmt/core.h>
#include <pg_query.h>

#include "sql/quote.h"

namespace headroom::postgres {
namespace {

bool needs_quotes(const std::string& name) {
  if (name.empty() ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") != std::string::npos) {
    return true;
  }
  if (name == "system_user") return true;  // reserved from version 16, which the parser predates
  const PgQueryParseResult parsed =
      pg_query_parse(fmt::format("CREATE INDEX {0} ON {0} ({0})", name).c_str());
  const bool is_reserved = parsed.error != nullptr;
  pg_query_free_parse_result(parsed);
  return is_reserved || (name[0] >= '0' && name[0] <= '9');
}

}  // namespace

std::string identifier(const std::string& name) {
  return needs_quotes(name) ? in_quotes(name, '"') : name;
}

std::string identifier(const Relation& relation) {
  const std::string name = identifier(relation.name);
  return relation.schema.empty() ? name : identifier(relation.schema) + "." + name;
}

}  // namespace headroom::postgres
