#include "base/dates.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <string>

#include <fmt/chrono.h>

#include "base/scanning.h"
#include "base/text.h"

namespace headroom {
namespace {

constexpr double kDaySeconds = 86'400;

// From 1, or 0 if `word` starts with none of the three-letter `names`.
int number_among(std::string_view word, std::string_view names) {
  const std::size_t at = word.size() < 3 ? kNowhere : names.find(lower_case(word.substr(0, 3)));
  return at == kNowhere ? 0 : static_cast<int>(at / 4) + 1;
}

int month_named(std::string_view word) {
  return number_among(word, "jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec");
}

// Reads the parts of a date and a time in turn. Once one is wrong, the whole is.
class DateParser {
 public:
  explicit DateParser(std::string_view text) : rest_(text) {}

  int digits(std::size_t least, std::size_t most) {
    int number = 0;
    std::size_t count = 0;
    for (; count < most && count < rest_.size() && is_digit(rest_[count]); ++count)
      number = number * 10 + (rest_[count] - '0');
    rest_.remove_prefix(count);
    fits_ = fits_ && count >= least;
    return number;
  }

  void one_of(char one, char other) {
    fits_ = fits_ && !rest_.empty() && (rest_[0] == one || rest_[0] == other);
    if (fits_) rest_.remove_prefix(1);
  }

  void spaces() { fits_ = !take_while(rest_, is_space).empty() && fits_; }

  // Reads a time of day with its seconds, and moves `text` past it.
  std::optional<double> finish(int year, int month, int day, std::string_view& text) {
    read_clock(true);
    const std::optional<double> seconds = seconds_on(year, month, day);
    if (seconds) text = rest_;
    return seconds;
  }

  std::optional<double> in_any_order(DateOrder order) {
    while (fits_ && !rest_.empty()) read_part();
    const auto [first, second, third] = numbers_;
    if (count_ != (month_ > 0 ? 2 : 3)) return std::nullopt;
    if (month_ > 0)
      return year_first_ ? seconds_on(first, month_, second) : seconds_on(second, month_, first);
    if (year_first_) return seconds_on(first, second, third);
    if (dotted_ || first == second || order == DateOrder::day_first)
      return seconds_on(third, second, first);
    return order == DateOrder::month_first ? seconds_on(third, first, second) : std::nullopt;
  }

 private:
  void read_clock(bool needs_seconds) {
    double seconds = 3600.0 * digits(1, 2);
    one_of(':', ':');
    seconds += 60 * digits(needs_seconds ? 2 : 1, 2);
    if (needs_seconds || rest_.starts_with(':')) {
      one_of(':', ':');
      seconds += digits(needs_seconds ? 2 : 1, 2);
    }
    if (take(rest_, ".")) {
      double place = 1;
      for (const char digit : take_while(rest_, is_digit))
        seconds += (digit - '0') * (place *= 0.1);
    }
    fits_ = fits_ && !clock_ && seconds <= kDaySeconds + 1;
    clock_ = seconds;
  }

  void read_part() {
    if (clock_ && (rest_[0] == '+' || rest_[0] == '-')) return read_offset();
    if (is_letter(rest_[0])) return read_word(lower_case(take_while(rest_, is_letter)));
    if (is_digit(rest_[0])) return read_number();
    dotted_ = dotted_ || rest_[0] == '.';
    fits_ = contains("-/., _", rest_.substr(0, 1));
    rest_.remove_prefix(1);
  }

  void read_number() {
    std::string_view ahead = rest_;
    const std::size_t size = take_while(ahead, is_digit).size();
    if (ahead.starts_with(':')) return read_clock(false);
    fits_ = size <= 4 && count_ < numbers_.size();
    year_first_ = year_first_ || (count_ == 0 && size == 4);
    if (fits_) numbers_[count_++] = digits(1, 4);
  }

  void read_offset() {
    const int sign = rest_[0] == '-' ? -1 : 1;
    rest_.remove_prefix(1);
    const int hours = digits(2, 2);
    take(rest_, ":");
    offset_ = sign * (hours * 3600 + digits(0, 2) * 60);
  }

  void read_word(const std::string& word) {
    constexpr double kNoon = kDaySeconds / 2;
    if (clock_ && (word == "am" || word == "pm")) {
      if (*clock_ >= kNoon) *clock_ -= kNoon;
      if (word == "pm") *clock_ += kNoon;
    } else if (const int month = month_named(word)) {
      month_ = month;
    } else {
      fits_ = word == "t" || word == "z" || word == "utc" || word == "gmt" ||
              number_among(word, "mon,tue,wed,thu,fri,sat,sun") > 0;
    }
  }

  std::optional<double> seconds_on(int year, int month, int day) const {
    if (year < 100) year += year < 70 ? 2000 : 1900;
    const auto date = std::chrono::year(year) / std::min(month, 99) / std::min(day, 99);
    if (!fits_ || !date.ok()) return std::nullopt;
    const auto days = std::chrono::sys_days(date).time_since_epoch().count();
    return static_cast<double>(days) * kDaySeconds + clock_.value_or(0) - offset_;
  }

  std::string_view rest_;
  bool fits_ = true;
  std::array<int, 3> numbers_{};
  std::size_t count_ = 0;
  int month_ = 0;  // where it is named
  bool year_first_ = false;
  bool dotted_ = false;
  std::optional<double> clock_;
  int offset_ = 0;
};

}  // namespace

std::optional<double> parse_date(std::string_view text, DateOrder order) {
  if (text.size() < 6 || text.size() > 60) return std::nullopt;
  return DateParser(text).in_any_order(order);
}

std::optional<double> take_time(std::string_view& text) {
  if (text.size() < 18 || (text[4] != '-' && text[4] != '/')) return std::nullopt;
  DateParser parser(text);
  const int year = parser.digits(4, 4);
  parser.one_of('-', '/');
  const int month = parser.digits(2, 2);
  parser.one_of('-', '/');
  const int day = parser.digits(2, 2);
  parser.one_of(' ', 'T');
  return parser.finish(year, month, day, text);
}

std::optional<double> take_syslog_time(std::string_view& text, int year) {
  if (text.size() < 15 || !is_capital(text[0])) return std::nullopt;
  DateParser parser(text.substr(3));
  parser.spaces();
  const int day = parser.digits(1, 2);
  parser.spaces();
  return parser.finish(year, month_named(text), day, text);
}

std::optional<double> take_short_time(std::string_view& text) {
  DateParser parser(text);
  const int year = 2000 + parser.digits(2, 2);
  const int month = parser.digits(2, 2);
  const int day = parser.digits(2, 2);
  parser.spaces();
  return parser.finish(year, month, day, text);
}

std::string format_date(double seconds, const char* format) {
  constexpr double kEndOfYear9999 = 253402300799;
  const auto time = static_cast<std::time_t>(std::clamp(seconds, 0.0, kEndOfYear9999));
  return fmt::format(fmt::runtime(fmt::format("{{:{}}}", format)), fmt::gmtime(time));
}

}  // namespace headroom
