#include "advisors/wording.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "model/text.h"
#include "sql/abridge.h"

namespace headroom::advisors {
namespace {

bool is_control(char letter) { return static_cast<unsigned char>(letter) < ' '; }

double decade_of(double value) { return std::pow(10, std::floor(std::log10(value))); }

}  // namespace

std::string cited(std::string_view sql) { return "'" + abridged(sql) + "'"; }

std::string cited(const Statement& statement) {
  const bool has_place = !statement.name.empty() && !statement.logged;
  return cited(statement.sql) + (has_place ? " (" + statement.name + ")" : "");
}

std::string sql_name(std::string_view name, Dialect dialect) {
  if (dialect != Dialect::postgres) {
    const char quote = dialect == Dialect::mariadb ? '`' : '"';
    std::string quoted(1, quote);
    for (const char letter : name) quoted.append(letter == quote ? 2 : 1, letter);
    return quoted + quote;
  }
  // A crontab gives the backslash a meaning of its own, so it is escaped too.
  const auto needs_escape = [](char letter) { return is_control(letter) || letter == '\\'; };
  std::string quoted = std::ranges::any_of(name, needs_escape) ? "U&\"" : "\"";
  for (const char letter : name) {
    if (needs_escape(letter)) {
      quoted += fmt::format("\\{:04X}", static_cast<int>(letter));
    } else {
      quoted.append(letter == '"' ? 2 : 1, letter);
    }
  }
  return quoted + '"';
}

std::string sql_name(const Relation& relation, Dialect dialect) {
  const std::string name = sql_name(relation.name, dialect);
  return relation.schema.empty() ? name : sql_name(relation.schema, dialect) + "." + name;
}

std::string sql_names(const std::vector<std::string>& names, Dialect dialect) {
  std::vector<std::string> quoted;
  quoted.reserve(names.size());
  for (const std::string& name : names) quoted.push_back(sql_name(name, dialect));
  return joined(quoted);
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
