#include "model/utf8.h"

#include <iterator>

#include <boost/locale/utf.hpp>

namespace headroom {
namespace {

namespace utf = boost::locale::utf;

template <class Unit>
char32_t take(std::basic_string_view<Unit>& text) {
  auto next = text.begin();
  const utf::code_point character = utf::utf_traits<Unit>::decode(next, text.end());
  const bool valid = character != utf::illegal && character != utf::incomplete;
  text.remove_prefix(valid ? next - text.begin() : 1);
  return valid ? character : kReplacementCharacter;
}

template <class Unit>
std::string to_utf8(std::basic_string_view<Unit> units) {
  std::string text;
  text.reserve(units.size());
  while (!units.empty()) append_character(text, take(units));
  return text;
}

std::u16string utf16_units(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    units += static_cast<char16_t>(big_endian ? first << 8 | second : second << 8 | first);
  }
  return units;
}

}  // namespace

char32_t take_character(std::string_view& text) { return take(text); }

void append_character(std::string& text, char32_t character) {
  utf::utf_traits<char>::encode(character, std::back_inserter(text));
}

std::string decoded(std::string_view bytes) {
  const bool big_endian = bytes.starts_with("\xFE\xFF");
  if (big_endian || bytes.starts_with("\xFF\xFE")) {
    return to_utf8<char16_t>(utf16_units(bytes.substr(2), big_endian));
  }
  return to_utf8(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
}

}  // namespace headroom
