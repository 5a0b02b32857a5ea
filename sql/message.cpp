#include "sql/message.h"

#include <algorithm>
#include <atomic>
#include <cctype>

#include "base/text.h"
#include "sql/known_messages.h"

namespace headroom {
namespace {

struct Piece {
  std::string_view text;  // up to the next hole
  bool has_hole = false;
  std::optional<std::size_t> number;
};

Piece take_piece(std::string_view& pattern) {
  const std::size_t open = pattern.find('{');
  const std::size_t close = pattern.find('}', open);
  Piece piece{pattern.substr(0, open), close != std::string_view::npos};
  if (piece.has_hole && close > open + 1) piece.number = pattern[open + 1] - '0';
  pattern.remove_prefix(piece.has_hole ? close + 1 : pattern.size());
  return piece;
}

std::atomic<bool> literals_are_shown = false;

// A syntax error quotes the text at which it arose, which may be a value.
bool quotes_only_names(const Failure& failure) {
  constexpr std::array kClasses{"08", "25", "2B", "3F", "42", "53", "57", "58"};
  const std::string& text = failure.message;
  const std::size_t near = text.find("near \"");
  const bool is_at_name =
      near == std::string::npos || std::isalpha(static_cast<unsigned char>(text[near + 6])) != 0;
  return is_at_name && text.find('\'') == std::string::npos &&
         failure.code != "42501" &&  // which functions raise with words of their own
         std::ranges::count(kClasses, failure.code.substr(0, 2)) > 0;
}

}  // namespace

std::optional<Holes> matched(std::string_view pattern, std::string_view text) {
  if (!pattern.starts_with('{') && !text.starts_with(pattern.substr(0, 1))) return std::nullopt;
  Piece piece = take_piece(pattern);
  if (!text.starts_with(piece.text)) return std::nullopt;
  text.remove_prefix(piece.text.size());
  Holes holes;
  while (piece.has_hole) {
    const Piece next = take_piece(pattern);
    if (!next.has_hole && !text.ends_with(next.text)) return std::nullopt;
    const std::size_t end = next.has_hole ? text.find(next.text) : text.size() - next.text.size();
    if (end == std::string_view::npos) return std::nullopt;
    if (piece.number) holes.at(*piece.number) = text.substr(0, end);
    text.remove_prefix(end + next.text.size());
    piece = next;
  }
  return text.empty() ? std::optional(holes) : std::nullopt;
}

std::string filled(std::string_view pattern, const Holes& holes) {
  std::string text;
  while (!pattern.empty()) {
    const Piece piece = take_piece(pattern);
    text += piece.text;
    if (piece.has_hole) text += piece.number ? holes.at(*piece.number) : "…";
  }
  return text;
}

std::string masked_message(std::string_view message) {
  constexpr std::size_t kLongest = 300;
  if (message.empty()) return "";
  message = trimmed(message.substr(0, message.rfind(" at character ")));
  for (const std::string_view pattern : kKnownMessages) {
    if (const std::optional<Holes> holes = matched(pattern, message)) {
      return shortened(on_one_line(filled(pattern, *holes)), kLongest);
    }
  }
  return "an error whose text is withheld, as it may hold data";
}

std::string masked_with_hint(std::string_view message) {
  const std::string masked = masked_message(message);
  return masked == message ? masked : masked + " (--show-literals shows all of it)";
}

void show_literals(bool shows) { literals_are_shown = shows; }
bool shows_literals() { return literals_are_shown; }

std::string shown_error(const Failure& failure) {
  const bool is_whole = shows_literals() || quotes_only_names(failure);
  return is_whole ? failure.message : masked_with_hint(failure.message);
}

bool may_hold_password(std::string_view sql) {
  constexpr std::array kSigns{"password", "passwd", "pwd", "identified", "secret", "crypt", "://"};
  const std::string lower = lower_case(sql);
  return std::ranges::any_of(
      kSigns, [&](const char* sign) { return lower.find(sign) != std::string::npos; });
}

}  // namespace headroom
