#include "reports/formats/printable.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/utf8.h"

namespace headroom::reports {
namespace {

bool is_harmful(char32_t character) {
  const auto within = [&](char32_t first, char32_t last) {
    return character >= first && character <= last;
  };
  if (character == '\n' || character == '\t') return false;
  const bool controls = character < ' ' || within(0x7F, 0x9F);
  const bool breaks_or_reorders = within(0x2028, 0x202E) || within(0x2066, 0x2069);
  return controls || breaks_or_reorders || within(0xFFFE, 0xFFFF);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    if (text.starts_with("\r\n")) text.remove_prefix(1);
    const char32_t character = take_character(text);
    if (is_harmful(character)) {
      shown += fmt::format("\\u{:04x}", static_cast<unsigned>(character));
    } else {
      append_character(shown, character);
    }
  }
  return shown;
}

std::string printable_line(std::string_view text) { return printable(on_one_line(text)); }

}  // namespace headroom::reports
