#include "model/json/writer.h"

#include <cmath>

#include <fmt/core.h>

#include "base/utf8.h"

namespace headroom::json {

void Writer::value(double number) {
  text_ += std::isfinite(number) ? fmt::format("{}", number) : "null";
}

void Writer::open(char bracket) {
  text_ += bracket;
  ++depth_;
  has_members_ = false;
}

void Writer::close(char bracket) {
  const bool is_open = depth_-- <= open_levels_;
  if (is_open && has_members_) new_line();
  text_ += bracket;
  has_members_ = true;
}

void Writer::begin_member() {
  if (has_members_) text_ += ',';
  has_members_ = true;
  if (depth_ <= open_levels_) new_line();
}

void Writer::begin_field(std::string_view key) {
  begin_member();
  write_string(key);
  text_ += depth_ <= open_levels_ ? ": " : ":";
}

void Writer::new_line() {
  text_ += '\n';
  text_.append(2 * depth_, ' ');
}

void Writer::write_string(std::string_view text) {
  text_ += '"';
  while (!text.empty()) {
    const char32_t character = take_character(text);
    if (character == '\n') {
      text_ += "\\n";
    } else if (character < ' ' || (character >= 0x7F && character < 0xA0)) {
      text_ += fmt::format("\\u{:04x}", static_cast<unsigned>(character));
    } else {
      if (character == '"' || character == '\\') text_ += '\\';
      append_character(text_, character);
    }
  }
  text_ += '"';
}

}  // namespace headroom::json
