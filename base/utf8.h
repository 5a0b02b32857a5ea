#pragma once

#include <string>
#include <string_view>

namespace headroom {

constexpr char32_t kReplacementCharacter = 0xFFFD;

// Removes the first character from `text`, which must not be empty. A byte that does not start a
// UTF-8 sequence is removed alone, and gives the replacement character.
char32_t take_character(std::string_view& text);
void append_character(std::string& text, char32_t character);

// Its last character may be cut short.
bool is_utf8(std::string_view text);

}  // namespace headroom
