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
// At least 1: "8", "8.0", Slurm's "1.5K", or its list of resources, "cpu=8,mem=4G" or "1=8".
std::optional<int> parse_processors(std::string_view text);

// Seconds, from "D-HH:MM:SS", "HH:MM:SS", "MM:SS", "2 days 03:04:05", "100 second(s)" or a number
// of `unit` seconds.
std::optional<double> parse_run_time(std::string_view text, double unit = 1);
// Whether a run time is that from start to end, on a clock that shows steps of `tick` seconds.
bool agrees(double run_seconds, double span, double tick = 1);

// In a record of words such as "user=a end=7". The last counts, since a job's name comes early and
// may hold anything.
std::string_view value_named(std::string_view record, std::string_view key);

struct State {
  Outcome outcome = Outcome::unknown;
  bool finished = true;
};
// A scheduler's word for a job's state, in any letter case: "CANCELLED by 12", "CD", "Finished".
std::optional<State> parse_state(std::string_view text);
// The number in the state column of Slurm's job table.
std::optional<State> slurm_state(std::string_view text);
// The number in HTCondor's JobStatus.
std::optional<State> htcondor_state(std::string_view text);
// "0", "1", or Slurm's status and signal, "0:9".
Outcome outcome_of_exit_code(std::string_view text);

// For a message: short, printable and in quotes.
std::string shown(std::string_view text);

// Seconds since 1970, from an accounting file's count. A time that never came is written as 0.
std::optional<double> parse_timestamp(std::string_view text);
// Seconds, from a count of seconds or of milli-, micro- or nanoseconds since 1970. Its size tells.
double seconds_of_timestamp(double count);

// Whether a time counts from 1970 rather than from the start of a history: it is past 1979.
constexpr bool is_calendar_time(double seconds) { return seconds > 3e8; }

}  // namespace headroom::loadgen::trace
