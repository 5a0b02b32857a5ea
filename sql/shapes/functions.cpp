#include <algorithm>

#include "sql/shapes/shape.h"
#include "sql/tokens.h"

// Finds the SQL in a function with the scanner. libpg_query's PL/pgSQL parser has no catalog, so
// it rejects a whole function over one assignment to a field of a %ROWTYPE variable.
namespace headroom::shapes {
namespace {

Tokens after(Tokens tokens, std::size_t position) {
  return tokens.subspan(std::min(position + 1, tokens.size()));
}

Tokens after(Tokens tokens, std::initializer_list<std::string_view> spellings) {
  return after(tokens, find_outermost(tokens, spellings));
}

std::vector<Tokens> split_at_semicolons(Tokens tokens) {
  std::vector<Tokens> pieces;
  while (!tokens.empty()) {
    const auto end = std::ranges::find_if(tokens, [](const Token& token) { return token.is(";"); });
    const auto length = static_cast<std::size_t>(end - tokens.begin());
    if (length > 0) pieces.push_back(tokens.first(length));
    tokens = after(tokens, length);
  }
  return pieces;
}

bool starts_query(Tokens tokens) {
  const auto first = std::ranges::find_if(tokens, [](const Token& t) { return !t.is("("); });
  return first != tokens.end() && first->is_any({"select", "insert", "update", "delete", "merge",
                                                 "with", "values", "table", "call"});
}

// `body` is the text that the tokens are of.
Embedded placed(std::string sql, Tokens tokens, std::string_view body) {
  const std::string_view text = text_of(tokens);
  const auto from = static_cast<std::size_t>(text.data() - body.data());
  return {std::move(sql), from, from + text.size()};
}

// PL/pgSQL takes `INTO [STRICT] a, b.c` out of a statement before the server sees it.
Embedded without_into(Tokens tokens, std::string_view body) {
  Embedded statement = placed(std::string(text_of(tokens)), tokens, body);
  for (std::size_t into = 1; into < tokens.size(); ++into) {
    if (!tokens[into].is("into") || tokens[into - 1].is_any({"insert", "merge"})) continue;
    std::size_t last = into + (token_at(tokens, into + 1).is("strict") ? 2 : 1);
    while (token_at(tokens, last + 1).is_any({",", "."})) last += 2;
    const Tokens rest = after(tokens, last);
    statement.into = text_of(tokens.subspan(into, tokens.size() - rest.size() - into));
    statement.sql = std::string(text_of(tokens.first(into))) + (rest.empty() ? "" : " ") +
                    std::string(text_of(rest));
    break;
  }
  return statement;
}

class BodyReader {
 public:
  explicit BodyReader(std::string_view body) : body_(body) {}

  std::vector<Embedded> read() {
    const std::vector<Token> tokens = scan(body_, Dialect::postgres);
    for (Tokens piece : split_at_semicolons(tokens)) {
      while (!piece.empty()) piece = read_start(piece);
    }
    for (Embedded& statement : found_) statement.in_plpgsql = true;
    return std::move(found_);
  }

 private:
  // Reads one control word with its condition, or else the statement. Returns what is left.
  Tokens read_start(Tokens piece) {
    const Token& first = piece.front();
    if (first.is("<")) return after(piece, 4);  // <<label>>
    if (first.is_any({"declare", "begin", "loop", "else", "exception"})) {
      declaring_ = first.is("declare");
      return after(piece, 0);
    }
    if (first.is_any({"if", "elsif", "elseif", "when", "while", "case", "foreach", "for"})) {
      const Tokens rest = first.is("for") ? after(piece, {"in"}) : after(piece, 0);
      const std::size_t end = find_outermost(rest, {"then", "loop", "when"});
      add_query_or_expression(rest.first(end));
      return token_at(rest, end).is("when") ? rest.subspan(end) : after(rest, end);
    }
    read_statement(piece);
    return {};
  }

  void read_statement(Tokens piece) {
    const Token& first = piece.front();
    if (declaring_ || first.is("open")) {
      const bool is_cursor = find_outermost(piece, {"cursor", "open"}) < piece.size();
      add_query_or_expression(is_cursor ? after(piece, {"for", "is"})
                                        : after(piece, {"=", "default"}));
    } else if (first.is("perform")) {
      found_.push_back(placed("SELECT " + std::string(text_of(after(piece, 0))), piece, body_));
      found_.back().performs = true;
    } else if (first.is("return")) {
      add_query_or_expression(after(piece, token_at(piece, 1).is_any({"query", "next"}) ? 1 : 0));
    } else if (first.is_any({"exit", "continue"})) {
      add_query_or_expression(after(piece, {"when"}));
    } else if (first.is("assert")) {
      const Tokens rest = after(piece, 0);
      add_query_or_expression(rest.first(find_outermost(rest, {","})));
    } else if (starts_query(piece)) {
      found_.push_back(without_into(piece, body_));
    } else if (token_at(piece, 1).is_any({":", "=", ".", "["})) {
      add_query_or_expression(piece);  // the server records an assignment with its target
    }
  }

  void add_query_or_expression(Tokens tokens) {
    if (tokens.empty() || tokens.front().is("execute")) return;
    const bool reads = std::ranges::any_of(tokens, [](const Token& t) { return t.is("select"); }) ||
                       find_outermost(tokens, {"from"}) < tokens.size();
    if (reads || starts_query(tokens))
      found_.push_back(placed(std::string(text_of(tokens)), tokens, body_));
  }

  std::string_view body_;
  bool declaring_ = false;
  std::vector<Embedded> found_;
};

std::vector<Embedded> sql_statements(Tokens tokens, std::string_view body) {
  std::vector<Embedded> found;
  for (const Tokens piece : split_at_semicolons(tokens)) {
    if (starts_query(piece)) found.push_back(placed(std::string(text_of(piece)), piece, body));
    if (piece.front().is("return"))
      found.push_back({"SELECT " + std::string(text_of(after(piece, 0)))});
  }
  return found;
}

}  // namespace

std::vector<Embedded> statements_in(const Definition& function) {
  const std::vector<Token> all = scan(function.sql, Dialect::postgres);
  const Tokens options = Tokens(all).subspan(find_outermost(all, {"("}));
  const Tokens body = options.subspan(find_outermost(options, {"as", "atomic", "return"}));
  if (body.size() < 2) return {};
  if (!body.front().is("as"))
    return sql_statements(body.subspan(body.front().is("atomic") ? 1 : 0), function.sql);

  const std::string language = token_at(after(options, {"language"}), 0).value();
  const std::string source = body[1].value();
  std::vector<Embedded> found;
  if (language == "plpgsql") found = BodyReader(source).read();
  if (language == "sql") found = sql_statements(scan(source, Dialect::postgres), source);
  // Between single quotes, the body is spelt in another way.
  const bool is_verbatim = body[1].text.starts_with('$');
  const std::size_t start = static_cast<std::size_t>(body[1].text.data() - function.sql.data()) +
                            (body[1].text.size() - source.size()) / 2;
  for (Embedded& one : found) {
    const bool has_place = is_verbatim && one.to > 0;
    one.from = has_place ? one.from + start : 0;
    one.to = has_place ? one.to + start : 0;
  }
  return found;
}

bool notifies(const Definition& function) {
  return std::ranges::any_of(scan(function.sql, Dialect::postgres), [](const Token& token) {
    return token.kind == Token::Kind::string &&
           has_word(scan(token.value(), Dialect::postgres), {"notify", "pg_notify"});
  });
}

}  // namespace headroom::shapes
