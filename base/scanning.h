#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

// Small steps through a line of text. Each `take` removes from the front of `text` what it
// returns.
namespace headroom {

constexpr auto kNowhere = std::string_view::npos;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_letter(char c) { return is_capital(c) || (c >= 'a' && c <= 'z'); }
constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
constexpr char lowered(char c) { return is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

inline bool is_blank(std::string_view text) { return std::ranges::all_of(text, is_space); }

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != kNowhere;
}

inline bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

template <class Test>
inline std::string_view take_while(std::string_view& text, Test test) {
  std::size_t size = 0;
  while (size < text.size() && test(text[size])) ++size;
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(size);
  return taken;
}

// Removes `end` too. Without one, takes all.
inline std::string_view take_until(std::string_view& text, std::string_view end) {
  const std::string_view taken =
      text.substr(0, end.size() == 1 ? text.find(end[0]) : text.find(end));
  text.remove_prefix(std::min(text.size(), taken.size() + end.size()));
  return taken;
}

inline std::string_view take_line(std::string_view& text) { return take_until(text, "\n"); }

// Never negative, and never so large that sums of them overflow.
inline std::optional<double> take_number(std::string_view& text) {
  constexpr double kLargest = 1e18;
  if (text.empty() || !is_digit(text[0])) return std::nullopt;
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc() || number > kLargest) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

// What follows the first `mark`; empty without one.
inline std::string_view after(std::string_view text, std::string_view mark) {
  take_until(text, mark);
  return text;
}

inline std::string_view between(std::string_view text, std::string_view from, std::string_view to) {
  text = after(text, from);
  return take_until(text, to);
}

inline std::optional<double> number_after(std::string_view text, std::string_view mark) {
  text = after(text, mark);
  take_while(text, is_space);
  return take_number(text);
}

}  // namespace headroom
