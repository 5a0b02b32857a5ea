#include "engines/postgres/quoting.h"

#include <fmt/core.h>
#include <pg_query.h>

#include "model/utf8.h"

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

// Of a name or a string in its quotes.
std::string with_unicode_escapes(std::string_view quoted) {
  std::string text = "U&";
  bool needs_them = false;
  for (std::string_view rest = quoted; !rest.empty();) {
    const char32_t character = take_character(rest);
    if (character < ' ' || (character >= 0x7F && character <= 0x9F)) {
      text += fmt::format("\\{:04X}", static_cast<unsigned>(character));
      needs_them = true;
      continue;
    }
    if (character == '\\') text += '\\';
    append_character(text, character);
  }
  return needs_them ? text : std::string(quoted);
}

}  // namespace

std::string identifier(const std::string& name) {
  if (!needs_quotes(name)) return name;
  std::string text = "\"";
  for (const char letter : name) text.append(letter == '"' ? 2 : 1, letter);
  return text + '"';
}

std::string identifier(const Relation& relation) {
  const std::string name = identifier(relation.name);
  return relation.schema.empty() ? name : identifier(relation.schema) + "." + name;
}

// Neither we nor the server's own definitions use dollar quotes, E'' strings or comments.
std::string without_controls(const std::string& sql) {
  std::string text;
  std::size_t from = 0;
  for (std::size_t start = 0; (start = sql.find_first_of("'\"", from)) != std::string::npos;) {
    std::size_t end = sql.find(sql[start], start + 1);
    while (end != std::string::npos && sql[end + 1] == sql[start])
      end = sql.find(sql[start], end + 2);
    if (end == std::string::npos) break;
    text += sql.substr(from, start - from);
    text += with_unicode_escapes(std::string_view(sql).substr(start, end + 1 - start));
    from = end + 1;
  }
  return text + sql.substr(from);
}

}  // namespace headroom::postgres
