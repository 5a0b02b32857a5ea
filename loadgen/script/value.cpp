#include "loadgen/script/value.h"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.h"
#include "sql/lexer.h"

namespace headroom::loadgen {
namespace {

template <class Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

std::optional<Value> Value::parse(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text.empty()) return std::nullopt;
  if (const auto number = parse_whole_text<std::int64_t>(text)) return integer(*number);
  const bool overflows = text.find_first_not_of("-0123456789") == std::string_view::npos;
  if (overflows) return std::nullopt;
  if (const auto number = parse_whole_text<double>(text)) return real(*number);

  const Token word{Token::Kind::word, text};
  const auto starts = [&](std::string_view full) { return word.is(full.substr(0, text.size())); };
  if (word.is("null")) return Value();
  if (starts("true") || starts("yes") || word.is("on")) return boolean(true);
  if (starts("false") || starts("no") || word.is_any({"of", "off"})) return boolean(false);
  return std::nullopt;
}

bool Value::to_boolean() const {
  if (type_ != Type::boolean) fail_as("true or false");
  return integer_ != 0;
}

double Value::to_real() const { return is_real() ? real_ : static_cast<double>(to_integer()); }

std::int64_t Value::rounded() const {
  if (!is_real()) fail_as("a number");
  const double whole = std::rint(real_);
  const bool fits = whole >= -0x1p63 && whole < 0x1p63;
  if (!fits) fail_as("a 64-bit integer");
  return static_cast<std::int64_t>(whole);
}

void Value::fail_as(std::string_view wanted) const {
  std::string text;
  write(text);
  throw ScriptFault("expected " + std::string(wanted) + ", not " + text);
}

void Value::write(std::string& text) const {
  std::array<char, 32> digits;
  char* const first = digits.data();
  char* const last = first + digits.size();
  constexpr int kPrecision = std::numeric_limits<double>::digits10;
  if (type_ == Type::integer) {
    text.assign(first, std::to_chars(first, last, integer_).ptr);
  } else if (type_ == Type::boolean) {
    text = is_true() ? "true" : "false";
  } else if (is_null()) {
    text = "NULL";
  } else if (std::isnan(real_)) {
    text = "NaN";
  } else if (std::isinf(real_)) {
    text = real_ < 0 ? "-Infinity" : "Infinity";
  } else {
    text.assign(first,
                std::to_chars(first, last, real_, std::chars_format::general, kPrecision).ptr);
  }
}

}  // namespace headroom::loadgen
