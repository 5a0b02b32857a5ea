#include "base/units.h"

#include <charconv>
#include <cmath>
#include <initializer_list>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace headroom {
namespace {

struct Unit {
  std::string_view suffix;  // in lower case
  double factor;
};

double parse_quantity(std::string_view text, std::initializer_list<Unit> units, double most,
                      std::string_view what, std::string_view expected) {
  std::string plain = lower_case(trimmed(text));
  std::erase(plain, '_');
  double value = 0;
  const char* const end = plain.data() + plain.size();
  const auto [rest, error] = std::from_chars(plain.data(), end, value);
  if (error == std::errc() && std::isfinite(value) && value >= 0) {
    for (const Unit& unit : units) {
      if (trimmed({rest, end}) != unit.suffix) continue;
      if (value * unit.factor > most) {
        throw InputError(fmt::format("{}: '{}' is too large", what, text));
      }
      return value * unit.factor;
    }
  }
  throw InputError(fmt::format("{}: '{}' is not {}", what, text, expected));
}

}  // namespace

Duration parse_duration(std::string_view text, std::string_view what) {
  constexpr double kTenYearsMs = 3650 * 864e5;
  return from_ms(parse_quantity(text,
                                {{"us", 1e-3},
                                 {"µs", 1e-3},
                                 {"ms", 1},
                                 {"", 1e3},
                                 {"s", 1e3},
                                 {"m", 6e4},
                                 {"min", 6e4},
                                 {"h", 36e5},
                                 {"d", 864e5},
                                 {"w", 7 * 864e5},
                                 {"mo", 365 * 864e5 / 12},
                                 {"y", 365 * 864e5}},
                                kTenYearsMs, what, "a duration such as 250ms, 30s or 5min"));
}

double parse_bytes(std::string_view text, std::string_view what) {
  return parse_quantity(text,
                        {{"", 1},
                         {"b", 1},
                         {"kb", 1e3},
                         {"mb", 1e6},
                         {"gb", 1e9},
                         {"tb", 1e12},
                         {"pb", 1e15},
                         {"kib", 0x1p10},
                         {"mib", 0x1p20},
                         {"gib", 0x1p30},
                         {"tib", 0x1p40},
                         {"kbit", 125},
                         {"mbit", 125e3},
                         {"gbit", 125e6}},
                        1e18, what, "a size such as 64kB, 2GB or 100Mbit");
}

double parse_number(std::string_view text, std::string_view what) {
  return parse_quantity(text, {{"", 1}, {"k", 1e3}, {"m", 1e6}, {"%", 0.01}}, 1e15, what,
                        "a number of zero or more, such as 8, 0.5 or 200k");
}

std::string format_number(double value) {
  if (!std::isfinite(value)) return "unbounded";
  if (value < 0) return "-" + format_number(-value);
  if (value < 99.95) return value < 1e-4 ? "0" : fmt::format("{:.3g}", value);
  std::string digits = fmt::format("{:.0f}", value);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::string format_ms(double ms) {
  if (ms == 0) return "0 ms";
  if (ms < 0.9995) return format_number(ms * 1e3) + " µs";
  if (ms < 999.5) return format_number(ms) + " ms";
  if (ms < 12e4) return format_number(ms / 1e3) + " s";
  if (ms < 72e5) return format_number(ms / 6e4) + " min";
  if (ms < 1728e5) return format_number(ms / 36e5) + " h";
  return format_number(ms / 864e5) + " days";
}

std::string format_bytes(double bytes) {
  for (const char* unit : {"B", "kB", "MB", "GB"}) {
    if (std::abs(bytes) < 999.5) return format_number(bytes) + " " + unit;
    bytes /= 1e3;
  }
  return format_number(bytes) + " TB";
}

std::string format_share(double share) {
  const double percent = std::abs(share) * 100;
  const bool would_round_away = (percent > 0 && percent < 1) || (percent > 99 && percent < 100);
  return fmt::format("{:.{}f}%", share * 100, would_round_away ? 1 : 0);
}

std::string format_count(std::uint64_t count, std::string_view noun, std::string_view plural) {
  const std::string number = format_number(static_cast<double>(count));
  if (count == 1) return fmt::format("{} {}", number, noun);
  return plural.empty() ? fmt::format("{} {}s", number, noun)
                        : fmt::format("{} {}", number, plural);
}

}  // namespace headroom
