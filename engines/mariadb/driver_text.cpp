#include "engines/mariadb/driver_text.h"

#include <algorithm>

#include <fmt/format.h>

#include "sql/tokens.h"

namespace headroom::mariadb {
namespace {

bool is_compound(Tokens tokens) {
  return token_at(tokens, 0).is_any({"if", "for", "while", "loop", "repeat", "case"});
}

bool is_misjudged(Tokens tokens) {
  const Token& first = token_at(tokens, 0);
  const Token& second = token_at(tokens, 1);
  if (first.is("set")) return second.is("statement");
  if (first.is("alter")) return find_outermost(tokens, {"partition"}) < tokens.size();
  if (first.is("do")) return text_of(tokens).size() < 5;  // it refuses so short a text
  return first.is_any(
      {"values", "optimize", "repair", "cache", "xa", "help", "prepare", "execute", "deallocate"});
}

}  // namespace

std::vector<std::string> statements_in(const std::string& sql) {
  if (sql.find(';') == std::string::npos) return {sql};
  const std::vector<Token> tokens = scan(sql, Dialect::mariadb);
  const bool has_body =
      has_word(tokens, {"procedure", "function", "trigger", "event", "atomic", "package"});
  if (has_body || is_compound(tokens) || sql.find("/*!") != std::string::npos) return {sql};
  std::vector<std::string> statements;
  for (Tokens rest = tokens; !rest.empty();) {
    const std::size_t end = find_outermost(rest, {";"});
    if (end > 0) statements.emplace_back(text_of(rest.first(end)));
    rest = rest.subspan(std::min(end + 1, rest.size()));
  }
  return statements;
}

std::optional<std::string> shielded(const std::string& sql) {
  const std::vector<Token> tokens = scan(sql, Dialect::mariadb);
  const Token& first = token_at(tokens, 0);
  if (first.is("begin")) return std::nullopt;
  const bool needs_block = is_compound(tokens) || is_misjudged(tokens);
  // The tokens' text could end inside a comment that is run.
  if (needs_block && sql.find("/*!") == std::string::npos)
    return fmt::format("BEGIN NOT ATOMIC {}; END", text_of(tokens));
  if (needs_block || has_word(tokens, {";"})) {
    const std::vector<unsigned char> bytes(sql.begin(), sql.end());
    return fmt::format("BEGIN NOT ATOMIC EXECUTE IMMEDIATE convert(x'{:02x}' USING utf8mb4); END",
                       fmt::join(bytes, ""));
  }
  if (first.is_any({"select", "with"}) && tokens.size() > 1 && !tokens[1].spaced) {
    return fmt::format("{} {}", first.text, text_of(Tokens(tokens).subspan(1)));
  }
  return std::nullopt;
}

}  // namespace headroom::mariadb
