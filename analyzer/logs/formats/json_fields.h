#pragma once

#include <optional>
#include <string_view>

// Walks JSON as logs have it, which a strict parser refuses: cut off, one line of a document at a
// time, or in the encoding of whichever client spoke.
namespace headroom::analyzer::logs {

struct JsonField {
  std::string_view key;
  std::string_view value;  // a string without its quotes and still escaped, or a number's digits
};

// `text` follows the opening quote. Removes the closing one too.
std::string_view take_json_string(std::string_view& text);

// Removes all up to the end of the next member, at any depth, whose value is neither an object nor
// an array.
std::optional<JsonField> take_json_field(std::string_view& text);

// Decodes a string's escapes into `to`, which may be where `value` itself is.
std::string_view unescape_json(std::string_view value, char* to);

}  // namespace headroom::analyzer::logs
