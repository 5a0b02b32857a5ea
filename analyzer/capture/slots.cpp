#include "analyzer/capture/slots.h"

#include "base/scanning.h"
#include "sql/quote.h"

namespace headroom::capture {
namespace {

bool starts_negative(Tokens tokens, std::size_t at) {
  if (!tokens[at].is("-") || token_at(tokens, at + 1).kind != Token::Kind::number) return false;
  const Token& before = token_at(tokens, at - 1);
  return before.kind == Token::Kind::symbol
             ? !before.is_any({")", "]"})
             : before.is_any({"select", "then", "else", "when", "and", "or", "between"});
}

// Adds the literal at `at`. False where there is none.
bool take_literal(Tokens tokens, std::size_t at, Slot& slot) {
  if (at >= tokens.size()) return false;
  const bool is_negative = starts_negative(tokens, at);
  if (!is_negative && !tokens[at].is_literal()) return false;
  const Token& token = tokens[is_negative ? at + 1 : at];
  slot.is_number = token.kind == Token::Kind::number;
  slot.values.emplace_back(slot.is_number ? (is_negative ? "-" : "") + std::string(token.text)
                                          : token.value());
  slot.to = at + (is_negative ? 2 : 1);
  return true;
}

void extend_to_list(Tokens tokens, Slot& slot) {
  const Token& bracket = token_at(tokens, slot.from - 1);
  const Token& word = token_at(tokens, slot.from - 2);
  if (!(bracket.is("(") && word.is("in")) && !(bracket.is("[") && word.is("array"))) return;
  Slot list = slot;
  std::size_t next = past_casts(tokens, list.to);
  while (token_at(tokens, next).is(",") && take_literal(tokens, next + 1, list))
    next = past_casts(tokens, list.to);
  if (!token_at(tokens, next).is_any({")", "]"})) return;
  list.list = Slot::List::items;
  slot = std::move(list);
}

void open_array(Tokens tokens, Slot& slot) {
  if (slot.list != Slot::List::none || !slot.values[0]) return;
  const bool is_array = token_at(tokens, past_casts(tokens, slot.to) - 1).is("]") ||
                        (token_at(tokens, slot.from - 1).is("(") &&
                         token_at(tokens, slot.from - 2).is_any({"any", "all", "unnest"}));
  if (!is_array) return;
  const auto elements = is_unknown(slot.values[0]) ? slot.values : elements_of(*slot.values[0]);
  if (!elements) return;
  slot.list = Slot::List::array;
  slot.values = *elements;
}

}  // namespace

std::optional<std::vector<db::Value>> elements_of(std::string_view text) {
  if (!take(text, "{") || !text.ends_with('}') || text.starts_with('{')) return std::nullopt;
  text.remove_suffix(1);
  std::vector<db::Value> elements;
  while (!text.empty()) {
    if (!take(text, "\"")) {
      const std::string_view plain = take_until(text, ",");
      elements.push_back(plain == "NULL" ? db::Value() : db::Value(plain));
      continue;
    }
    std::string& element = *elements.emplace_back("");
    for (; !text.empty() && text[0] != '"'; text.remove_prefix(1)) {
      if (text[0] == '\\' && text.size() > 1) text.remove_prefix(1);
      element += text[0];
    }
    if (!take(text, "\"") || !(text.empty() || take(text, ","))) return std::nullopt;
  }
  return elements;
}

std::size_t past_casts(Tokens tokens, std::size_t at) {
  while (token_at(tokens, at).is(":") && token_at(tokens, at + 1).is(":")) {
    at += 3;
    while (token_at(tokens, at).is(".")) at += 2;
    while (token_at(tokens, at).is_any({"varying", "precision", "with", "without", "time", "zone"}))
      ++at;
    if (token_at(tokens, at).is("[") && token_at(tokens, at + 1).is("]")) at += 2;
  }
  return at;
}

Slotted slots_in(std::string_view sql, db::Parameters parameters) {
  Slotted all{.tokens = scan(sql, Dialect::postgres)};
  const Tokens tokens = all.tokens;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    Slot slot{.from = at, .to = at + 1, .parameter = tokens[at].position()};
    if (slot.parameter > 0 && slot.parameter <= parameters.size()) {
      slot.values = {parameters[slot.parameter - 1]};
    } else if (take_literal(tokens, at, slot)) {
      extend_to_list(tokens, slot);
    } else {
      continue;
    }
    open_array(tokens, slot);
    at = slot.to - 1;
    all.slots.push_back(std::move(slot));
  }
  return all;
}

std::string with_values(const Slotted& statement, db::Parameters parameters) {
  std::string sql;
  for (const Token& token : statement.tokens) {
    if (token.spaced) sql += ' ';
    const std::size_t number = token.position();
    if (number == 0 || number > parameters.size()) {
      sql += token.text;
    } else {
      const db::Value& value = parameters[number - 1];
      sql += ' ' + (value ? sql_string(*value, Dialect::postgres) : "NULL");
    }
  }
  return sql;
}

std::vector<Tokens> parts_of(Tokens tokens) {
  std::vector<Tokens> parts;
  while (!tokens.empty()) {
    const std::size_t size = find_outermost(tokens, {";"});
    if (size > 0) parts.push_back(tokens.first(size));
    tokens = tokens.subspan(std::min(size + 1, tokens.size()));
  }
  return parts;
}

}  // namespace headroom::capture
