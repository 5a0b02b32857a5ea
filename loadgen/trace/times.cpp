#include "loadgen/trace/times.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <string>

#include "loadgen/trace/values.h"
#include "model/text.h"

namespace headroom::loadgen::trace {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";

std::string_view take(std::string_view& text, std::string_view allowed) {
  const std::string_view run = text.substr(0, text.find_first_not_of(allowed));
  text.remove_prefix(run.size());
  return run;
}

// From 1, or 0 if `word` starts with none of the three-letter `names`.
int number_of(std::string_view word, std::string_view names) {
  const std::size_t at = word.size() < 3 ? std::string_view::npos : names.find(word.substr(0, 3));
  return at == std::string_view::npos ? 0 : static_cast<int>(at / 4) + 1;
}

// Reads the parts of a date and time in whatever order they come, from text in lower case.
class DateReader {
 public:
  explicit DateReader(std::string_view text) : text_(text) {}

  std::optional<double> read(DateOrder order) {
    while (!text_.empty()) {
      if (!read_part()) return std::nullopt;
    }
    const auto date = calendar_date(order);
    if (!date || !date->ok()) return std::nullopt;
    const auto days = std::chrono::sys_days(*date).time_since_epoch().count();
    return static_cast<double>(days) * 86'400 + clock_.value_or(0) - offset_;
  }

 private:
  bool read_part() {
    if (clock_ && (text_[0] == '+' || text_[0] == '-')) return read_offset();
    if (const auto word = take(text_, kLetters); !word.empty()) return read_word(word);
    if (text_.find_first_not_of(kDigits) > 0) return read_number();
    dotted_ = dotted_ || text_[0] == '.';
    const bool is_mark = std::string_view("-/., _").find(text_[0]) != std::string_view::npos;
    text_.remove_prefix(1);
    return is_mark;
  }

  bool read_number() {
    const std::size_t size = std::min(text_.find_first_not_of(kDigits), text_.size());
    if (text_.substr(size).starts_with(':')) return read_clock();
    if (size > 4 || count_ == numbers_.size()) return false;
    year_first_ = year_first_ || (count_ == 0 && size == 4);
    numbers_[count_++] = static_cast<int>(parse_digits(take(text_, kDigits)).value_or(0));
    return true;
  }

  bool read_clock() {
    if (clock_) return false;
    const std::string_view text = take(text_, "0123456789:.");
    clock_ = parse_run_time(text);
    if (clock_ && std::ranges::count(text, ':') == 1) *clock_ *= 60;
    return clock_ && *clock_ <= 86'400;
  }

  bool read_offset() {
    const int sign = text_[0] == '-' ? -1 : 1;
    text_.remove_prefix(1);
    std::string digits(take(text_, "0123456789:"));
    std::erase(digits, ':');
    if (digits.size() != 2 && digits.size() != 4) return false;
    digits.resize(4, '0');
    const auto value = static_cast<int>(parse_digits(digits).value_or(0));
    offset_ = sign * (value / 100 * 3600 + value % 100 * 60);
    return true;
  }

  bool read_word(std::string_view word) {
    constexpr double kNoon = 12 * 3600;
    if (clock_ && (word == "am" || word == "pm")) {
      if (*clock_ >= kNoon) *clock_ -= kNoon;
      if (word == "pm") *clock_ += kNoon;
      return true;
    }
    if (const int month = number_of(word, "jan feb mar apr may jun jul aug sep oct nov dec")) {
      month_ = month;
      return true;
    }
    return word == "t" || word == "z" || word == "utc" || word == "gmt" ||
           number_of(word, "mon tue wed thu fri sat sun") > 0;
  }

  std::optional<std::chrono::year_month_day> calendar_date(DateOrder order) const {
    const auto date = [](int year, int month, int day) {
      if (year < 100) year += year < 70 ? 2000 : 1900;
      return std::chrono::year(year) / std::min(month, 99) / std::min(day, 99);
    };
    const auto [first, second, third] = numbers_;
    if (count_ != (month_ > 0 ? 2 : 3)) return std::nullopt;
    if (month_ > 0) return year_first_ ? date(first, month_, second) : date(second, month_, first);
    if (year_first_) return date(first, second, third);
    if (dotted_ || first == second || order == DateOrder::day_first)
      return date(third, second, first);
    if (order == DateOrder::month_first) return date(third, first, second);
    return std::nullopt;
  }

  std::string_view text_;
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
  const std::string lower = lower_case(text);
  return DateReader(lower).read(order);
}

double seconds_of_timestamp(double count) {
  constexpr double kLatest = 1e11;  // the year 5138 in seconds, and 1973 in milliseconds
  for (const double per_second : {1.0, 1e3, 1e6}) {
    if (count < kLatest * per_second) return count / per_second;
  }
  return count / 1e9;
}

}  // namespace headroom::loadgen::trace
