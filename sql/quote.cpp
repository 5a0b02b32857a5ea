#include "sql/quote.h"

#include <cctype>

#include <fmt/core.h>

#include "base/text.h"
#include "base/utf8.h"
#include "sql/tokens.h"

namespace headroom {
namespace {

// Of a name or a string in its quotes.
std::string with_unicode_escapes(std::string_view quoted, bool needs_them = false) {
  std::string text = "U&";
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

std::string in_quotes(std::string_view text, char quote) {
  const char closing = quote == '[' ? ']' : quote;
  std::string sql(1, quote);
  for (const char letter : text) sql.append(letter == closing ? 2 : 1, letter);
  return sql + closing;
}

std::string sql_string(std::string_view text, Dialect dialect) {
  const Syntax syntax = syntax_of(dialect);
  const std::string_view prefix = by_dialect<std::string_view>(
      dialect, text.find('\\') == std::string_view::npos ? "" : "E", "", "", "", "N");
  std::string escaped;
  for (const char letter : text) {
    const bool escapes = letter == '\\' && (syntax.backslash_escapes || syntax.prefixed_strings);
    escaped.append(escapes ? 2 : 1, letter);
  }
  return std::string(prefix) + in_quotes(escaped, '\'');
}

std::string sql_name(std::string_view name, Dialect dialect) {
  std::string quoted = in_quotes(name, by_dialect<char>(dialect, '"', '`', '`', '"', '['));
  if (!syntax_of(dialect).prefixed_strings) return quoted;
  return with_unicode_escapes(quoted, name.find('\\') != std::string_view::npos);
}

std::string sql_name(const Relation& relation, Dialect dialect) {
  const std::string name = sql_name(relation.name, dialect);
  return relation.schema.empty() ? name : sql_name(relation.schema, dialect) + "." + name;
}

std::string sql_names(const std::vector<std::string>& names, Dialect dialect) {
  std::vector<std::string> quoted;
  quoted.reserve(names.size());
  for (const std::string& name : names) quoted.push_back(sql_name(name, dialect));
  return joined(quoted);
}

std::string without_controls(std::string_view sql, Dialect dialect) {
  if (!syntax_of(dialect).prefixed_strings) return std::string(sql);
  std::string text;
  std::size_t copied = 0;
  for (const Token& token : scan(sql, dialect)) {
    const auto start = static_cast<std::size_t>(token.text.data() - sql.data());
    const bool is_quoted = token.text.starts_with('"') || token.text.starts_with('\'');
    const std::string_view before = sql.substr(copied, start - copied);
    if (!is_quoted || before.ends_with("U&") || before.ends_with("u&")) continue;
    const std::string escaped = with_unicode_escapes(token.text);
    text += before;
    // The prefix must not join the word before it.
    if (escaped != token.text && !before.empty() &&
        std::isalnum(static_cast<unsigned char>(before.back())) != 0) {
      text += ' ';
    }
    text += escaped;
    copied = start + token.text.size();
  }
  return text.append(sql.substr(copied));
}

}  // namespace headroom
