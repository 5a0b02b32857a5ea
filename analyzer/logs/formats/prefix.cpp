#include "analyzer/logs/formats/prefix.h"

#include <algorithm>
#include <vector>

#include "analyzer/logs/formats/languages.h"
#include "analyzer/logs/limits.h"
#include "base/dates.h"
#include "base/scanning.h"

namespace headroom::analyzer::logs {
namespace {

constexpr std::size_t kLongestProcessId = 10;

bool is_hex(char c) { return is_digit(c) || (c >= 'a' && c <= 'f'); }
bool is_in_name(char c) { return is_alphanumeric(c) || c == '_' || c == '-' || (c & 0x80) != 0; }
char at(std::string_view text, std::size_t place) {
  return place < text.size() ? text[place] : ' ';
}

// %n
std::optional<double> take_epoch(std::string_view& text) {
  const bool fits = text.size() >= 14 && text[10] == '.' && text[0] == '1' &&
                    std::ranges::all_of(text.substr(0, 10), is_digit) && is_digit(text[13]);
  return fits ? take_number(text) : std::nullopt;
}

void find_time(std::string_view prefix, PrefixFields& fields) {
  for (std::size_t start = 0; start < prefix.size(); ++start) {
    if (!is_digit(prefix[start]) || is_digit(at(prefix, start - 1))) continue;
    std::string_view rest = prefix.substr(start);
    fields.at = take_time(rest);
    if (!fields.at) fields.at = take_epoch(rest);
    if (!fields.at) continue;
    // A zone in figures, such as +03, would pass for a process id.
    if (take(rest, " +") || take(rest, " -") || take(rest, " ")) {
      const bool is_offset = rest.data()[-1] != ' ';
      take_while(rest, is_offset ? is_digit : is_capital);
    }
    fields.time = prefix.substr(start, prefix.size() - start - rest.size());
    if (fields.time.ends_with(' ')) fields.time.remove_suffix(1);
    return;
  }
}

// "[123]", also when padded
std::string_view bracketed_number(std::string_view prefix) {
  for (take_until(prefix, "["); !prefix.empty(); take_until(prefix, "[")) {
    take_while(prefix, is_space);
    const std::string_view digits = take_while(prefix, is_digit);
    take_while(prefix, is_space);
    if (!digits.empty() && prefix.starts_with(']')) return digits;
  }
  return {};
}

// The value in "db=store", where the key is one of `keys`.
std::string_view named(std::string_view prefix, std::initializer_list<std::string_view> keys) {
  for (std::size_t equals = prefix.find('='); equals != kNowhere;
       equals = prefix.find('=', equals + 1)) {
    std::size_t start = equals;
    while (start > 0 && is_in_name(prefix[start - 1])) --start;
    if (std::ranges::count(keys, prefix.substr(start, equals - start)) == 0) continue;
    std::string_view value = prefix.substr(equals + 1);
    take(value, "\"");
    return take_while(value, is_in_name);
  }
  return {};
}

// %c, as in 65a1b2c3.1f
std::string_view session_id(std::string_view prefix) {
  constexpr std::size_t kStartDigits = 8;
  for (std::size_t dot = prefix.find('.', kStartDigits); dot != kNowhere;
       dot = prefix.find('.', dot + 1)) {
    const std::size_t start = dot - kStartDigits;
    if (is_alphanumeric(at(prefix, start - 1)) ||
        !std::ranges::all_of(prefix.substr(start, kStartDigits), is_hex)) {
      continue;
    }
    std::string_view rest = prefix.substr(dot + 1);
    const std::size_t size = take_while(rest, is_hex).size();
    if (size > 0) return prefix.substr(start, kStartDigits + 1 + size);
  }
  return {};
}

// The numbers that are no part of the time, an address, a virtual transaction id or a name.
std::vector<std::string_view> bare_numbers(std::string_view prefix, std::string_view time) {
  const auto binds = [](char c) { return is_letter(c) || c == '.' || c == '/' || c == '_'; };
  std::vector<std::string_view> numbers;
  for (std::size_t start = 0; start < prefix.size(); ++start) {
    if (prefix.data() + start == time.data()) start += time.size();
    std::string_view rest = prefix.substr(std::min(start, prefix.size()));
    const std::string_view digits = take_while(rest, is_digit);
    if (digits.empty()) continue;
    const char before = at(prefix, start - 1);
    const bool is_port = before == '(' && is_alphanumeric(at(prefix, start - 2));
    if (!binds(before) && !binds(at(rest, 0)) && !is_port) numbers.push_back(digits);
    start += digits.size() - 1;
  }
  return numbers;
}

std::string_view database_in(std::string_view prefix) {
  if (const auto name = named(prefix, {"db", "database", "dbname", "d"}); !name.empty())
    return name;
  // In "%u@%d". What follows the @ in "%u@%h" or in "%u@%r/%d" is a host.
  prefix = prefix.substr(std::min(prefix.rfind('@'), prefix.size()));
  if (!take(prefix, "@")) return {};
  const std::string_view name = take_while(prefix, is_in_name);
  const char next = at(prefix, 0);
  return next == '.' || next == '/' || next == '(' ? std::string_view() : name;
}

// A process id is never 0. Unlike a line number it recurs from one line to the next, and unlike a
// port or a constant it changes.
int likeness_to_process_id(const std::vector<std::string_view>& values) {
  const auto is_impossible = [](std::string_view value) {
    return value.starts_with('0') || value.size() > kLongestProcessId;
  };
  if (std::ranges::any_of(values, is_impossible)) return 0;
  const bool recurs = std::ranges::adjacent_find(values) != values.end();
  const bool changes = std::ranges::count(values, values.front()) < std::ssize(values);
  if (!changes) return values.front() == "1" ? 0 : 2;
  if (std::ranges::count(values, "1") > 0) return 0;
  return recurs ? 3 : 1;
}

bool is_about_statement(const Header& header) {
  return contains(header.message, "duration: ") || header.message.starts_with("statement: ") ||
         header.message.starts_with("execute ");
}

// Of the lines that clients caused, if there are any: with %q, the others have a shorter prefix.
std::vector<std::string_view> prefixes_in(std::string_view sample, const LineStyle& style) {
  constexpr std::size_t kEnough = 200;
  std::vector<std::string_view> of_clients;
  std::vector<std::string_view> of_others;
  while (!sample.empty() && of_clients.size() < kEnough) {
    const std::optional<Header> header = header_of(take_line(sample), style);
    if (!header) continue;
    const bool is_clients = header->label != Label::log || is_about_statement(*header);
    (is_clients ? of_clients : of_others).push_back(header->prefix);
  }
  return of_clients.empty() ? of_others : of_clients;
}

std::optional<std::size_t> infer_process_number(const std::vector<std::string_view>& prefixes) {
  std::vector<std::vector<std::string_view>> columns;
  for (const std::string_view prefix : prefixes) {
    const PrefixFields fields = fields_of(prefix, {});
    if (!fields.session.empty()) continue;
    const std::vector<std::string_view> numbers = bare_numbers(prefix, fields.time);
    columns.resize(std::max(columns.size(), numbers.size()));
    for (std::size_t n = 0; n < numbers.size(); ++n) columns[n].push_back(numbers[n]);
  }
  std::optional<std::size_t> best;
  int best_likeness = 0;
  for (std::size_t n = 0; n < columns.size() && 2 * columns[n].size() > prefixes.size(); ++n) {
    const int likeness = likeness_to_process_id(columns[n]);
    if (likeness <= best_likeness) continue;
    best = n;
    best_likeness = likeness;
  }
  return best;
}

}  // namespace

std::optional<Header> header_of(std::string_view line, const LineStyle& style) {
  if (line.starts_with('\t')) return std::nullopt;
  const std::string_view start = line.substr(0, kMaxPrefixBytes);
  for (std::size_t colon = start.find(':'); colon != kNowhere; colon = start.find(':', colon + 1)) {
    const bool has_two = at(line, colon + 2) == ' ';
    if (at(line, colon + 1) != ' ' || !(has_two || style.has_one_space)) continue;
    const std::optional<SpelledLabel> found = label_ending(line.substr(0, colon));
    if (!found) continue;
    return Header{line.substr(0, colon - found->spelling.size()), found->label,
                  line.substr(std::min(line.size(), colon + (has_two ? 3 : 2)))};
  }
  return std::nullopt;
}

PrefixFields fields_of(std::string_view prefix, const LineStyle& style) {
  PrefixFields fields{.session = bracketed_number(prefix), .database = database_in(prefix)};
  find_time(prefix, fields);
  if (fields.session.empty()) fields.session = named(prefix, {"pid", "p", "proc", "process"});
  if (fields.session.empty()) fields.session = session_id(prefix);
  if (fields.session.empty() && style.process_number) {
    const std::vector<std::string_view> numbers = bare_numbers(prefix, fields.time);
    if (*style.process_number < numbers.size()) fields.session = numbers[*style.process_number];
  }
  return fields;
}

LineStyle infer_style(std::string_view sample) {
  // Any program may log "ERROR: ", so one space needs better proof than two.
  const auto has = [&](std::string_view text) { return contains(sample, text); };
  LineStyle style{.has_one_space = has("LOG: duration: ") || has("LOG: statement: ") ||
                                   has("LOG: execute ") || has("LOG: connection authorized: ") ||
                                   has("ERROR: canceling statement due to ")};
  if (has("LOG:  ")) style.has_one_space = false;
  style.process_number = infer_process_number(prefixes_in(sample, style));
  return style;
}

std::string infer_prefix(std::string_view sample, const LineStyle& style) {
  const std::vector<std::string_view> prefixes = prefixes_in(sample, style);
  if (prefixes.empty()) return "";
  std::string_view rest = prefixes.back();
  const PrefixFields fields = fields_of(rest, style);
  const auto take_field = [&](std::string_view field) {
    return !field.empty() && rest.data() == field.data() && take(rest, field);
  };
  std::string form;
  while (!rest.empty()) {
    if (take_field(fields.time)) {
      form += !contains(fields.time, ":") ? "%n" : contains(fields.time, ".") ? "%m" : "%t";
    } else if (take_field(fields.session)) {
      form += contains(fields.session, ".") ? "%c" : "%p";
    } else if (take_field(fields.database)) {
      form += "%d";
    } else if (rest[0] == '-' || !is_in_name(rest[0])) {
      if (rest[0] != '.' || !form.ends_with("…")) form += rest[0];
      rest.remove_prefix(1);
    } else if (const auto word = take_while(rest, is_in_name); rest.starts_with('=')) {
      form += word;
    } else if (!form.ends_with("…")) {
      form += "…";
    }
  }
  return form;
}

std::uint64_t session_number(std::string_view id) {
  // A session id ends in its process id, in hexadecimal.
  const std::size_t dot = id.find('.');
  if (dot != kNowhere) id.remove_prefix(dot + 1);
  std::uint64_t number = 0;
  std::from_chars(id.data(), id.data() + id.size(), number, dot == kNowhere ? 10 : 16);
  return number;
}

}  // namespace headroom::analyzer::logs
