#include "analyzer/live/constants.h"

#include <cctype>

#include "sql/mask.h"
#include "sql/tokens.h"

namespace headroom::analyzer {
namespace {

using Kind = Token::Kind;

bool is_constant(const Token& token) {
  return token.is_literal() || token.is_any({"true", "false"});
}

void append(std::string& sql, const Token& token, std::string_view text) {
  if (token.spaced || (!sql.empty() && text.starts_with('$') && token.kind != Kind::symbol))
    sql += ' ';
  sql += text;
}

template <class Test>
std::string with_parameters_where(Tokens tokens, Test varies) {
  std::string sql;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    append(sql, tokens[i], is_constant(tokens[i]) && varies(i) ? "$1" : tokens[i].text);
  }
  return sql;
}

// The last token of a cut statement may be half of one.
Tokens without_last(Tokens tokens) { return tokens.first(tokens.empty() ? 0 : tokens.size() - 1); }

}  // namespace

std::string common_to(std::string_view known, std::string_view call, Dialect dialect) {
  const std::vector<Token> ours = scan(known, dialect);
  const std::vector<Token> theirs = scan(call, dialect);
  // A list of another length shifts what follows it, which then agrees counting from the end.
  return with_parameters_where(ours, [&](std::size_t i) {
    return ours[i].text != token_at(theirs, i).text &&
           ours[i].text != token_at(theirs, theirs.size() - (ours.size() - i)).text;
  });
}

std::string without_numbers(std::string_view sql, Dialect dialect) {
  const std::vector<Token> tokens = scan(sql, dialect);
  return with_parameters_where(tokens, [&](std::size_t i) {
    return tokens[i].kind == Kind::number && token_at(tokens, i - 1).is_any({"=", "<", ">"});
  });
}

std::string with_constants(std::string_view counted, std::string_view start, Dialect dialect) {
  const std::vector<Token> seen = scan(start, dialect);
  Tokens rest = without_last(seen);
  std::string sql;
  for (const Token& token : scan(counted, dialect)) {
    const bool is_blank = token.kind == Kind::parameter;
    if (is_blank && token_at(rest, 0).is("-") && rest.size() > 1) {
      sql += " -";
      rest = rest.subspan(1);
    }
    const Token& other = token_at(rest, 0);
    const bool fills = is_blank && (is_constant(other) || other.is("null"));
    const bool agrees =
        fills || (is_blank ? other.kind == Kind::parameter : other.value() == token.value());
    append(sql, token, fills ? other.text : token.text);
    rest = agrees && !rest.empty() ? rest.subspan(1) : Tokens();
  }
  return sql;
}

std::string key_of_start(std::string_view start, Dialect dialect) {
  // Longer literals push the cut back. In steps, most calls of a class still get one key.
  constexpr std::size_t kStep = 200;
  const std::vector<Token> tokens = scan(start, dialect);
  std::string key = class_key(text_of(without_last(tokens)), dialect);
  while (!key.empty() && std::isalnum(static_cast<unsigned char>(key.back())) == 0) key.pop_back();
  if (key.size() > kStep) key.resize(key.size() / kStep * kStep);
  return key;
}

std::string whole_part_of(std::string_view start, Dialect dialect) {
  const std::vector<Token> all = scan(start, dialect);
  const Tokens tokens = without_last(all);
  if (const std::size_t end = find_outermost(tokens, {"returning"}); end < tokens.size()) {
    return std::string(text_of(tokens.first(end)));
  }
  if (!token_at(tokens, 0).is("with")) return "";
  std::size_t end = find_outermost(tokens, {"select", "insert", "update", "delete", "merge"});
  if (end == tokens.size()) {
    // The cut is inside a CTE: go back to the comma before it.
    end = 0;
    for (std::size_t at = 0; at < tokens.size();
         at += 1 + find_outermost(tokens.subspan(at + 1), {","})) {
      end = at;
    }
  }
  return end == 0 ? "" : std::string(text_of(tokens.first(end))) + " SELECT 1";
}

}  // namespace headroom::analyzer
