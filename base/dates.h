#pragma once

#include <optional>
#include <string>
#include <string_view>

// Dates and times as seconds since 1970, whatever the machine's zone.
namespace headroom {

// How to read 01/02/2024.
enum class DateOrder { unknown, day_first, month_first };

// A whole text, with its parts in any usual order. A time without an offset is taken as UTC.
std::optional<double> parse_date(std::string_view text, DateOrder order = DateOrder::unknown);

// These remove a log's time from the front of `text`, and leave its zone there.
// "2024-03-01 14:05:09.123". It may have a T, and no fraction.
std::optional<double> take_time(std::string_view& text);
// Syslog's "Mar  1 14:05:09", which has no year of its own.
std::optional<double> take_syslog_time(std::string_view& text, int year);
// MySQL's "240301  4:05:09".
std::optional<double> take_short_time(std::string_view& text);

// In UTC, by strftime's `format`, within the years 1970 to 9999.
std::string format_date(double seconds, const char* format = "%F");

}  // namespace headroom
