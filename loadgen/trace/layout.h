#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/table_text.h"
#include "loadgen/trace/columns.h"
#include "loadgen/trace/input.h"

// Finds, from the sample, where a file's rows start and how they divide into fields.
namespace headroom::loadgen::trace {

inline constexpr std::string_view kSacctCommand =
    "sacct --allusers --parsable2 --starttime now-30days "
    "--format=JobID,User,Submit,Start,End,Elapsed,NCPUS,State";

// The lines among which a header or the first row must be, comments aside.
std::span<const Line> first_lines(const Input& input);

struct RowsStart {
  std::uint64_t line = 0;
  char separator = 0;
};

// The first line that `is_row` accepts when split at one of `separators`.
std::optional<RowsStart> find_rows(const Input& input, std::string_view separators,
                                   const std::function<bool(const Fields&)>& is_row);

// Of a line above the first good row: whether it is words, rather than a damaged row.
bool is_title(const Fields& fields);

struct Layout {
  Columns columns;
  char separator = 0;
  std::vector<std::size_t> widths;  // of the columns, where they are aligned instead
  std::uint64_t first_line = 0;     // that may hold a row
  std::string header;
  std::vector<std::string> notes;

  // False where a quote is left open or, under a ruler, where a value runs over its edge.
  bool split(std::string_view row, Fields& fields) const;
};

std::optional<Layout> layout_from_header(const Input& input);
// Throws InputError if the names do not fit the file.
Layout layout_from_names(const Input& input, const std::vector<std::string>& names);
// For sacct's output without a header. Nothing unless the values leave no doubt.
std::optional<Layout> layout_from_values(const Input& input);

// Throws InputError if the file has a header that lacks a needed column.
void refuse_incomplete_table(const Input& input);

}  // namespace headroom::loadgen::trace
