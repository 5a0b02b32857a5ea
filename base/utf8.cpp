#include "base/utf8.h"

#include <cstdint>
#include <cstring>
#include <iterator>

#include <boost/locale/utf.hpp>

namespace headroom {

namespace utf = boost::locale::utf;

char32_t take_character(std::string_view& text) {
  const char* next = text.data();
  const utf::code_point character = utf::utf_traits<char>::decode(next, text.data() + text.size());
  const bool valid = character != utf::illegal && character != utf::incomplete;
  text.remove_prefix(valid ? next - text.data() : 1);
  return valid ? character : kReplacementCharacter;
}

void append_character(std::string& text, char32_t character) {
  utf::utf_traits<char>::encode(character, std::back_inserter(text));
}

bool is_utf8(std::string_view text) {
  // ASCII, eight letters at a time.
  for (std::uint64_t letters = 0; text.size() >= sizeof letters;
       text.remove_prefix(sizeof letters)) {
    std::memcpy(&letters, text.data(), sizeof letters);
    if ((letters & 0x8080808080808080) != 0) break;
  }
  for (const char* next = text.data(); next != text.data() + text.size();) {
    const utf::code_point character =
        utf::utf_traits<char>::decode(next, text.data() + text.size());
    if (character == utf::illegal) return false;
  }
  return true;
}

}  // namespace headroom
