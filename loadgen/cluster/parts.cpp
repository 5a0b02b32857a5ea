#include "loadgen/cluster/parts.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "sql/lexer.h"

namespace headroom::loadgen {
namespace {

constexpr std::string_view kMark = "-- @";

// Comments are for readers of the file, and would travel with every call.
std::string_view without_heading(std::string_view sql) {
  while (sql.starts_with("--")) sql.remove_prefix(std::min(sql.find('\n'), sql.size() - 1) + 1);
  return sql;
}

std::size_t next_mark(std::string_view text, std::size_t from) {
  std::size_t at = text.find(kMark, from);
  while (at != std::string_view::npos && at > 0 && text[at - 1] != '\n') {
    at = text.find(kMark, at + 1);
  }
  return at;
}

void read_mark(std::string_view line, Part& part) {
  const std::string_view own_name = line.substr(0, line.find(' '));
  part.name += fmt::format(".{}", own_name);
  TokenCursor words(line.substr(own_name.size()), Dialect::postgres);
  for (Token word = words.next(); word.kind != Token::Kind::end; word = words.next()) {
    if (!word.is_any({"required", "keep", "result"})) {
      throw InputError(fmt::format("the statement '{}': '{}' is not one of required, keep, result",
                                   part.name, shortened(word.text, 40)));
    }
    part.is_required |= word.is("required");
    part.is_kept |= word.is("keep");
    part.is_result |= word.is("result");
  }
}

// Gives each use of a parameter a number of its own, since a server refuses one that is not used.
void read_sql(std::string_view text, Part& part) {
  text = trimmed(without_heading(text));
  if (text.ends_with(';')) text.remove_suffix(1);
  while (!text.empty()) {
    const Token token = first_token(text, syntax_of(Dialect::postgres));
    const std::string_view piece = token.text;
    const bool is_parameter = token.kind == Token::Kind::parameter;
    if (is_parameter) part.parameters.push_back(token.position() - 1);
    part.sql += is_parameter ? fmt::format("${}", part.parameters.size()) : std::string(piece);
    text.remove_prefix(piece.size());
  }
}

}  // namespace

std::vector<Part> parts_of(const std::string& name, std::string_view text) {
  std::vector<Part> parts;
  for (std::size_t at = next_mark(text, 0); at != std::string_view::npos;) {
    const std::size_t next = next_mark(text, at + 1);
    const std::string_view piece = text.substr(at, next - at);
    Part& part = parts.emplace_back(Part{.name = name});
    read_mark(trimmed(piece.substr(0, piece.find('\n')).substr(kMark.size())), part);
    read_sql(piece, part);
    at = next;
  }
  if (parts.empty()) parts.push_back({.name = name, .sql = std::string(without_heading(text))});
  if (std::ranges::none_of(parts, &Part::is_result)) parts.back().is_result = true;
  return parts;
}

}  // namespace headroom::loadgen
