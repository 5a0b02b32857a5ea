#include "base/text.h"

#include <algorithm>
#include <numeric>

#include "base/scanning.h"

namespace headroom {
namespace {

constexpr std::string_view kSpace = " \t\r\n\f\v";

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = row[at];
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), lowered);
  return lower;
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  }
  return upper;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char letter : trimmed(text)) {
    if (kSpace.find(letter) == std::string_view::npos) {
      line += letter;
    } else if (line.back() != ' ') {
      line += ' ';
    }
  }
  return line;
}

std::string shortened(std::string_view text, std::size_t width) {
  std::size_t characters = 0;
  std::size_t last_start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool continues_a_character = (static_cast<unsigned char>(text[at]) & 0xC0) == 0x80;
    if (continues_a_character) continue;
    if (++characters > width) return std::string(text.substr(0, last_start)) + "…";
    last_start = at;
  }
  return std::string(text);
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
  const std::string lower = lower_case(typed.substr(0, 100));
  std::size_t nearest = std::max<std::size_t>(2, lower.size() / 3) + 1;
  std::string hint;
  for (const std::string& name : known) {
    const std::size_t distance =
        lower.size() >= 4 && name.find(lower) != std::string::npos ? 2 : edit_distance(lower, name);
    if (distance >= nearest) continue;
    nearest = distance;
    hint = " Did you mean '" + name + "'?";
  }
  return hint;
}

}  // namespace headroom
