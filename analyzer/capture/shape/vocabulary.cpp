#include "analyzer/capture/shape/vocabulary.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/dates.h"
#include "base/scanning.h"
#include "base/text.h"
#include "sql/mask.h"
#include "sql/quote.h"
#include "sql/shapes/state_constants.h"

namespace headroom::capture {
namespace {

using Json = nlohmann::ordered_json;
using Other = std::function<std::string(const std::string&)>;

constexpr int kDeepestDocument = 40;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

// "15 minutes", "30s", "00:15:00".
bool is_quantity(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  constexpr std::size_t kMostDigits = 5;
  bool has_unit = contains(text, ":") && text.size() <= std::string_view("00:00:00").size();
  if (text.size() > kLongest || std::ranges::none_of(text, is_digit)) return false;
  while (!text.empty()) {
    take_while(text, [](char letter) { return contains(" :.+-", {&letter, 1}); });
    const std::string_view digits = take_while(text, is_digit);
    std::string unit = lower_case(take_while(text, is_letter));
    if (digits.size() > kMostDigits || (digits.empty() && unit.empty() && !text.empty()))
      return false;
    if (unit.size() > 2 && unit.ends_with('s')) unit.pop_back();
    if (!is_among(unit,
                  {"",    "us",    "ms",     "s",  "sec",  "second", "millisecond", "microsecond",
                   "m",   "min",   "minute", "h",  "hour", "d",      "day",         "week",
                   "mon", "month", "year",   "kb", "mb",   "gb"})) {
      return false;
    }
    has_unit |= !unit.empty();
  }
  return has_unit;
}

bool is_plain_name(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  return text.size() <= kLongest && std::ranges::all_of(text, [](char letter) {
           return is_letter(letter) || letter == '_' || letter == '/' || letter == '.';
         });
}

// The name before the bracket that the token is in, and how many arguments come before it.
std::pair<const Token&, int> call_of(Tokens tokens, std::size_t at) {
  const std::size_t open = opening_around(tokens, at);
  int commas = 0;
  for (std::size_t next = open + 1; (next += find_outermost(tokens.subspan(next), {","})) < at;
       ++next)
    ++commas;
  return {token_at(tokens, open - 1), commas};
}

bool says_how(Tokens tokens, std::size_t at) {
  if (shapes::is_structure(tokens, at)) return true;
  const std::string text = tokens[at].value();
  const auto [call, argument] = call_of(tokens, at);
  if (call.is_any({"to_char", "to_date", "to_timestamp"}) && argument == 1)
    return text.find_first_not_of("YMDHISUTZOFW124 :-./\"") == std::string::npos;
  const bool is_key = call.is_any({"json_build_object", "jsonb_build_object"}) && argument % 2 == 0;
  return is_plain_name(text) && (is_key || token_at(tokens, at - 1).is_any({"zone", "?"}) ||
                                 (call.is_any({"current_setting", "set_config"}) && argument == 0));
}

Json blanked_part(const Json& part, const Vocabulary& vocabulary, const Other& other) {
  if (part.is_string()) {
    const auto& text = part.get_ref<const std::string&>();
    return vocabulary.is_public(text) ? text : other(text);
  }
  if (part.is_number_float()) return rounded(part.get<double>());
  if (part.is_number())
    return static_cast<std::int64_t>(std::min(rounded(part.get<double>()), 9e18));
  if (!part.is_structured()) return part;
  Json blank = part.is_array() ? Json::array() : Json::object();
  for (const auto& [key, child] : part.items()) {
    if (part.is_array()) {
      blank.push_back(blanked_part(child, vocabulary, other));
    } else {
      const std::string name =
          fmt::format("k{:_<{}}", blank.size(), std::max<std::size_t>(key.size(), 2) - 1);
      blank[vocabulary.is_public(key) ? key : name] = blanked_part(child, vocabulary, other);
    }
  }
  return blank;
}

// Also within a function's body, which must stay a body.
std::string without_passwords(std::string_view sql) {
  const std::vector<Token> tokens = scan(sql, Dialect::postgres);
  const Token& last = token_at(tokens, tokens.size() - 1);
  if (last.kind != Token::Kind::string || !last.text.starts_with('$') ||
      without_secrets(last.text, Dialect::postgres) == last.text)
    return without_secrets(sql, Dialect::postgres);
  const std::string_view mark = last.text.substr(0, last.text.find('$', 1) + 1);
  std::string body;
  const std::string whole = last.value();
  for (const Token& token : scan(whole, Dialect::postgres))
    body += (token.spaced ? " " : "") + std::string(token.text);
  return fmt::format("{0}{1}{2}{1}",
                     without_secrets({sql.data(), last.text.data()}, Dialect::postgres), mark,
                     without_secrets(body, Dialect::postgres));
}

// Empty where it is none, or nests deeper than we follow.
std::optional<Json> document_in(std::string_view text) {
  const std::string_view start = trimmed(text);
  if (!start.starts_with('{') && !start.starts_with('[')) return std::nullopt;
  bool is_deep = false;
  Json document = Json::parse(
      text,
      [&](int depth, Json::parse_event_t, Json&) { return !(is_deep |= depth > kDeepestDocument); },
      false);
  if (is_deep || !document.is_structured()) return std::nullopt;
  return document;
}

// What sorts after one public value and before the next, with anything added. Either may be empty.
std::string start_between(const std::string& before, const std::string& after) {
  if (before.empty()) return after.empty() ? "t" : "0";
  const auto shared =
      static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  for (std::size_t at = shared; at < before.size(); ++at) {
    std::string start = before.substr(0, at) + static_cast<char>(before[at] + 1);
    if (is_alphanumeric(start.back()) &&
        (after.empty() || (start < after && !after.starts_with(start))))
      return start;
  }
  return before;
}

// A digit is in each, so that none passes for a state and enters advice. One that is too short for
// its rank keeps its width, and loses its place.
std::string token_for(const std::string& value, const std::string& ranked, std::size_t serial,
                      std::size_t rank_in_width) {
  constexpr std::size_t kLetters = 26;
  if (is_uuid(value)) return fmt::format("{:08x}-0000-4000-8000-000000000000", serial);
  if (value.size() >= ranked.size()) return fmt::format("{:_<{}}", ranked, value.size());
  std::string token(std::max<std::size_t>(value.size(), 2), 'a');
  for (std::size_t at = token.size(); at-- > 1; rank_in_width /= kLetters)
    token[at] = static_cast<char>('a' + rank_in_width % kLetters);
  return std::to_string(rank_in_width) + token.substr(1);
}

}  // namespace

double rounded(double number, int digits) {
  return std::isfinite(number)
             ? std::strtod(fmt::format("{:.{}g}", number, digits).c_str(), nullptr)
             : 0;
}

std::optional<double> number_in(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_whole = error == std::errc() && end == text.data() + text.size();
  return is_whole && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::optional<double> time_in(std::string_view text) {
  constexpr std::size_t kDateBytes = 10;
  if (text.size() < kDateBytes || text[4] != '-' || text[7] != '-' || !is_digit(text[0]))
    return std::nullopt;
  return parse_date(text);
}

bool is_uuid(std::string_view text) {
  constexpr std::size_t kBytes = 36;
  return text.size() == kBytes && text[8] == '-' && text[13] == '-' &&
         text.find_first_not_of("0123456789abcdefABCDEF-") == kNowhere;
}

bool is_document(std::string_view text) { return document_in(text).has_value(); }

Vocabulary::Vocabulary(const std::vector<db::SchemaPart>& schema)
    : allowed_{"true",      "false", "null",   "on",    "off",    "UTC",    "utc",     "hex",
               "base64",    "UTF8",  "object", "array", "string", "number", "boolean", "infinity",
               "-infinity", "epoch", "now",    "{}",    "[]",     "sha256", "md5"} {
  for (const db::SchemaPart& part : schema)
    allow_code(without_passwords(part.sql), part.holds == db::SchemaPart::Holds::code, 0);
}

// A function's body is a string, and so is the SQL that it builds.
void Vocabulary::allow_code(std::string_view sql, bool with_strings, int depth) {
  constexpr int kDeepest = 2;
  const std::vector<Token> tokens = scan(sql, Dialect::postgres);
  allow_words_of(tokens);
  for (const Token& token : tokens) {
    if (!with_strings || token.kind != Token::Kind::string) continue;
    allow(token.value());
    if (depth < kDeepest && contains(token.text, " ")) allow_code(token.value(), true, depth + 1);
  }
}

void Vocabulary::allow_words_of(Tokens tokens) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (token.is_name() || (token.kind == Token::Kind::string && says_how(tokens, at)))
      allow(token.value());
    if (token.kind == Token::Kind::word) allow(std::string(token.text));
  }
}

