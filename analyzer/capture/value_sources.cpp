#include "analyzer/capture/value_sources.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/scanning.h"
#include "base/text.h"
#include "sql/quote.h"

namespace headroom::capture {
namespace {

constexpr std::size_t kLongestNamed = 200;
constexpr std::size_t kMostChoices = 30;

std::string stem_for(const Use& use) {
  std::string stem;
  for (const char letter : use.column ? use.column->name : "value")
    stem += is_alphanumeric(letter) ? lowered(letter) : '_';
  return is_digit(stem.front()) ? "v" + stem : stem;
}

// A backslash or a line break would not survive on a command's line.
bool fits_a_line(const std::string& value) {
  return std::ranges::none_of(value, [](char letter) { return letter == '\n' || letter == '\r'; });
}

std::string plain_number(double number) {
  return number == std::floor(number) ? fmt::format("{:.0f}", number) : fmt::format("{}", number);
}

// The middle four fifths.
std::pair<double, double> usual_range(std::vector<double> values) {
  std::ranges::sort(values);
  return {values[values.size() / 10], values[values.size() - 1 - values.size() / 10]};
}

}  // namespace

const TableShape* Knowledge::shape_of(const db::SourceTable* table) const {
  const auto found =
      table ? std::ranges::find(store.tables, table->name, &TableShape::name) : store.tables.end();
  return found == store.tables.end() || !found->unreadable.empty() ? nullptr : &*found;
}

const ColumnShape* Knowledge::shape_of(const Use& use) const {
  const TableShape* table = shape_of(use.table);
  return table ? table->find(use.column->name) : nullptr;
}

bool Knowledge::is_listed(const std::string& value, const Use& use) const {
  const auto has_it = [&](const ColumnShape& column) {
    return std::ranges::any_of(column.common, [&](const auto& one) { return one.first == value; });
  };
  if (use.column) return shape_of(use) && has_it(*shape_of(use));
  return std::ranges::any_of(store.tables, [&](const TableShape& table) {
    return std::ranges::any_of(table.columns, has_it);
  });
}

std::string ValueSources::new_variable(const Use& use) {
  std::string stem = stem_for(use);
  if (is_digit(stem.back())) stem += 'v';  // such names are for the values of capture.toml
  std::string name = stem;
  for (int copy = 2; !names_.insert(name).second; ++copy)
    name = stem + (stem.ends_with('_') ? "v" : "") + std::to_string(copy);
  return ":" + name;
}

std::string ValueSources::define(const Use& use, std::string_view command,
                                 std::string_view arguments) {
  std::string variable = new_variable(use);
  add(fmt::format("\\{} {} {}", command, variable, arguments));
  return variable;
}

// It is looked up where that is cheapest and surest: in a small table that lists all its values.
std::string ValueSources::named(const std::string& value, const Use& use) {
  const auto [known, is_new] = known_.value_names.try_emplace(value);
  if (!is_new) return ":" + known->second;
  NamedValue entry{.token = value};
  std::pair<bool, double> best{true, HUGE_VAL};
  Use home = use;
  for (const TableShape& table : known_.store.tables) {
    for (const ColumnShape& column : table.columns) {
      const auto found =
          std::ranges::find(column.common, value, [](const auto& one) { return one.first; });
      if (found == column.common.end() || std::pair(column.has_others(), table.rows) >= best)
        continue;
      best = {column.has_others(), table.rows};
      const bool is_whole = !column.has_others();
      entry = {value,
               table.name,
               column.name,
               is_whole ? static_cast<int>(found - column.common.begin()) + 1 : 0,
               is_whole ? static_cast<int>(column.common.size()) : 0,
               found->second};
    }
  }
  const db::SourceColumn by_name{.name = entry.column};
  if (!use.column && !entry.column.empty()) home.column = &by_name;
  for (int number = 1; known->second.empty() || known_.values.contains(known->second); ++number)
    known->second = fmt::format("{}_{}", stem_for(home), number);
  known_.values[known->second] = std::move(entry);
  known_.vocabulary.note(value);
  return ":" + known->second;
}

std::string ValueSources::document(const std::string& value, const Use& use) {
  constexpr char kMark = '\x7f';  // JSON writes it as it is
  constexpr std::size_t kLongestBlank = 80;
  constexpr std::size_t kMostVariables = 200;
  std::size_t variables = 0;
  const std::string blank = known_.vocabulary.blanked(value, [&](const std::string& text) {
    const std::optional<double> time = time_in(text);
    const bool is_listed = known_.is_listed(text);
    if ((!time && !is_listed && !is_uuid(text) && text.size() <= kLongestBlank) ||
        ++variables > kMostVariables)
      return std::string(text.size(), 'x');
    const double middle = *known_.traffic.recording.began_at + known_.traffic.seconds / 2;
    const SlotValues seen{.offsets = {time.value_or(0) - middle}};
    return kMark +
           (time        ? *clock(text, seen, {})
            : is_listed ? named(text, {})
                        : made_up(text, {})) +
           kMark;
  });
  std::vector<std::string> pieces;
  bool is_text = true;
  for (std::string_view rest = blank; !rest.empty(); is_text = !is_text) {
    const std::string_view piece = take_until(rest, {&kMark, 1});
    pieces.push_back(is_text ? in_quotes(piece, '\'') : std::string(piece));
  }
  return pieces.size() == 1 ? pieces.front() : define(use, "join", joined(pieces, " "));
}

std::string ValueSources::made_up(const std::string& value, const Use& use) {
  if (is_document(value)) return document(value, use);
  if (is_uuid(value)) return define(use, "new", value[14] == '7' ? "ordered_uuid" : "uuid");
  if (value.starts_with("\\x"))
    return define(use, "new", fmt::format("bytes {}", value.size() / 2 - 1));
  const bool is_json = use.column && use.column->kind == ColumnShape::Kind::json;
  if (is_json)
    return in_quotes('"' + std::string(std::min(value.size(), kLongestNamed), 'x') + '"', '\'');
  return define(use, "new", fmt::format("text {}", value.size()));
}

// An array, a JSON path or an interval, which a token could not stand for. Else empty.
std::optional<std::string> ValueSources::in_its_own_syntax(const std::string& value) {
  if (value.starts_with("$.") || value.starts_with("$ ") || value.starts_with("$[") ||
      value.starts_with("lax $") || value.starts_with("strict $"))
    return "'$'";
  if (const auto elements = is_document(value) ? std::nullopt : elements_of(value)) {
    std::vector<std::string> arguments;
    arguments.reserve(elements->size());
    for (const db::Value& element : *elements) arguments.push_back(constant(element, false, {}));
    return define({}, "array", joined(arguments, " "));
  }
  std::string_view unit = value;
  const std::optional<double> number = number_in(take_while(unit, is_digit));
  if (!number || !unit.starts_with(' ') || !known_.vocabulary.is_public("1" + std::string(unit)))
    return std::nullopt;
  return in_quotes(plain_number(rounded(*number)) + std::string(unit), '\'');
}

std::string ValueSources::constant(const db::Value& value, bool is_number, const Use& use) {
  if (!value) return "NULL";
  if (known_.vocabulary.is_public(*value) && fits_a_line(*value))
    return is_number ? *value : in_quotes(*value, '\'');
  const bool is_text = use.column && use.column->kind == ColumnShape::Kind::text;
  if (const std::optional<double> number = number_in(*value); number && (is_number || !is_text)) {
    const std::string near = plain_number(std::clamp(rounded(*number), -9e18, 9e18));
    return is_number ? near : in_quotes(near, '\'');
  }
  if (const auto valid = is_text ? std::nullopt : in_its_own_syntax(*value)) return *valid;
  const bool takes_token = !use.column || is_text || use.column->kind == ColumnShape::Kind::uuid;
  const bool is_plain =
      value->size() <= kLongestNamed && !is_document(*value) && !value->starts_with("\\x");
  return takes_token && (is_plain || known_.is_listed(*value, use)) ? named(*value, use)
                                                                    : made_up(*value, use);
}

std::optional<std::string> ValueSources::clock(const db::Value& value, const SlotValues& seen,
                                               const Use& use) {
  constexpr std::size_t kDateBytes = 10;
  constexpr double kNearSeconds = 2 * 365 * kSecondsPerDay;
  const auto define_clock = [&](std::vector<double> offsets, std::string_view unit) {
    const auto [low, high] = usual_range(std::move(offsets));
    const auto shown = [](double seconds) {
      return plain_number(rounded(std::round(seconds * 1000) / 1000));
    };
    return define(use, "clock", fmt::format("{} {}{}", shown(low), shown(high), unit));
  };
  if (!value) return std::nullopt;
  if (is_unknown(value)) {
    const bool is_time = use.column && use.column->kind == ColumnShape::Kind::time;
    return is_time ? std::optional(define_clock({0}, "")) : std::nullopt;
  }
  if (!seen.offsets.empty() && time_in(*value)) {
    std::vector<double> offsets = seen.offsets;
    for (double& offset : offsets) offset -= known_.forms.clock_skew();
    return define_clock(std::move(offsets), value->size() == kDateBytes ? " date" : "");
  }
  const double middle = *known_.traffic.recording.began_at + known_.traffic.seconds / 2;
  const std::optional<double> number = number_in(*value);
  const ColumnShape* column = known_.shape_of(use);
  if (!number || !seen.varies() || (column && column->per_second == 0 && column->has_others()))
    return std::nullopt;
  for (const auto& [per_second, unit] :
       {std::pair(1.0, " seconds"), {1e3, " milliseconds"}, {1e6, " microseconds"}}) {
    const double offset = *number / per_second - middle;
    if (std::abs(offset) < kNearSeconds)
      return define_clock({std::abs(offset) < known_.traffic.seconds ? 0 : offset}, unit);
  }
  return std::nullopt;
}

std::string ValueSources::new_key(const std::string& value, const Use& use) {
  constexpr std::size_t kUsualWidth = 24;
  constexpr std::size_t kLeastWidth = 8;
  if (use.column->kind == ColumnShape::Kind::integer || use.column->kind == ColumnShape::Kind::real)
    return define(use, "new",
                  fmt::format("number {} {}", use.table->name,
                              sql_name(use.column->name, Dialect::postgres)));
  if (is_uuid(value)) return made_up(value, use);
  if (use.column->kind == ColumnShape::Kind::uuid) return define(use, "new", "uuid");
  const std::size_t width = is_unknown(value) ? kUsualWidth : std::max(value.size(), kLeastWidth);
  const auto longest = static_cast<std::size_t>(use.column->longest);
  return define(use, "new", fmt::format("text {}", longest > 0 ? std::min(width, longest) : width));
}

bool ValueSources::are_few(const SlotValues& seen, const Use& use) const {
  const auto can_be_chosen = [&](const auto& one) {
    const db::Value& choice = one.first;
    return !choice || known_.vocabulary.is_public(*choice) ||
           (choice->size() < kLongestNamed && !number_in(*choice) && !is_document(*choice) &&
            !time_in(*choice) &&
            (known_.is_listed(*choice, use) || 2 * seen.counts.size() <= seen.seen));
  };
  return seen.counts.size() <= kMostChoices && std::ranges::all_of(seen.counts, can_be_chosen);
}

std::string ValueSources::varying(const db::Value& value, bool is_number, const SlotValues& seen,
                                  const Use& use) {
  if (are_few(seen, use)) {
    std::vector<std::string> choices;
    choices.reserve(seen.counts.size());
    for (const auto& [choice, count] : seen.counts)
      choices.push_back(fmt::format("{} {}", constant(choice, is_number, use), count));
    return define(use, "choose", joined(choices, "  "));
  }
  std::vector<double> numbers;
  bool are_whole = true;
  for (const auto& [one, count] : seen.counts) {
    if (const auto number = one ? number_in(*one) : std::nullopt) {
      numbers.push_back(std::clamp(rounded(*number), -9e18, 9e18));
      are_whole &= !contains(*one, ".");
    }
  }
  if (value && number_in(*value) && !numbers.empty()) {
    const auto [low, high] = std::ranges::minmax(numbers);
    return define(
        use, "number",
        fmt::format("{} {}{}", plain_number(low), plain_number(high), are_whole ? "" : " real"));
  }
  return !value || known_.vocabulary.is_public(*value) ? constant(value, is_number, use)
                                                       : made_up(*value, use);
}

std::string ValueSources::guess(const std::string& cast, bool is_parameter) {
  if (cast == "uuid") return define({}, "new", "uuid");
  if (cast == "int" && is_parameter) return define({}, "number", "1 100");
  if (cast.starts_with("timestamp") || cast == "date") return define({}, "clock", "0 0");
  if (cast.starts_with("json") || cast == "[]") return "'{}'";
  if (cast.starts_with("bool")) return "'false'";
  if (cast == "interval") return "'1 day'";
  return is_parameter ? "NULL" : "'1'";
}

}  // namespace headroom::capture
