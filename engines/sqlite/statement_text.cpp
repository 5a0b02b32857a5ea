#include "engines/sqlite/statement_text.h"

#include <algorithm>
#include <array>

#include <sqlite3.h>

#include "base/text.h"
#include "sql/lexer.h"
#include "sql/quote.h"

namespace headroom::sqlite {

std::vector<std::string> split_statements(const std::string& sql) {
  std::vector<std::string> statements;
  std::size_t start = 0;
  for (std::size_t end = 0; (end = sql.find(';', end)) != std::string::npos;) {
    // The last needs no test, and most SQL has only one.
    if (first_word(std::string_view(sql).substr(++end)).empty()) break;
    std::string statement = sql.substr(start, end - start);
    if (sqlite3_complete(statement.c_str()) == 0) continue;
    statements.push_back(std::move(statement));
    start = end;
  }
  statements.push_back(sql.substr(start));
  return statements;
}

std::string first_word(std::string_view sql) {
  return lower_case(TokenCursor(sql, Dialect::sqlite).next().text);
}

std::string disguised_as_query(const std::string& sql) {
  constexpr std::array kVerbs{"insert", "update", "delete", "replace", "values"};
  const bool needs_it = std::ranges::count(kVerbs, first_word(sql)) > 0;
  return needs_it ? "WITH headroom_unused AS (SELECT 1) " + sql : sql;
}

std::string identifier(const std::string& name) {
  const bool is_plain =
      is_name(name) && sqlite3_keyword_check(name.data(), static_cast<int>(name.size())) == 0;
  return is_plain ? name : sql_name(name, Dialect::sqlite);
}

}  // namespace headroom::sqlite
