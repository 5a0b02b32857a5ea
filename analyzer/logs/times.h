#pragma once

#include <optional>
#include <string_view>

// Times are seconds since 1970 on the log's own clock: zones are ignored.
namespace headroom::analyzer::logs {

// Removes "2024-03-01 14:05:09.123" from the front of `text`. It may have a T, and no fraction.
std::optional<double> take_time(std::string_view& text);
// Removes syslog's "Mar  1 14:05:09", which gets the year kUnknownYear.
std::optional<double> take_syslog_time(std::string_view& text);
// MySQL's "240301  4:05:09".
std::optional<double> take_short_time(std::string_view& text);

}  // namespace headroom::analyzer::logs