bool Vocabulary::is_public(const std::string& value) const {
  constexpr std::size_t kLongestNumber = 12;
  if (value.size() <= 1) return value.empty() || value[0] >= ' ';
  if (allowed_.contains(value)) return true;
  if (const std::optional<double> number = number_in(value))
    return rounded(*number) == *number && value.size() <= kLongestNumber;
  if (is_quantity(value)) return true;
  // The name of a relation, as nextval() takes it.
  std::string name = value;
  std::erase(name, '"');
  const std::size_t dot = name.find('.');
  return allowed_.contains(name.substr(0, dot)) &&
         (dot == std::string::npos || allowed_.contains(name.substr(dot + 1)));
}

std::string Vocabulary::blanked(std::string_view document, const Other& other) const {
  const std::optional<Json> whole = document_in(document);
  return whole ? blanked_part(*whole, *this, other)
                     .dump(-1, ' ', false, Json::error_handler_t::replace)
               : "";
}

std::string Vocabulary::with_values_as(const db::SchemaPart& part, const Other& other) const {
  std::string sql = without_passwords(part.sql);
  if (part.holds == db::SchemaPart::Holds::code) return sql;
  const std::vector<Token> tokens = scan(sql, Dialect::postgres);
  std::string text;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].kind != Token::Kind::string) continue;
    const std::string value = tokens[at].value();
    const bool is_cast = token_at(tokens, at + 1).is(":");
    const Token& type = token_at(tokens, at + 3);
    const bool is_text = is_cast ? type.is_any({"text", "character", "bpchar", "uuid", "citext"}) &&
                                       !token_at(tokens, at + 4).is("[")
                                 : !time_in(value) && !number_in(value);
    const bool is_json = is_cast && type.is_any({"json", "jsonb"}) && is_document(value);
    if (is_public(value) || (!is_text && !is_json)) continue;
    const auto start = static_cast<std::size_t>(tokens[at].text.data() - sql.data());
    text += sql.substr(copied, start - copied);
    text += sql_string(is_json ? blanked(value, other) : other(value), Dialect::postgres);
    copied = start + tokens[at].text.size();
  }
  return text + sql.substr(copied);
}

