#include "engines/mariadb/probes/plan_tree.h"

#include <vector>

#include "base/scanning.h"
#include "base/text.h"

// Each line is "-> WHAT  (cost=2 rows=9) (actual time=0.1..0.2 rows=3 loops=1)", indented below the
// step that it feeds.
namespace headroom::mariadb {
namespace {

struct TreeLine {
  std::size_t depth = 0;
  std::string_view what;
  std::string_view estimate;
  std::string_view actual;
};

// The server writes large and small figures as 1.5e+6.
double tree_figure(std::string_view figures, std::string_view name) {
  return std::atof(std::string(after(figures, name)).c_str());
}

// Removes the last `mark` and what follows it, which it returns.
std::string_view take_last(std::string_view& text, std::string_view mark) {
  const std::size_t at = std::min(text.rfind(mark), text.size());
  const std::string_view last = text.substr(at);
  text = trimmed(text.substr(0, at));
  return last;
}

std::vector<TreeLine> tree_lines(std::string_view tree) {
  std::vector<TreeLine> lines;
  while (!tree.empty()) {
    std::string_view line = take_line(tree);
    const std::size_t depth = take_while(line, is_space).size();
    if (take(line, "-> ")) {
      lines.push_back({depth, line});
    } else if (!lines.empty()) {  // a literal has a line break
      lines.back().what = {lines.back().what.begin(), line.end()};
    }
  }
  for (TreeLine& line : lines) {
    line.actual = take_last(line.what, "(actual time=");
    take_last(line.what, "(never executed)");
    line.estimate = take_last(line.what, "  (cost=");
  }
  return lines;
}

// "Covering index lookup on ALIAS using INDEX (a=1)", or "Table scan on ALIAS".
bool read_scan(std::string_view what, const TableCalled& table_called, PlanNode& step) {
  const std::string kind = lower_case(take_until(what, " on "));
  const bool reads = contains(kind, "scan") || contains(kind, "lookup") ||
                     contains(kind, "index search") || kind == "constant row";
  if (what.empty() || contains(kind, ":") || !reads) return false;
  const std::string_view alias = take_until(what, " using ");
  step.table = table_called(std::string(alias));
  step.operation = !step.table                  ? "Subquery Scan"
                   : kind == "table scan"       ? "Seq Scan"
                   : contains(kind, "covering") ? "Index Only Scan"
                                                : "Index Scan";
  step.index = what.substr(0, what.find_first_of(" ,"));
  std::string_view condition = trimmed(what.substr(step.index.size()));
  take(condition, "over ");
  if (!condition.empty() && condition != "(reverse)")
    step.details.push_back("Index Cond: " + std::string(condition));
  step.buffers = step.rows_out();
  return true;
}

void name_step(std::string_view what, PlanNode& step) {
  const std::string heading = lower_case(what.substr(0, what.find(':')));
  // The first that fits counts. Any other heading could hold a literal.
  for (const auto& [words, operation] : {std::pair{"hash ", "Hash Join"},
                                         {"nested loop", "Nested Loop"},
                                         {"window", "WindowAgg"},
                                         {"aggregate", "Aggregate"},
                                         {"count rows", "Aggregate"},
                                         {"materialize", "Materialize"},
                                         {"temporary table", "Materialize"},
                                         {"select #", "Subquery"},
                                         {"insert into", "Insert"},
                                         {"replace into", "Insert"},
                                         {"update ", "Update"},
                                         {"delete from", "Delete"},
                                         {"sort", "Sort"},
                                         {"limit", "Limit"},
                                         {"filter", "Filter"},
                                         {"", "Result"}}) {
    if (!contains(heading, words)) continue;
    step.operation = operation;
    break;
  }
  step.is_subquery = step.operation == "Subquery";
  std::string_view detail = after(what, ": ");
  if (step.operation == "Filter") step.details = {"Filter: " + std::string(detail)};
  if (step.operation == "Sort" && !detail.empty())
    step.details = {"Sort Key: " + std::string(take_until(detail, ", limit input to"))};
}

// As in the other engines' plans, a filter is part of the scan below it.
PlanNode filtered_scan(PlanNode filter) {
  PlanNode scan = std::move(filter.children.front());
  scan.rows_removed += std::max(0.0, scan.rows - filter.rows);
  scan.rows = filter.rows;
  scan.estimated_rows = filter.estimated_rows;
  scan.buffers = filter.buffers;
  scan.details.push_back(filter.details.front());
  std::move(filter.children.begin() + 1, filter.children.end(), std::back_inserter(scan.children));
  return scan;
}

// Takes the step at `at`, with all below it.
PlanNode take_step(const std::vector<TreeLine>& lines, std::size_t& at,
                   const TableCalled& table_called) {
  const TreeLine& line = lines[at++];
  PlanNode step{.estimated_rows = tree_figure(line.estimate, "rows="),
                .rows = tree_figure(line.actual, "rows="),
                .loops = tree_figure(line.actual, "loops=")};
  if (!read_scan(line.what, table_called, step)) name_step(line.what, step);
  while (at < lines.size() && lines[at].depth > line.depth) {
    step.children.push_back(take_step(lines, at, table_called));
    step.buffers += step.children.back().buffers;
  }
  if (step.children.empty()) return step;
  const PlanNode& first = step.children.front();
  if (line.actual.empty()) std::tie(step.rows, step.loops) = std::pair(first.rows, first.loops);
  if (step.operation == "Filter" && first.operation.ends_with("Scan"))
    return filtered_scan(std::move(step));
  if (step.operation == "Filter") step.rows_removed = std::max(0.0, first.rows - step.rows);
  return step;
}

}  // namespace

void add_tree_steps(std::string_view tree, const TableCalled& table_called, PlanNode& root) {
  const std::vector<TreeLine> lines = tree_lines(tree);
  for (std::size_t at = 0; at < lines.size();) {
    // The first is the statement's own, and goes last: the rest are subqueries of its columns.
    root.children.insert(root.children.begin(), take_step(lines, at, table_called));
    root.buffers += root.children.front().buffers;
  }
}

}  // namespace headroom::mariadb
