#pragma once

#include <string>
#include <string_view>

namespace headroom {

constexpr char32_t kReplacementCharacter = 0xFFFD;

// Removes the first character from `text`, which must not be empty. A byte that does not start a
// UTF-8 sequence is removed alone, and gives the replacement character.
char32_t take_character(std::string_view& text);
void append_character(std::string& text, char32_t character);

// A file's text as valid UTF-8, without a byte-order mark. UTF-16 is known by its mark.
std::string decoded(std::string_view bytes);

}  // namespace headroom
