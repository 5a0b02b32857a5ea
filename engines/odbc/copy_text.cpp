#include "engines/odbc/copy_text.h"

#include <charconv>

#include <fmt/core.h>

#include "base/text.h"

namespace headroom::odbc {
namespace {

// The "jobs (id, name)" of "COPY jobs (id, name) FROM STDIN". Empty where it has options.
std::string destination_of(const std::string& copy) {
  constexpr std::string_view kHead = "copy ";
  constexpr std::string_view kTail = " from stdin";
  std::string line = on_one_line(copy);
  while (line.ends_with(';') || line.ends_with(' ')) line.pop_back();
  const std::string lower = lower_case(line);
  if (!lower.starts_with(kHead) || !lower.ends_with(kTail)) return "";
  return line.substr(kHead.size(), line.size() - kHead.size() - kTail.size());
}

// Takes what follows a backslash off `text`, which is not empty.
char take_escape(std::string_view& text) {
  constexpr std::string_view kLetters = "bfnrtv";
  constexpr std::string_view kMeanings = "\b\f\n\r\t\v";
  const bool is_hex = text.starts_with('x');
  const std::string_view digits = is_hex ? text.substr(1, 2) : text.substr(0, 3);
  unsigned code = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8);
  if (error == std::errc()) {
    text.remove_prefix(end - text.data());
    return static_cast<char>(code);
  }
  const char letter = text.front();
  text.remove_prefix(1);
  const std::size_t known = kLetters.find(letter);
  return known == std::string::npos ? letter : kMeanings[known];
}

db::Value field_of(std::string_view text) {
  if (text == "\\N") return std::nullopt;
  std::string value;
  while (!text.empty()) {
    const char letter = text.front();
    text.remove_prefix(1);
    value += letter == '\\' && !text.empty() ? take_escape(text) : letter;
  }
  return value;
}

db::Row row_of(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  db::Row row;
  for (std::size_t tab = 0; (tab = line.find('\t')) != std::string::npos;) {
    row.push_back(field_of(line.substr(0, tab)));
    line.remove_prefix(tab + 1);
  }
  row.push_back(field_of(line));
  return row;
}

// Takes the whole lines off `text`.
std::vector<db::Row> take_rows(std::string& text) {
  std::vector<db::Row> rows;
  std::size_t start = 0;
  for (std::size_t end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1) {
    rows.push_back(row_of(std::string_view(text).substr(start, end - start)));
  }
  text.erase(0, start);
  return rows;
}

db::Result insert_all(db::Session& session, const std::string& destination,
                      const std::function<bool(std::string&)>& next) {
  db::Result all;
  std::vector<std::string> markers;
  std::string text;
  for (bool more = true; more;) {
    std::string chunk;
    more = next(chunk);
    if (more) text += chunk;
    if (!more && !text.empty()) text += '\n';
    const std::vector<db::Row> rows = take_rows(text);
    if (rows.empty()) continue;
    for (std::size_t n = markers.size(); all.row_count == 0 && n < rows.front().size(); ++n)
      markers.push_back(fmt::format("${}", n + 1));
    for (const db::Row& row : rows) {
      ++all.row_count;
      if (row.size() == markers.size()) continue;
      return {.failure =
                  Failure{.message = fmt::format("row {} of the COPY has {} values, not {}",
                                                 all.row_count, row.size(), markers.size())}};
    }
    db::Result sent = session.execute_many(
        fmt::format("INSERT INTO {} VALUES ({})", destination, joined(markers)), rows);
    if (!sent.ok()) return sent;
  }
  return all;
}

}  // namespace

db::Result insert_copy_text(db::Session& session, const std::string& copy,
                            const std::function<bool(std::string&)>& next) {
  const std::string destination = destination_of(copy);
  if (destination.empty())
    return {.failure = Failure{.message = "this engine takes COPY ... FROM STDIN without options"}};
  return insert_all(session, destination, next);
}

}  // namespace headroom::odbc
