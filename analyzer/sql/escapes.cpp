#include "analyzer/sql/escapes.h"

#include <cctype>

#include <fmt/core.h>

#include "model/utf8.h"
#include "sql/tokens.h"

namespace headroom::analyzer {
namespace {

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

std::string without_controls(std::string_view sql) {
  std::string text;
  std::size_t copied = 0;
  for (const Token& token : scan(sql)) {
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

}  // namespace headroom::analyzer
