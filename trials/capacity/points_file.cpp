#include "trials/capacity/points_file.h"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "base/error.h"
#include "base/scanning.h"
#include "base/table_text.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "base/units.h"

namespace headroom::trials {
namespace {

constexpr std::size_t kLargestFile = 1'000'000;
constexpr double kMostClients = 1e6;

std::vector<std::string> cells_of(std::string line) {
  line.resize(std::min(line.size(), line.find('#')));
  const std::size_t mark = line.find_first_of(line.find(';') == std::string::npos ? "\t," : ";");
  const char separator = mark == std::string::npos ? kBlanks : line[mark];
  // A spreadsheet that parts its cells with semicolons writes decimal commas.
  if (separator == ';') std::ranges::replace(line, ',', '.');
  Fields cells = split(line, separator);
  std::erase(cells, "");
  return {cells.begin(), cells.end()};
}

bool is_heading(const std::vector<std::string>& cells) {
  return std::ranges::none_of(cells, [](const std::string& cell) {
    return std::isdigit(static_cast<unsigned char>(cell.front())) != 0;
  });
}

std::optional<std::size_t> column_named(const std::vector<std::string>& heading,
                                        std::initializer_list<std::string_view> names) {
  for (std::size_t at = 0; at < heading.size(); ++at) {
    if (std::ranges::count(names, lower_case(heading[at])) > 0) return at;
  }
  return std::nullopt;
}

// Clients and throughput, where the heading names both and fits the line. Otherwise all the cells.
std::vector<std::string> picked_by(const std::vector<std::string>& heading,
                                   const std::vector<std::string>& cells) {
  const auto clients = column_named(heading, {"clients", "threads", "connections", "concurrency"});
  const auto throughput = column_named(heading, {"throughput", "tps", "qps", "tput", "per_second"});
  if (!clients || !throughput || heading.size() != cells.size()) return cells;
  return {cells[*clients], cells[*throughput]};
}

Scaling::Point point_of(const std::vector<std::string>& cells, const std::string& where) {
  if (cells.size() != 2) {
    throw InputError(fmt::format("{}: expected two numbers, clients and throughput, but found {}",
                                 where, format_count(cells.size(), "value")));
  }
  const Scaling::Point point{parse_number(shortened(cells[0], 40), where + ": clients"),
                             parse_number(shortened(cells[1], 40), where + ": throughput")};
  if (point.clients < 1 || point.clients > kMostClients) {
    throw InputError(fmt::format("{}: clients must be from 1 to {}, and come first", where,
                                 format_number(kMostClients)));
  }
  return point;
}

// Among whole numbers, or where decimals have commas, 6.531 is as likely to be 6531.
class ThousandsWatch {
 public:
  void see(const std::string& cell, std::string_view line, const std::string& where) {
    const bool has_point = cell.find('.') != std::string::npos;
    if (doubtful_mark(cell) == 0) {
      (has_point ? has_decimals_ : is_suspect_) = true;
      return;
    }
    if (contains(line, ";") && contains(line, cell)) is_suspect_ = true;
    if (refusal_.empty()) {
      refusal_ = fmt::format(
          "{}: the mark in the throughput could part thousands or decimals. "
          "Write it as {} or {}0",
          where, cell.substr(0, cell.size() - 4) + cell.substr(cell.size() - 3), cell);
    }
  }

  void refuse_if_in_doubt() const {
    if (!refusal_.empty() && is_suspect_ && !has_decimals_) throw InputError(refusal_);
  }

 private:
  std::string refusal_;
  bool is_suspect_ = false;
  bool has_decimals_ = false;
};

}  // namespace

std::vector<Scaling::Point> read_points(const std::filesystem::path& file) {
  const std::string text = without_screen_marks(read_small_file(file, kLargestFile));
  std::vector<Scaling::Point> points;
  std::vector<std::string> heading;
  ThousandsWatch thousands;
  int number = 0;
  for (std::string_view rest = text; !rest.empty();) {
    ++number;
    const std::string_view line = take_table_line(rest);
    const std::vector<std::string> cells = cells_of(std::string(line));
    if (cells.empty() || line.starts_with("```")) continue;
    if (points.empty() && is_heading(cells)) {
      heading = cells;
    } else {
      const std::vector<std::string> picked = picked_by(heading, cells);
      const std::string where = fmt::format("{}:{}", file.string(), number);
      points.push_back(point_of(picked, where));
      thousands.see(picked[1], line, where);
    }
  }
  thousands.refuse_if_in_doubt();
  if (points.empty()) {
    throw InputError(file.string() +
                     ": there is no line of clients and throughput, such as '8 6531'");
  }
  return points;
}

}  // namespace headroom::trials
