#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// The one reader of a table's text: its lines, and their fields, delimited or aligned.
namespace headroom {

using Fields = std::vector<std::string_view>;

// As a separator, stands for any run of spaces and tabs.
constexpr char kBlanks = ' ';
constexpr std::string_view kSeparators = "|\t,; ";

// What text picks up in a terminal or on a web page: colour codes, and no-break spaces. The first
// gives the position of one, or npos.
std::size_t find_screen_mark(std::string_view text);
std::string without_screen_marks(std::string_view text);

// In "2,048" and "2.048", either mark could part thousands or decimals. For other values, 0.
char doubtful_mark(std::string_view value);

// Removes the first line from `text`. It may end in LF, CRLF or CR.
std::string_view take_table_line(std::string_view& text);

// Splits a row into trimmed fields, without their enclosing quotes. A quote that does not enclose
// a whole field is a plain character. Returns false if a quote is still open at the row's end.
bool split(std::string_view row, char separator, Fields& fields);
Fields split(std::string_view row, char separator);

// The columns' widths in characters, where `line` underlines each with dashes. Otherwise empty.
std::vector<std::size_t> widths_in_ruler(std::string_view line);

// Splits a row that stands under such a ruler. Returns false where a value runs over its edge.
bool split_aligned(std::string_view row, const std::vector<std::size_t>& widths, Fields& fields);

}  // namespace headroom
