#include "engines/postgres/probes/plan.h"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "sql/kinds.h"

namespace headroom::postgres {
namespace {

using nlohmann::json;

double sum_of(const json& node, std::initializer_list<const char*> keys) {
  double sum = 0;
  for (const char* key : keys) sum += node.value(key, 0.0);
  return sum;
}

StepClauses clauses_of(const json& source) {
  StepClauses clauses{.alias = source.value("Alias", ""),
                      .sort_keys = source.value("Sort Key", std::vector<std::string>()),
                      .outputs = source.value("Output", std::vector<std::string>())};
  for (const char* key :
       {"Index Cond", "Recheck Cond", "Filter", "Hash Cond", "Merge Cond", "Join Filter"}) {
    if (source.contains(key)) clauses.conditions.push_back(source.value(key, ""));
  }
  return clauses;
}

// Before version 17, "InitPlan 1 (returns $0)" spells its result as a parameter.
void add_results(const json& source, std::set<std::string>& results) {
  const std::string name = source.value("Subplan Name", "");
  for (const Token& token : scan(name, Dialect::postgres)) results.emplace(token.text);
  if (!source.contains("Plans")) return;
  for (const json& child : source["Plans"]) add_results(child, results);
}

// A plan that was made for the parameters' values shows those in their place.
bool has_parameters(const PlanNode& plan, const json& source) {
  std::set<std::string> results;
  add_results(source, results);
  for (const PlanNode* step : steps_of(plan)) {
    const std::string conditions = joined(step->clauses.conditions);
    for (const Token& token : scan(conditions, Dialect::postgres)) {
      if (token.position() > 0 && !results.contains(std::string(token.text))) return true;
    }
  }
  return false;
}

PlanNode to_node(const json& source) {
  PlanNode node;
  node.operation = source.value("Node Type", "");
  if (node.operation == "ModifyTable") node.operation = source.value("Operation", "");
  if (source.contains("Relation Name")) {
    node.table = Relation{source.value("Schema", ""), source.value("Relation Name", "")};
  }
  node.index = source.value("Index Name", "");
  for (const std::string key : {"Index Cond", "Hash Cond", "Merge Cond", "Join Filter", "Filter",
                                "Sort Key", "Group Key"}) {
    if (!source.contains(key)) continue;
    const json& value = source[key];
    node.details.push_back(key + ": " +
                           (value.is_array() ? joined(value.get<std::vector<std::string>>())
                                             : value.get<std::string>()));
  }
  node.clauses = clauses_of(source);
  const std::string relationship = source.value("Parent Relationship", "");
  node.is_subquery = relationship == "InitPlan" || relationship == "SubPlan";
  node.estimated_rows = source.value("Plan Rows", 0.0);
  node.rows = source.value("Actual Rows", 0.0);
  node.loops = source.value("Actual Loops", 0.0);
  node.rows_removed = sum_of(source, {"Rows Removed by Filter", "Rows Removed by Join Filter",
                                      "Rows Removed by Index Recheck"});
  node.buffers = sum_of(
      source, {"Shared Hit Blocks", "Shared Read Blocks", "Local Hit Blocks", "Local Read Blocks"});
  const auto computes_sum = [](const std::string& output) {
    return adds_up(scan(output, Dialect::postgres));
  };
  if (node.operation == "Aggregate" || node.operation == "WindowAgg") {
    std::vector outputs = source.value("Output", std::vector<std::string>());
    outputs.push_back(source.value("Filter", ""));
    node.adds_up = std::ranges::any_of(outputs, computes_sum);
  }
  for (const json& child : source.value("Plans", json::array())) {
    node.children.push_back(to_node(child));
  }
  return node;
}

}  // namespace

PlanNode parse_plan(const std::string& text) {
  const json all = json::parse(text, nullptr, false);
  const json& document = all.is_array() && !all.empty() ? all[0] : all;
  if (!document.contains("Plan")) return {.operation = "Nothing to plan"};
  PlanNode root = to_node(document["Plan"]);
  root.clauses.statement = document.value("Query Text", "");
  root.generic = has_parameters(root, document["Plan"]);
  root.compiled = document.contains("JIT");
  if (document.contains("Execution Time")) {
    root.ms = document.value("Execution Time", 0.0);
    root.planning_ms = document.value("Planning Time", 0.0);
  }
  return root;
}

}  // namespace headroom::postgres
