#include "engines/sqlite/statement_text.h"

#include <algorithm>
#include <array>
#include <cctype>

#include <sqlite3.h>

#include "model/text.h"

namespace headroom::sqlite {
namespace {

bool is_digit(unsigned char letter) { return std::isdigit(letter) != 0; }
bool is_in_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

std::string_view after(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t at = text.find(end, from);
  return at == std::string::npos ? std::string_view() : text.substr(at + end.size());
}

std::string_view without_heading(std::string_view sql) {
  while ((sql = trimmed(sql)).starts_with("--") || sql.starts_with("/*")) {
    sql = after(sql, sql.starts_with("--") ? "\n" : "*/", 2);
  }
  return sql;
}

std::size_t word_length(std::string_view text) {
  return std::ranges::find_if_not(text, is_in_word) - text.begin();
}

}  // namespace

std::vector<std::string> split_statements(const std::string& sql) {
  std::vector<std::string> statements;
  std::size_t start = 0;
  for (std::size_t end = 0; (end = sql.find(';', end)) != std::string::npos;) {
    // The last needs no test, and most SQL has only one.
    if (without_heading(std::string_view(sql).substr(++end)).empty()) break;
    std::string statement = sql.substr(start, end - start);
    if (sqlite3_complete(statement.c_str()) == 0) continue;
    statements.push_back(std::move(statement));
    start = end;
  }
  statements.push_back(sql.substr(start));
  return statements;
}

std::string first_word(std::string_view sql) {
  sql = without_heading(sql);
  return lower_case(sql.substr(0, word_length(sql)));
}

std::string disguised_as_query(const std::string& sql) {
  constexpr std::array kVerbs{"insert", "update", "delete", "replace", "values"};
  const bool needs_it = std::ranges::count(kVerbs, first_word(sql)) > 0;
  return needs_it ? "WITH headroom_unused AS (SELECT 1) " + sql : sql;
}

std::string class_key(std::string_view sql) {
  std::string key;
  while (!sql.empty()) {
    const std::size_t length = std::max<std::size_t>(1, word_length(sql));
    const bool is_text = sql.front() == '\'';
    if (!is_text && !is_digit(sql.front())) {
      key += sql.substr(0, length);
    } else if (!key.ends_with('?')) {
      key += '?';
    }
    sql = is_text ? after(sql, "'", 1) : sql.substr(length);
  }
  return key;
}

std::string identifier(const std::string& name) {
  const bool is_plain = !name.empty() && !is_digit(name.front()) &&
                        word_length(name) == name.size() &&
                        sqlite3_keyword_check(name.data(), static_cast<int>(name.size())) == 0;
  if (is_plain) return name;
  std::string text = "\"";
  for (const char letter : name) text.append(letter == '"' ? 2 : 1, letter);
  return text + '"';
}

}  // namespace headroom::sqlite
