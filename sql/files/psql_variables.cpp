#include "sql/files/psql_variables.h"

#include "base/scanning.h"
#include "sql/files/limits.h"
#include "sql/lexer.h"
#include "sql/quote.h"

namespace headroom {
namespace {

std::string unescaped(std::string_view body) {
  constexpr std::string_view kLetters = "ntbrf";
  constexpr std::string_view kMeanings = "\n\t\b\r\f";
  std::string text;
  for (std::size_t at = 0; at < body.size(); ++at) {
    const bool escaped = body[at] == '\\';
    if (escaped || body[at] == '\'') ++at;
    const std::size_t known = escaped ? kLetters.find(body[at]) : std::string_view::npos;
    text += known == std::string_view::npos ? body[at] : kMeanings[known];
  }
  return text;
}

// Appends the meaning of the piece that starts `line`, and returns its length.
std::size_t append_piece(std::string_view line, const Defines& variables, const Place& place,
                         std::string& argument) {
  if (line[0] == '`') place.fail("a `shell command` is not supported. Pass the value with -D");
  if (line[0] == '\'' || line[0] == '"') {
    const Token quote = first_token(line, {.backslash_escapes = true});
    if (!quote.closed) place.fail("a quote on this line is never closed");
    const std::size_t length = quote.text.size();
    argument += line[0] == '"' ? std::string(quote.text) : unescaped(line.substr(1, length - 2));
    return length;
  }
  if (const auto substitution = substitution_at(line, variables)) {
    argument += substitution->text;
    return substitution->length;
  }
  argument += line[0];
  return 1;
}

}  // namespace

std::optional<Substitution> substitution_at(std::string_view text, const Defines& variables) {
  if (text.size() < 2 || text[0] != ':') return std::nullopt;
  const char quote = text[1];
  const bool quoted = quote == '\'' || quote == '"';
  const std::string_view rest = text.substr(quoted ? 2 : 1);
  const std::string name(rest.substr(0, name_length(rest)));
  const auto variable = variables.find(name);
  if (variable == variables.end()) return std::nullopt;
  if (!quoted) return Substitution{name.size() + 1, variable->second};
  if (!rest.substr(name.size()).starts_with(quote)) return std::nullopt;
  // The space keeps a string's prefix from joining the word before it.
  const std::string& value = variable->second;
  if (quote == '"' || !contains(value, "\\"))
    return Substitution{name.size() + 3, in_quotes(value, quote)};
  return Substitution{name.size() + 3, " " + sql_string(value, Dialect::postgres)};
}

std::vector<std::string> take_arguments(std::string_view& line, const Defines& variables,
                                        const Place& place) {
  std::vector<std::string> arguments;
  bool inside_argument = false;
  while (!line.empty() && line[0] != '\\') {
    if (const std::size_t space = is_space(line[0]) ? 1 : odd_space_length(line)) {
      inside_argument = false;
      line.remove_prefix(space);
      continue;
    }
    if (!inside_argument) arguments.emplace_back();
    inside_argument = true;
    line.remove_prefix(append_piece(line, variables, place, arguments.back()));
    if (arguments.back().size() > kMaxStatementBytes) place.fail("this value is too long");
  }
  return arguments;
}

}  // namespace headroom
