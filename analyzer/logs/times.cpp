#include "analyzer/logs/times.h"

#include <chrono>

#include "analyzer/logs/scanning.h"
#include "model/digest.h"

namespace headroom::analyzer::logs {
namespace {

// Reads the parts of a time in turn. Once one is wrong, the whole is.
class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  int digits(std::size_t least, std::size_t most) {
    int number = 0;
    std::size_t count = 0;
    for (; count < most && count < rest_.size() && is_digit(rest_[count]); ++count) {
      number = number * 10 + (rest_[count] - '0');
    }
    rest_.remove_prefix(count);
    fits_ = fits_ && count >= least;
    return number;
  }

  void one_of(char one, char other) {
    fits_ = fits_ && !rest_.empty() && (rest_[0] == one || rest_[0] == other);
    if (fits_) rest_.remove_prefix(1);
  }

  void spaces() { fits_ = !take_while(rest_, is_space).empty() && fits_; }

  // Reads the time of day, and moves `text` past it.
  std::optional<double> finish(int year, int month, int day, std::string_view& text) {
    namespace chrono = std::chrono;
    const int hour = digits(1, 2);
    one_of(':', ':');
    const int minute = digits(2, 2);
    one_of(':', ':');
    double second = digits(2, 2);
    const chrono::year_month_day date{chrono::year(year), chrono::month(month), chrono::day(day)};
    if (!fits_ || !date.ok()) return std::nullopt;
    if (take(rest_, ".")) {
      double place = 1;
      for (const char digit : take_while(rest_, is_digit)) second += (digit - '0') * (place *= 0.1);
    }
    text = rest_;
    const auto days = static_cast<double>(chrono::sys_days(date).time_since_epoch().count());
    return days * 86400 + hour * 3600 + minute * 60 + second;
  }

 private:
  std::string_view rest_;
  bool fits_ = true;
};

}  // namespace

std::optional<double> take_time(std::string_view& text) {
  if (text.size() < 18 || (text[4] != '-' && text[4] != '/')) return std::nullopt;
  TimeReader reader(text);
  const int year = reader.digits(4, 4);
  reader.one_of('-', '/');
  const int month = reader.digits(2, 2);
  reader.one_of('-', '/');
  const int day = reader.digits(2, 2);
  reader.one_of(' ', 'T');
  return reader.finish(year, month, day, text);
}

std::optional<double> take_syslog_time(std::string_view& text) {
  if (text.size() < 15 || !is_capital(text[0])) return std::nullopt;
  const std::size_t place =
      std::string_view("JanFebMarAprMayJunJulAugSepOctNovDec").find(text.substr(0, 3));
  if (place == kNowhere) return std::nullopt;
  TimeReader reader(text.substr(3));
  reader.spaces();
  const int day = reader.digits(1, 2);
  reader.spaces();
  return reader.finish(kUnknownYear, static_cast<int>(place / 3 + 1), day, text);
}

std::optional<double> take_short_time(std::string_view& text) {
  TimeReader reader(text);
  const int year = 2000 + reader.digits(2, 2);
  const int month = reader.digits(2, 2);
  const int day = reader.digits(2, 2);
  reader.spaces();
  return reader.finish(year, month, day, text);
}

}  // namespace headroom::analyzer::logs
