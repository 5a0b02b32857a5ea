#include "engines/sqlite/probes/program.h"

#include <algorithm>
#include <map>

#include "db/require.h"
#include "engines/odbc/sql_text.h"
#include "engines/sqlite/statement_text.h"
#include "sql/message.h"

namespace headroom::sqlite {
namespace {

// The rows are id, parent, and at last the words.
void add_children(const std::vector<db::Row>& steps, const db::Value& parent, PlanNode& node) {
  for (const db::Row& step : steps) {
    if (step[1] != parent || step[0] == parent) continue;
    add_children(steps, step[0], node.children.emplace_back(PlanNode{step.back().value_or("")}));
  }
}

db::Row nulls_for(const std::string& sql) {
  const std::vector<std::size_t> markers = odbc::translate(sql, Dialect::sqlite, true).markers;
  return db::Row(markers.empty() ? 0 : std::ranges::max(markers) + 1);
}

}  // namespace

TreesUsed trees_used_by(db::Session& session, const std::string& sql) {
  TreesUsed used;
  // A pragma takes effect when it is compiled.
  if (first_word(sql) == "pragma" || split_statements(sql).size() > 1) return used;
  std::map<std::int64_t, std::int64_t> roots;  // by cursor
  for (const db::Row& row : session.run("EXPLAIN " + sql, nulls_for(sql), db::Fetch::rows).rows) {
    if (row[0] == "0") roots.clear();  // a trigger's program starts
    const std::string& opcode = *row[1];
    const std::int64_t cursor = db::integer(row[2]);
    const bool opens = opcode == "OpenRead" || opcode == "OpenWrite" || opcode == "ReopenIdx";
    if (opens && row[4] == "0") roots[cursor] = db::integer(row[3]);
    if (!roots.contains(cursor)) continue;
    if (opcode.starts_with("Seek") || opcode == "Last") used.searched.insert(roots[cursor]);
    if (opcode == "Found" || opcode == "NotFound") used.searched.insert(roots[cursor]);
    if (opcode == "Rewind" || opcode == "Count") used.scanned.insert(roots[cursor]);
  }
  return used;
}

std::optional<PlanNode> plan_of(db::Session& session, const std::string& sql,
                                db::Parameters parameters, std::string& why_not) {
  PlanNode plan{.operation = "QUERY PLAN"};
  if (first_word(sql) == "pragma") return plan;
  if (split_statements(sql).size() > 1) {
    why_not = "it is several statements";
    return std::nullopt;
  }
  const db::Row nulls = nulls_for(sql);
  const db::Result steps = session.run("EXPLAIN QUERY PLAN " + sql,
                                       parameters.empty() ? nulls : parameters, db::Fetch::rows);
  if (!steps.ok()) {
    why_not = "SQLite answered: " + shown_error(*steps.failure);
    return std::nullopt;
  }
  add_children(steps.rows, "0", plan);
  return plan;
}

}  // namespace headroom::sqlite