void Vocabulary::note_values_in(const db::SchemaPart& part) {
  with_values_as(part, [&](const std::string& value) {
    note(value);
    return value;
  });
}

std::string Vocabulary::masked(const db::SchemaPart& part) {
  return with_values_as(part, [&](const std::string& value) { return token_of(value); });
}

void Vocabulary::give_tokens() {
  std::map<std::size_t, std::size_t> by_width;
  std::set<std::string> given;
  std::size_t serial = 0;
  std::string before;
  for (auto from = tokens_.begin(); from != tokens_.end();) {
    const auto to =
        std::find_if(from, tokens_.end(), [&](const auto& one) { return is_public(one.first); });
    const std::string after = to == tokens_.end() ? "" : to->first;
    const std::string start = start_between(before, after);
    const std::size_t digits = std::to_string(std::distance(from, to)).size();
    for (std::size_t rank = 1; from != to; ++from, ++rank) {
      auto& [value, token] = *from;
      token = token_for(value, fmt::format("{}{:0{}}", start, rank, digits), ++serial,
                        by_width[value.size()]++);
      while (is_public(token) || !given.insert(token).second) token += '_';
    }
    before = after;
    if (from != tokens_.end()) ++from;
  }
}

std::string Vocabulary::token_of(const std::string& value) {
  if (is_public(value)) return value;
  if (!std::exchange(has_tokens_, true)) give_tokens();
  return tokens_.at(value);
}

}  // namespace headroom::capture
