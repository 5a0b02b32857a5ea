#include "engines/mariadb/driver_text.h"

#include <algorithm>

#include <fmt/format.h>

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

// The server allows one comment inside a version's that it skips, and the driver does not.
std::optional<std::string> disguised(const std::string& sql, Tokens tokens) {
  const Token& first = token_at(tokens, 0);
  const Token& second = token_at(tokens, 1);
  // It only reads, and cannot be prepared.
  if (first.is("show") && second.is_any({"warnings", "errors", "count"})) return "DO 0 + 0";
  const bool is_query = first.is_any({"values", "table", "("}) ||
                        (first.is_any({"select", "with"}) && !second.spaced);
  const bool reports =
      first.is_any({"optimize", "repair", "cache"}) ||
      (first.is("alter") && has_word(tokens, {"partition"}) && !has_word(tokens, {";"}));
  const bool is_refused =
      (first.is("set") && second.is("names")) || (first.is("do") && is_misjudged(tokens));
  if (!is_query && !reports && !is_refused) return std::nullopt;
  return std::string(kDisguise) + sql;
}

}  // namespace

bool has_unreadable_rows(Tokens tokens) {
  const Token& first = token_at(tokens, 0);
  return first.is_any({"check", "help"}) || (first.is("xa") && has_word(tokens, {"recover"})) ||
         (first.is("handler") && has_word(tokens, {"read"}));
}

std::string without_comments(Tokens tokens) {
  std::string sql;
  for (const Token& token : tokens)
    sql.append(token.spaced && !sql.empty() ? " " : "").append(token.text);
  return sql;
}

std::vector<std::string> statements_in(const std::string& sql, const Flavour& flavour) {
  if (sql.find(';') == std::string::npos) return {sql};
  const std::vector<Token> tokens = scan(sql, flavour.dialect);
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

std::optional<std::string> shielded(const std::string& sql, const Flavour& flavour) {
  const std::vector<Token> tokens = scan(sql, flavour.dialect);
  if (!flavour.compound_statements) return disguised(sql, tokens);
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
