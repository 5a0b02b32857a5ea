#include "loadgen/stand_in/cell_text.h"

#include <algorithm>
#include <cmath>
#include <ctime>

#include <fmt/format.h>

#include "base/scanning.h"

namespace headroom::capture {
namespace {

constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyz";

// Without the header that the server puts before it.
std::size_t width_of(const ColumnShape& column, std::uint64_t hash) {
  constexpr double kLongestShort = 127;
  constexpr double kWidest = 64e6;
  const double stored =
      std::clamp(std::round(value_at(column.widths, share_of(hash))), 1.0, kWidest);
  return static_cast<std::size_t>(stored - (stored > kLongestShort ? 4 : 1));
}

// It starts with its number, so that the values keep their order.
std::string text_value(const ColumnShape& column, const Uncommon& value, std::uint64_t hash) {
  std::string text;
  for (std::uint64_t rest = value.number, count = value.count - 1; count > 0 || text.empty();
       count /= kDigits.size()) {
    text.insert(text.begin(), kDigits[rest % kDigits.size()]);
    rest /= kDigits.size();
  }
  std::size_t width = width_of(column, hash);
  if (column.longest > 0) width = std::min<std::size_t>(width, column.longest);
  if (width > text.size()) text.insert(text.begin(), 'r');
  if (width > text.size()) append_noise(hash, width - text.size(), text);
  if (column.longest > 0) text.resize(std::min<std::size_t>(text.size(), column.longest));
  return text;
}

// The example with other strings and numbers, and padded to the width.
std::string json_value(const ColumnShape& column, std::uint64_t hash) {
  constexpr std::size_t kPairBytes = 16;
  const std::size_t width = width_of(column, hash);
  std::string text;
  std::string_view rest =
      2 * width >= column.example.size() ? std::string_view(column.example) : "";
  while (!rest.empty()) {
    const bool starts_value = !text.empty() && contains(":[,", std::string_view(&text.back(), 1));
    if (rest.starts_with("\"xx")) {
      rest.remove_prefix(1);
      text += '"';
      append_noise(++hash, take_while(rest, [](char letter) { return letter == 'x'; }).size(),
                   text);
    } else if (starts_value && is_digit(rest[0]) && rest.size() > 1 && is_digit(rest[1])) {
      const double least =
          std::pow(10, std::min<std::size_t>(take_while(rest, is_digit).size(), 15) - 1);
      text += fmt::format("{:.0f}", least * (1 + 8.9 * share_of(mixed(++hash, 1))));
    } else {
      text += rest[0];
      rest.remove_prefix(1);
    }
  }
  if (text.empty()) text = "{}";
  if (width < text.size() + 2 * kPairBytes && (text != "{}" || width < kPairBytes)) return text;
  const bool is_object = text.back() == '}';
  const std::size_t bytes = width - std::min(width, text.size() + kPairBytes - 2);
  text.pop_back();
  text += std::string(text.size() > 1 ? "," : "") + (is_object ? "\"k\":\"" : "\"");
  append_noise(hash, bytes, text);
  return text + (is_object ? "\"}" : "\"]");
}

std::string array_value(const ColumnShape& column, std::uint64_t hash) {
  constexpr std::size_t kHeaderBytes = 24;
  const std::size_t width = width_of(column, hash);
  if (width < kHeaderBytes - 4) return "{}";
  std::string text = "{";
  if (column.type.starts_with("text") || column.type.starts_with("character")) {
    append_noise(hash, std::max(width, kHeaderBytes + 1) - kHeaderBytes, text);
  } else if (column.type == "integer[]" || column.type == "bigint[]") {
    const std::size_t each = column.type == "integer[]" ? 4 : 8;
    for (std::size_t bytes = kHeaderBytes - 4; bytes < width; bytes += each)
      text += fmt::format("{}{}", text.size() > 1 ? "," : "", mixed(hash, bytes) % 100'000);
  }
  return text + '}';
}

// Empty for a type that we do not know.
std::string other_value(const std::string& type, std::uint64_t hash) {
  if (type == "inet" || type == "cidr")
    return fmt::format("10.{}.{}.{}", hash % 256, (hash >> 8) % 256, (hash >> 16) % 256);
  if (type.starts_with("time ")) return fmt::format("{:02}:{:02}", hash % 24, (hash >> 8) % 60);
  if (type == "macaddr") return fmt::format("{:012x}", hash >> 16);
  if (type == "point") return fmt::format("({},{})", hash % 1000, (hash >> 16) % 1000);
  if (type == "tsvector" || type == "xml") return fmt::format("w{}", hash % 100'000);
  if (type == "oid" || type == "money") return std::to_string(hash % 100'000);
  if (type == "\"char\"") return "a";
  return type.ends_with("multirange") ? "{}" : type.ends_with("range") ? "empty" : "";
}

std::string integer_value(const ColumnShape& column, double number) {
  const double most = column.type == "smallint"  ? 32'767
                      : column.type == "integer" ? 2'147'483'647
                                                 : 9e18;
  return std::to_string(std::llround(std::clamp(number, -most, most)));
}

}  // namespace

std::uint64_t mixed(std::uint64_t one, std::uint64_t other) {
  std::uint64_t hash = one * 0x9E3779B97F4A7C15 + other + 0x632BE59BD9B4E019;
  hash = (hash ^ (hash >> 30)) * 0xBF58476D1CE4E5B9;
  hash = (hash ^ (hash >> 27)) * 0x94D049BB133111EB;
  return hash ^ (hash >> 31);
}

void append_noise(std::uint64_t seed, std::size_t bytes, std::string& text) {
  for (std::uint64_t bits = 0, at = 0; at < bytes; ++at, bits >>= 5) {
    if (at % 12 == 0) bits = mixed(seed, at);
    text += kDigits[bits % 32];
  }
}

void append_uuid(std::uint64_t high, std::uint64_t low, std::string& text) {
  fmt::format_to(std::back_inserter(text), "{:08x}-{:04x}-{:04x}-{:04x}-{:012x}", high >> 32,
                 (high >> 16) & 0xFFFF, high & 0xFFFF, low >> 48, low & 0xFFFF'FFFF'FFFF);
}

std::string ServerClock::text_of(double seconds) const {
  constexpr double kEarliest = -6.2e10;  // the year 5, and the year 9892
  constexpr double kLatest = 2.5e11;
  const std::int64_t micros =
      std::llround((std::clamp(seconds, kEarliest, kLatest) + offset_seconds) * 1e6);
  const std::int64_t fraction = (micros % 1'000'000 + 1'000'000) % 1'000'000;
  const std::time_t whole = (micros - fraction) / 1'000'000;
  std::tm parts{};
  gmtime_r(&whole, &parts);
  const int minutes = std::abs(offset_seconds) / 60;
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}{}{:02}:{:02}", parts.tm_year + 1900,
                     parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
                     fraction, offset_seconds < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

bool can_make_up(const ColumnShape& column) {
  return column.kind != ColumnShape::Kind::other || !other_value(column.type, 0).empty();
}

std::string made_up(const ColumnShape& column, const Uncommon& value, const ServerClock& clock) {
  using enum ColumnShape::Kind;
  const std::uint64_t hash = mixed(value.seed, value.number);
  std::string result;
  switch (column.kind) {
    case integer:
      return integer_value(column, column.per_second > 0
                                       ? (clock.now + value.score) * column.per_second
                                       : value.score);
    case real:
      return fmt::format("{:.7g}", value.score);
    case time:
      return clock.text_of(clock.now + value.score);
    case interval:
      return fmt::format("{:.3f} seconds", std::clamp(value.score, -1e9, 1e9));
    case uuid:
      append_uuid(UINT64_MAX / value.count * value.number + hash % (UINT64_MAX / value.count),
                  mixed(hash, 1), result);
      return result;
    case json:
      return json_value(column, hash);
    case bytes:
      result = "\\x";
      for (std::size_t at = 0, width = width_of(column, hash); at < width; at += 8)
        result += fmt::format("{:016x}", mixed(hash, at)).substr(0, 2 * (width - at));
      return result;
    case array:
      return array_value(column, hash);
    case other:
      return other_value(column.type, hash);
    case label:
    case text:
      break;
  }
  return text_value(column, value, hash);
}

}  // namespace headroom::capture
