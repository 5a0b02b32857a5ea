#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace headroom {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::nanoseconds;

constexpr double kSecondsPerDay = 86400;

constexpr double to_ms(Duration time) {
  return std::chrono::duration<double, std::milli>(time).count();
}
constexpr double to_seconds(Duration time) { return std::chrono::duration<double>(time).count(); }
constexpr Duration from_ms(double ms) { return Duration(static_cast<std::int64_t>(ms * 1e6)); }
constexpr Duration from_seconds(double seconds) { return from_ms(seconds * 1e3); }
constexpr Duration scaled(Duration time, double factor) { return from_ms(to_ms(time) * factor); }

// part / whole, or 0 where the whole is 0.
template <class Part, class Whole>
constexpr double ratio(Part part, Whole whole) {
  return whole == 0 ? 0.0 : static_cast<double>(part) / static_cast<double>(whole);
}

double timed_ms(const auto& action) {
  const auto start = Clock::now();
  action();
  return to_ms(Clock::now() - start);
}

// The parsers throw InputError, with `what` (a flag or key) at the start of the message.

// "250us", "2ms", "1.5s", "5min", "1h", "2d". A bare number is seconds, as in pgbench.
Duration parse_duration(std::string_view text, std::string_view what);
// "512", "64kB", "1.5MB", "2GiB", or bits: "100Mbit". Returns bytes.
double parse_bytes(std::string_view text, std::string_view what);
// "12", "0.5", "1_000_000", "1e6", "200k", "1M", "5%". Never negative.
double parse_number(std::string_view text, std::string_view what);

// For people: three significant digits and a unit.
std::string format_ms(double ms);         // "87 µs", "1.25 ms", "3.4 s", "12 min"
std::string format_bytes(double bytes);   // "512 B", "1.2 MB"; powers of 1,000
std::string format_number(double value);  // "0.25", "12.5", "1,388"; whole numbers in full
std::string format_share(double share);   // "0.4%", "35%"
// "1 task", "2,000 tasks". Without `plural`, adds an s.
std::string format_count(std::uint64_t count, std::string_view noun, std::string_view plural = {});

}  // namespace headroom
