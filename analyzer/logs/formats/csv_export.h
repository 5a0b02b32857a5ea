#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analyzer/logs/formats/wrappers.h"

namespace headroom::analyzer::logs {

// A log as a cloud's console exports it: a table with the server's lines in one of its columns.
class CsvExport {
 public:
  // Nothing unless the line is the header of such a table.
  static std::optional<CsvExport> under(std::string_view header);

  // Takes the lines below the header, and gives a piece where a row ends.
  std::optional<Piece> add_line(std::string_view line);

 private:
  std::string header_;
  char separator_ = 0;
  std::size_t columns_ = 0;
  std::size_t text_column_ = 0;
  std::optional<std::size_t> time_column_;
  std::string row_;  // while a quote is open
};

}  // namespace headroom::analyzer::logs
