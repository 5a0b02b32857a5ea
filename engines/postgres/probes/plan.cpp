#include "engines/postgres/probes/plan.h"

#include <algorithm>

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
  const json plans = json::parse(text, nullptr, false);
  const bool has_plan = plans.is_array() && !plans.empty() && plans[0].contains("Plan");
  if (!has_plan) return {.operation = "Nothing to plan"};
  PlanNode root = to_node(plans[0]["Plan"]);
  if (plans[0].contains("Execution Time")) {
    root.ms = plans[0].value("Execution Time", 0.0);
    root.planning_ms = plans[0].value("Planning Time", 0.0);
  }
  return root;
}

}  // namespace headroom::postgres
