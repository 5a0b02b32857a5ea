#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/shape.h"

namespace headroom {

// A step's SQL as the server wrote it, with the user's literals.
struct StepClauses {
  std::string statement;  // on the root
  std::string alias;
  std::vector<std::string> conditions;
  std::vector<std::string> sort_keys;
  std::vector<std::string> outputs;
};

// A step of an executed plan. Rows are for one loop, buffers for all loops and all children.
struct PlanNode {
  std::string operation;  // "Seq Scan", "Sort", ...
  std::optional<Relation> table;
  std::string index;
  std::vector<std::string> details;  // conditions and sort keys, without literals
  double estimated_rows = 0;
  double rows = 0;
  double rows_removed = 0;  // read, then dropped by a filter
  double loops = 0;
  double buffers = 0;
  std::vector<PlanNode> children;
  std::optional<double> rows_locked;  // by the whole statement, gaps included; on the root only
  // To run the whole statement, and to plan it; on the root only.
  std::optional<double> ms;
  std::optional<double> planning_ms;
  bool adds_up = false;  // it computes a sum, count or the like, which needs every row it is given

  // The rest is not stored.
  StepClauses clauses;           // emptied before the plan leaves the analyzer
  std::optional<Access> access;  // of a scan: what the plan asks of its table
  bool is_subquery = false;      // it runs apart from its parent's own rows
  // On the root only.
  bool generic = false;               // it was made without the parameters' values
  bool compiled = false;              // just in time
  std::optional<double> custom_work;  // of a generic one: work() of a plan made with those values
  std::vector<PlanNode> nested;       // of the statements that ran inside it

  double rows_out() const { return rows * loops; }
  double rows_met() const { return (rows + rows_removed) * loops; }
  double all_rows_met() const;  // with its descendants'
  // Buffers, with those rows reckoned in buffers.
  double work() const;
};

// So many rows take about as long to handle as one buffer does.
constexpr double kRowsInABuffer = 20;

// The plan's steps, each before its children.
std::vector<const PlanNode*> steps_of(const PlanNode& plan);

}  // namespace headroom
