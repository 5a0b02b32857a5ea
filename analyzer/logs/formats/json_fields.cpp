#include "analyzer/logs/formats/json_fields.h"

#include <cstring>
#include <string>

#include "base/scanning.h"
#include "base/utf8.h"

namespace headroom::analyzer::logs {
namespace {

std::optional<char32_t> take_code_unit(std::string_view& text) {
  unsigned unit = 0;
  if (text.size() < 4 || std::from_chars(&text[0], &text[0] + 4, unit, 16).ptr != &text[0] + 4) {
    return std::nullopt;
  }
  text.remove_prefix(4);
  return unit;
}

// `text` follows the backslash. The result is never longer than the escape.
std::string take_escape(std::string_view& text) {
  if (text.empty()) return "";
  const char letter = text[0];
  text.remove_prefix(1);
  const std::size_t place = std::string_view("ntrbf").find(letter);
  if (letter != 'u') return {place == kNowhere ? letter : "\n\t\r\b\f"[place]};
  std::optional<char32_t> code = take_code_unit(text);
  if (!code) return "?";
  if (*code >= 0xD800 && *code < 0xE000) {
    const auto low = *code < 0xDC00 && take(text, "\\u") ? take_code_unit(text) : std::nullopt;
    code = low ? 0x10000 + ((*code & 0x3FF) << 10) + (*low & 0x3FF) : kReplacementCharacter;
  }
  std::string character;
  append_character(character, *code);
  return character;
}

}  // namespace

std::string_view take_json_string(std::string_view& text) {
  std::size_t end = text.find('"');
  for (; end != kNowhere; end = text.find('"', end + 1)) {
    std::size_t backslashes = 0;
    while (backslashes < end && text[end - 1 - backslashes] == '\\') ++backslashes;
    if (backslashes % 2 == 0) break;
  }
  const std::string_view content = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), content.size() + 1));
  return content;
}

std::optional<JsonField> take_json_field(std::string_view& text) {
  for (take_until(text, "\""); !text.empty(); take_until(text, "\"")) {
    const std::string_view key = take_json_string(text);
    take_while(text, is_space);
    if (!take(text, ":")) continue;
    take_while(text, is_space);
    if (take(text, "\"")) return JsonField{key, take_json_string(text)};
    if (text.starts_with('{') || text.starts_with('[')) continue;
    return JsonField{key, take_while(text, is_digit)};
  }
  return std::nullopt;
}

std::string_view unescape_json(std::string_view value, char* to) {
  char* end = to;
  const auto append = [&](std::string_view part) {
    if (part.data() != end) std::memmove(end, part.data(), part.size());
    end += part.size();
  };
  while (!value.empty()) {
    append(take_until(value, "\\"));
    append(take_escape(value));
  }
  return {to, end};
}

}  // namespace headroom::analyzer::logs
