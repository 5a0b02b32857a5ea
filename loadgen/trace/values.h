#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "loadgen/trace/trace.h"

// Each parser takes one trimmed field, and gives nothing for what it cannot read.
namespace headroom::loadgen::trace {

bool has_digit(std::string_view text);
// Empty, or a word for "no value" such as Unknown, None or NaN.
bool is_missing(std::string_view text);

// Finite. Takes a decimal comma and thousands marks, but not "1,234", which could be either.
std::optional<double> parse_decimal(std::string_view text);
// Digits only.
std::optional<std::int64_t> parse_digits(std::string_view text);
// At least 1: "8", "8.0", Slurm's "1.5K", or its list of resources, "cpu=8,mem=4G".
std::optional<int> parse_processors(std::string_view text);

// Seconds, from "D-HH:MM:SS", "HH:MM:SS", "MM:SS", "2 days 03:04:05" or a number of `unit` seconds.
std::optional<double> parse_run_time(std::string_view text, double unit = 1);

struct State {
  Outcome outcome = Outcome::unknown;
  bool finished = true;
};
// A scheduler's word for a job's state, in any letter case: "CANCELLED by 12", "CD", "Finished".
std::optional<State> parse_state(std::string_view text);
// "0", "1", or Slurm's status and signal, "0:9".
Outcome outcome_of_exit_code(std::string_view text);

// For a message: short, printable and in quotes.
std::string shown(std::string_view text);

// Seconds, from a count of seconds or of milli-, micro- or nanoseconds since 1970. Its size tells.
double seconds_of_timestamp(double count);

// Whether a time counts from 1970 rather than from the start of a history: it is past 1979.
constexpr bool is_calendar_time(double seconds) { return seconds > 3e8; }

}  // namespace headroom::loadgen::trace
