#include "advisors/wording.h"

#include <cmath>

#include "base/text.h"
#include "sql/abridge.h"

namespace headroom::advisors {
namespace {

double decade_of(double value) { return std::pow(10, std::floor(std::log10(value))); }

}  // namespace

std::string cited(std::string_view sql) { return "'" + abridged(sql) + "'"; }

std::string cited(const Statement& statement) {
  const bool has_place = !statement.name.empty() && !statement.logged;
  return cited(statement.sql) + (has_place ? " (" + statement.name + ")" : "");
}

double round_up(double value) {
  if (value <= 1) return 1;
  const double decade = decade_of(value);
  for (const double step : {1, 2, 5}) {
    if (step * decade >= value) return step * decade;
  }
  return 10 * decade;
}

double round_down(double value) {
  if (value <= 1) return 1;
  const double decade = decade_of(value);
  for (const double step : {5, 2}) {
    if (step * decade <= value) return step * decade;
  }
  return decade;
}

}  // namespace headroom::advisors
