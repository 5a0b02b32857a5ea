#include "analyzer/capture/statement_text.h"

namespace headroom::capture {

std::string script_text(const Slotted& statement, const std::vector<std::string>& values) {
  constexpr std::size_t kWidth = 100;
  const Tokens tokens = statement.tokens;
  std::string text;
  std::size_t line_start = 0;
  std::size_t slot = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    const Token& before = token_at(tokens, at - 1);
    std::string word(token.is(";") ? "\\;" : token.text);
    if (slot < statement.slots.size() && statement.slots[slot].from == at) {
      if (statement.slots[slot].parameter == 0) word = values[slot];
      at = statement.slots[slot++].to - 1;
    }
    const std::size_t width = text.size() - line_start;
    const bool starts_clause =
        token.is_any({"from", "where", "set", "values", "returning", "order", "group", "union"}) &&
        width > kWidth / 3;
    // A lone colon, as in a slice, must not seem to start a variable.
    const bool is_apart =
        token.spaced ||
        (text.ends_with(':') && !text.ends_with("::") && !token.is_any({":", "="})) ||
        (word.starts_with(':') && word.size() > 1 && before.is_name());
    if (before.is(";") ||
        (is_apart && (starts_clause || width + word.size() > kWidth) && !text.empty())) {
      text += before.is(";") ? "\n" : "\n  ";
      line_start = text.size();
    } else if (is_apart && !text.empty()) {
      text += ' ';
    }
    text += word;
  }
  return text + ';';
}

std::string cast_of(const Slotted& statement, const Slot& slot) {
  const Tokens tokens = statement.tokens;
  const std::size_t end = past_casts(tokens, slot.to);
  if (end > slot.to)
    return token_at(tokens, end - 1).is("]") ? "[]" : token_at(tokens, slot.to + 2).value();
  if (token_at(tokens, slot.from - 2).is("cast")) return token_at(tokens, slot.to + 1).value();
  const Token& before = token_at(tokens, slot.from - 1);
  return before.is_any({"interval", "timestamp", "timestamptz", "date"}) ? before.value() : "";
}

}  // namespace headroom::capture
