#include "trials/capacity/points_file.h"

#include <algorithm>
#include <iterator>
#include <sstream>

#include <fmt/core.h>

#include "loadgen/small_file.h"
#include "model/text.h"

namespace headroom::trials {
namespace {

constexpr std::size_t kLargestFile = 1'000'000;
constexpr double kMostClients = 1e6;

std::vector<std::string> cells_of(std::string line) {
  line.resize(std::min(line.size(), line.find('#')));
  // A spreadsheet that parts its cells with semicolons writes decimal commas.
  std::ranges::replace(line, ',', line.find(';') == std::string::npos ? ' ' : '.');
  std::ranges::replace(line, ';', ' ');
  std::ranges::replace(line, '"', ' ');
  std::istringstream words(line);
  return {std::istream_iterator<std::string>(words), {}};
}

bool is_heading(const std::vector<std::string>& cells) {
  return std::ranges::none_of(cells, [](const std::string& cell) {
    return std::isdigit(static_cast<unsigned char>(cell.front())) != 0;
  });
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

}  // namespace

std::vector<Scaling::Point> read_points(const std::filesystem::path& file) {
  std::istringstream text(loadgen::read_small_file(file, kLargestFile));
  std::vector<Scaling::Point> points;
  int number = 0;
  for (std::string line; std::getline(text, line);) {
    ++number;
    const std::vector<std::string> cells = cells_of(line);
    if (cells.empty() || (points.empty() && is_heading(cells))) continue;
    points.push_back(point_of(cells, fmt::format("{}:{}", file.string(), number)));
  }
  if (points.empty()) {
    throw InputError(file.string() +
                     ": there is no line of clients and throughput, such as '8 6531'");
  }
  return points;
}

}  // namespace headroom::trials
