#pragma once

#include <optional>
#include <string_view>

namespace headroom::loadgen::trace {

// How to read 01/02/2024.
enum class DateOrder { unknown, day_first, month_first };

// Seconds since 1970. A time without an offset is taken as UTC, whatever the machine's zone.
std::optional<double> parse_date(std::string_view text, DateOrder order = DateOrder::unknown);

// Seconds, from a count of seconds or of milli-, micro- or nanoseconds since 1970. Its size tells.
double seconds_of_timestamp(double count);

// Whether a time counts from 1970 rather than from the start of a history: it is past 1979.
constexpr bool is_calendar_time(double seconds) { return seconds > 3e8; }

}  // namespace headroom::loadgen::trace
