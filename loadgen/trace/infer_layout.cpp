// Tells the columns of sacct's output from their values. Ids, states and dates are distinctive,
// and a job's times come in a fixed order. Plain numbers and names could be anything, and stay
// unread.

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/text.h"
#include "loadgen/trace/job_id.h"
#include "loadgen/trace/layout.h"
#include "loadgen/trace/values.h"

namespace headroom::loadgen::trace {
namespace {

using Rows = std::vector<Fields>;
using Positions = std::vector<std::size_t>;

constexpr std::size_t kRowsToJudge = 1000;

bool is_date(std::string_view text) { return parse_date(text).has_value(); }
bool is_state(std::string_view text) { return text.size() > 3 && parse_state(text); }
bool is_job_id(std::string_view text) { return parse_job_id(text).has_value(); }
bool is_resource_list(std::string_view text) {
  return text.find('=') != std::string_view::npos && parse_processors(text);
}

// The columns in which nine values in ten are of one kind.
Positions columns_of(const Rows& rows, bool (*is_kind)(std::string_view)) {
  Positions positions;
  for (std::size_t at = 0; at < rows.front().size(); ++at) {
    const auto fits = [&](const Fields& row) { return is_kind(row[at]); };
    const auto has_value = [&](const Fields& row) { return !is_missing(row[at]); };
    const auto fitting = std::ranges::count_if(rows, fits);
    if (fitting > 0 && fitting * 10 >= std::ranges::count_if(rows, has_value) * 9) {
      positions.push_back(at);
    }
  }
  return positions;
}

// The rows of the most common width.
Rows usual_rows(const Input& input, char separator) {
  std::map<std::size_t, Rows> by_width;
  for (const Line& line : input.sample().first(std::min(input.sample().size(), kRowsToJudge))) {
    Fields fields = split(line.text, separator);
    if (std::ranges::any_of(fields, is_date)) by_width[fields.size()].push_back(std::move(fields));
  }
  Rows most;
  for (auto& [width, rows] : by_width) {
    if (rows.size() > most.size()) most = std::move(rows);
  }
  return most;
}

// A column with arrays or steps in it, or else the first column if its numbers differ.
std::optional<std::size_t> job_column(const Rows& rows) {
  const Positions ids = columns_of(rows, is_job_id);
  for (const std::size_t at : ids) {
    const auto is_telling = [&](const Fields& row) {
      return row[at].find_first_of("_+") != std::string_view::npos ||
             lower_case(row[at]).ends_with(".batch");
    };
    if (std::ranges::any_of(rows, is_telling)) return at;
  }
  if (ids.empty() || ids.front() != 0) return std::nullopt;
  std::set<std::string_view> distinct;
  for (const Fields& row : rows) distinct.insert(row.front());
  return distinct.size() * 10 >= rows.size() * 9 ? std::optional<std::size_t>(0) : std::nullopt;
}

// Earliest first. Empty unless nearly all rows agree: a change of clocks can upset a few.
Positions in_order_of_time(const Rows& rows, Positions dates) {
  std::map<std::size_t, double> sums;
  std::vector<std::map<std::size_t, double>> complete;
  for (const Fields& row : rows) {
    std::map<std::size_t, double> times;
    for (const std::size_t at : dates) {
      if (const auto time = parse_date(row[at])) times[at] = *time;
    }
    if (times.size() < dates.size()) continue;
    for (const auto& [at, time] : times) sums[at] += time;
    complete.push_back(std::move(times));
  }
  std::ranges::stable_sort(dates, {}, [&](std::size_t at) { return sums[at]; });
  const auto agreeing = std::ranges::count_if(complete, [&](const auto& times) {
    return std::ranges::is_sorted(dates, {}, [&](std::size_t at) { return times.at(at); });
  });
  return agreeing > 0 && agreeing * 10 >= std::ssize(complete) * 9 ? dates : Positions{};
}

// Empty where there is doubt.
Fields names_for(const Rows& rows) {
  const auto job = job_column(rows);
  const Positions states = columns_of(rows, is_state);
  const Positions dates = columns_of(rows, is_date);
  // Submit, Start and End, and perhaps Eligible between the first two.
  if (!job || states.size() != 1 || dates.size() < 3 || dates.size() > 4) return {};
  const Positions times = in_order_of_time(rows, dates);
  if (times.empty()) return {};

  Fields names(rows.front().size());
  names.back() = "JobName";  // so that separators in the last column do no harm
  names[*job] = "JobID";
  names[states.front()] = "State";
  names[times.front()] = "Submit";
  names[times[times.size() - 2]] = "Start";
  names[times.back()] = "End";
  if (const Positions lists = columns_of(rows, is_resource_list); !lists.empty()) {
    names[lists.back()] = "AllocTRES";
  }
  return names;
}

// Lists of nodes, tasks and resources hold commas, which shift the columns unless they are quoted.
void refuse_bare_commas(const Input& input, std::size_t width) {
  for (const Line& line : input.sample()) {
    const Fields fields = split(line.text, ',');
    if (fields.size() == width || fields.size() * 2 <= width) continue;
    input.fail(line.number,
               "the rows differ in their number of commas, so values seem to hold commas too. Keep "
               "sacct's bars as the separator, or put such values in quotes");
  }
}

std::string note_on(const Columns& columns) {
  std::vector<std::string> parts;
  for (const Role role :
       {Role::job, Role::submit, Role::start, Role::end, Role::state, Role::processors}) {
    if (const auto& column = columns[role]) {
      parts.push_back(fmt::format("{} is column {}", column->name, column->position + 1));
    }
  }
  return fmt::format(
      "The file has no header. By their values, {}. Name the columns with --columns to read users "
      "too.",
      joined(parts));
}

}  // namespace

std::optional<Layout> layout_from_values(const Input& input) {
  for (const char separator : {'|', '\t', ';', ','}) {
    const Rows rows = usual_rows(input, separator);
    const Fields names = rows.empty() ? Fields{} : names_for(rows);
    if (names.empty()) continue;
    if (separator == ',') refuse_bare_commas(input, names.size());
    const auto start = find_rows(input, {&separator, 1}, [&](const Fields& fields) {
      return fields.size() * 2 > names.size() && std::ranges::any_of(fields, is_date);
    });
    if (!start) continue;
    const Columns columns(names);
    return Layout{.columns = columns,
                  .separator = separator,
                  .first_line = start->line,
                  .notes = {note_on(columns)}};
  }
  return std::nullopt;
}

}  // namespace headroom::loadgen::trace
