#include "model/tsql.h"

#include "model/text.h"

namespace headroom::tsql {
namespace {

std::string enclosed(std::string_view opening, std::string_view text, char closing) {
  std::string sql(opening);
  for (const char letter : text) sql.append(letter == closing ? 2 : 1, letter);
  return sql + closing;
}

bool mentions(std::string_view edition, std::string_view word) {
  return lower_case(edition).find(word) != std::string::npos;
}

}  // namespace

std::string identifier(std::string_view name) { return enclosed("[", name, ']'); }

std::string identifier(const Relation& table) {
  return (table.schema.empty() ? "" : identifier(table.schema) + ".") + identifier(table.name);
}

std::string literal(std::string_view text) { return enclosed("N'", text, '\''); }

bool builds_indexes_online(std::string_view edition) {
  // There is a Standard Developer edition too.
  return !mentions(edition, "standard") &&
         (mentions(edition, "enterprise") || mentions(edition, "developer") ||
          mentions(edition, "azure"));
}

bool is_express(std::string_view edition) { return mentions(edition, "express"); }

}  // namespace headroom::tsql
