#include "model/fields.h"

#include <algorithm>

#include "model/text.h"

namespace headroom {
namespace {

constexpr auto kNone = std::string_view::npos;

// Of the field that starts `text`. Two quotes in a row stand for one.
std::size_t closing_quote(std::string_view text) {
  std::size_t at = text.find('"', 1);
  while (at != kNone && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

std::size_t field_end(std::string_view text, char separator, std::size_t from) {
  const std::size_t end =
      separator == kBlanks ? text.find_first_of(" \t", from) : text.find(separator, from);
  return std::min(end, text.size());
}

}  // namespace

bool split(std::string_view row, char separator, Fields& fields) {
  fields.clear();
  bool closed = true;
  while (true) {
    if (separator == kBlanks) row = trimmed(row);
    while (row.starts_with(' ')) row.remove_prefix(1);
    std::size_t end = field_end(row, separator, 0);
    std::string_view field = row.substr(0, end);
    if (row.starts_with('"')) {
      const std::size_t quote = closing_quote(row);
      if (quote == kNone) {
        closed = false;
      } else if (const std::size_t after = field_end(row, separator, quote);
                 trimmed(row.substr(quote, after - quote)).size() == 1) {
        field = row.substr(1, quote - 1);
        end = after;
      }
    }
    fields.push_back(trimmed(field));
    if (end == row.size()) return closed;
    row.remove_prefix(end + 1);
  }
}

Fields split(std::string_view row, char separator) {
  Fields fields;
  split(row, separator, fields);
  return fields;
}

}  // namespace headroom
