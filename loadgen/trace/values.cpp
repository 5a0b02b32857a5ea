#include "loadgen/trace/values.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "base/scanning.h"
#include "base/table_text.h"
#include "base/text.h"

namespace headroom::loadgen::trace {
namespace {

template <class Number>
std::optional<Number> from_text(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

// Removes `mark` from "1,234,567". Nothing unless it stands before every third digit.
std::optional<std::string> without_thousands(std::string_view whole, std::string_view mark) {
  std::string digits;
  for (std::size_t at = whole.rfind(mark); at != std::string_view::npos; at = whole.rfind(mark)) {
    if (at == 0 || whole.size() - at - mark.size() != 3) return std::nullopt;
    digits.insert(0, whole.substr(at + mark.size()));
    whole = whole.substr(0, at);
  }
  return std::string(whole) + digits;
}

std::optional<double> parse_local_decimal(std::string_view text) {
  if (text.size() > 40 || text.find_first_not_of("-0123456789") == 0) return std::nullopt;
  std::size_t point = text.find_last_of(".,");
  if (point != std::string_view::npos && text.find(text[point]) != point)
    point = std::string_view::npos;  // it marks thousands
  const std::string_view whole = text.substr(0, point);
  const std::string_view fraction = point == std::string_view::npos ? "0" : text.substr(point + 1);
  if (fraction.size() == 3 && whole.size() <= 3 && whole != "0") return std::nullopt;
  for (const std::string_view mark : {",", ".", " ", "'", "\u00A0", "\u202F"}) {
    const auto digits = without_thousands(whole, mark);
    if (!digits) continue;
    if (const auto value = from_text<double>(*digits + "." + std::string(fraction))) return value;
  }
  return std::nullopt;
}

std::optional<double> parse_clock(std::string_view text) {
  const Fields parts = split(text, ':');
  if (parts.size() < 2 || parts.size() > 3) return std::nullopt;
  double seconds = 0;
  for (const std::string_view part : parts) {
    const auto value = parse_decimal(part);
    if (!value || part.starts_with('-')) return std::nullopt;
    seconds = seconds * 60 + *value;
  }
  return seconds;
}

std::map<std::string, State, std::less<>> make_states() {
  const std::array<std::pair<State, std::string_view>, 6> words{{
      {{Outcome::completed}, "completed complete cd done finished success succeeded successful ok"},
      {{Outcome::failed},
       "failed fail failure error exit exited node_fail nf boot_fail bf out_of_memory out_of_me "
       "oom lost"},
      {{Outcome::cancelled},
       "cancelled canceled ca killed aborted deleted removed preempted pr revoked rv evicted"},
      {{Outcome::timed_out}, "timeout timed_out timedout timed to deadline dl"},
      {{Outcome::unknown}, "requeued rq resizing rs"},
      {{.finished = false},
       "pending pd pend running r run suspended queued waiting held configuring completing cg "
       "psusp ususp ssusp"},
  }};
  std::map<std::string, State, std::less<>> states;
  for (const auto& [state, list] : words) {
    for (const std::string_view word : split(list, kBlanks)) states.emplace(word, state);
  }
  return states;
}

}  // namespace

bool has_digit(std::string_view text) {
  return text.find_first_of("0123456789") != std::string_view::npos;
}

bool is_missing(std::string_view text) {
  static constexpr std::array<std::string_view, 13> kWords{
      "",    "unknown", "none", "null", "nan",       "nat",   "na",
      "n/a", "#n/a",    "-",    "\\n",  "undefined", "<none>"};
  return text.size() < 10 && std::ranges::count(kWords, lower_case(text)) > 0;
}

std::optional<double> parse_decimal(std::string_view text) {
  auto value = from_text<double>(text);
  if (!value && !text.empty()) value = parse_local_decimal(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> parse_digits(std::string_view text) {
  return text.starts_with('-') ? std::nullopt : from_text<std::int64_t>(text);
}

std::optional<int> parse_processors(std::string_view text) {
  if (text.find('=') != std::string_view::npos) {
    const std::string list = "," + lower_case(text);
    const std::size_t at = std::min(list.find(",cpu="), list.find(",1="));
    if (at == std::string_view::npos) return std::nullopt;
    text = text.substr(list.find('=', at));
    text = text.substr(0, text.find(','));
  }
  const bool in_k = text.ends_with('K') || text.ends_with('k');
  if (in_k) text.remove_suffix(1);
  const double count = parse_decimal(text).value_or(0) * (in_k ? 1024 : 1);
  if (count <= 0 || count > 1e9) return std::nullopt;
  return static_cast<int>(std::ceil(count));
}

std::optional<double> parse_run_time(std::string_view text, double unit) {
  constexpr double kDay = 86'400;
  if (const auto number = parse_decimal(text)) return *number * unit;
  if (text.ends_with(" second(s)")) return parse_decimal(text.substr(0, text.rfind(' ')));
  // After the days, Slurm has a dash, HTCondor a plus and .NET a point.
  const bool has_point = std::ranges::count(text, ':') == 2 && text.find('.') < text.find(':');
  const std::size_t gap = has_point ? text.find('.') : text.find_last_of("-+ ");
  if (gap == std::string_view::npos) return parse_clock(text);
  const std::size_t days_end = std::min(gap, text.find_first_of("-+ "));
  const std::string word = lower_case(trimmed(text.substr(days_end + 1, gap - days_end)));
  const auto days = parse_digits(text.substr(0, days_end));
  auto clock = parse_clock(text.substr(gap + 1));
  if (!days || !clock || !(word.empty() || word.starts_with("day"))) return std::nullopt;
  if (std::ranges::count(text, ':') == 1) *clock *= 60;  // after days come hours and minutes
  return static_cast<double>(*days) * kDay + *clock;
}

bool agrees(double run_seconds, double span, double tick) {
  return std::abs(run_seconds - span) <= tick + 1 + span / 100;
}

std::string_view value_named(std::string_view record, std::string_view key) {
  std::string_view value;
  for (std::size_t at = record.find(key); at != kNowhere; at = record.find(key, at + 1)) {
    std::string_view rest = record.substr(at + key.size());
    if ((at == 0 || is_space(record[at - 1])) && take(rest, "="))
      value = take_while(rest, [](char letter) { return !is_space(letter); });
  }
  return value;
}

std::optional<State> parse_state(std::string_view text) {
  static const auto states = make_states();
  std::string word = lower_case(text.substr(0, text.find_first_of("+.")));
  std::ranges::replace(word, ' ', '_');
  auto found = states.find(word);
  if (found == states.end()) found = states.find(word.substr(0, text.find(' ')));
  if (found == states.end()) return std::nullopt;
  return found->second;
}

std::optional<State> slurm_state(std::string_view text) {
  // As in slurm.h: the low byte is the state, and the rest are flags.
  static constexpr std::array kWords{"pending",   "running",   "suspended", "completed",
                                     "cancelled", "failed",    "timeout",   "node_fail",
                                     "preempted", "boot_fail", "deadline",  "out_of_memory"};
  constexpr std::int64_t kRequeuedOrResized = 0x400 | 0x2000;
  const auto number = parse_digits(text.substr(0, text.find(".0")));
  if (!number || (*number & 0xFF) >= std::ssize(kWords)) return std::nullopt;
  return parse_state((*number & kRequeuedOrResized) != 0 ? "requeued" : kWords[*number & 0xFF]);
}

std::optional<State> htcondor_state(std::string_view text) {
  static constexpr std::array kWords{"pending",   "pending", "running",    "removed",
                                     "completed", "held",    "completing", "suspended"};
  const auto number = parse_digits(text.substr(0, text.find(".0")));
  if (!number || *number >= std::ssize(kWords)) return std::nullopt;
  return parse_state(kWords[*number]);
}

Outcome outcome_of_exit_code(std::string_view text) {
  for (const std::string_view part : split(text, ':')) {
    const auto code = parse_decimal(part);
    if (!code) return Outcome::unknown;
    if (*code != 0) return Outcome::failed;
  }
  return Outcome::completed;
}

std::string shown(std::string_view text) {
  std::string printable = shortened(text.substr(0, 400), 60);
  std::ranges::replace_if(
      printable, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return "'" + printable + "'";
}

std::optional<double> parse_timestamp(std::string_view text) {
  const auto count = parse_decimal(text);
  if (!count || *count <= 0) return std::nullopt;
  return seconds_of_timestamp(*count);
}

double seconds_of_timestamp(double count) {
  constexpr double kLatest = 1e11;  // the year 5138 in seconds, and 1973 in milliseconds
  for (const double per_second : {1.0, 1e3, 1e6}) {
    if (count < kLatest * per_second) return count / per_second;
  }
  return count / 1e9;
}

}  // namespace headroom::loadgen::trace
