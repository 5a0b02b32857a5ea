#include "engines/sqlserver/plan.h"

#include <algorithm>

#include <pugixml.hpp>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "base/xml.h"
#include "engines/sqlserver/catalog.h"

namespace headroom::sqlserver {
namespace {

std::string name_in(const pugi::xml_node& node, const char* attribute) {
  const std::vector<std::string> names = columns_in(node.attribute(attribute).value());
  return names.empty() ? "" : names.front();
}

void add_counts(const pugi::xml_node& step, PlanNode& node) {
  double rows = 0;
  double rows_read = 0;
  for (const pugi::xml_node& thread : step.child("RunTimeInformation").children()) {
    rows += thread.attribute("ActualRows").as_double();
    rows_read += thread.attribute("ActualRowsRead").as_double();
    node.loops += thread.attribute("ActualExecutions").as_double();
    node.buffers += thread.attribute("ActualLogicalReads").as_double();
  }
  node.rows = ratio(rows, node.loops);
  node.rows_removed = ratio(std::max(0.0, rows_read - rows), node.loops);
}

// `operation` is the element that is particular to the step's kind: <IndexScan>, <Sort>, ...
void add_particulars(const pugi::xml_node& operation, PlanNode& node) {
  if (const pugi::xml_node object = operation.child("Object"); !object.attribute("Table").empty()) {
    node.table = {name_in(object, "Schema"), name_in(object, "Table")};
    node.index = name_in(object, "Index");
    const std::string_view kind = operation.name();
    if (kind == "IndexScan" || kind == "TableScan") {
      const bool is_whole = node.operation.ends_with(" Scan");
      if (is_whole && node.operation.starts_with("Clustered")) node.index.clear();
      node.details.push_back(std::exchange(node.operation, is_whole ? "Seq Scan" : "Index Scan"));
    }
  }
  if (const pugi::xml_node test = operation.child("Predicate").child("ScalarOperator")) {
    node.details.push_back(std::string("Filter: ") + test.attribute("ScalarString").value());
  }
  std::vector<std::string> order;
  for (const pugi::xml_node& key : operation.child("OrderBy").children()) {
    order.push_back(std::string(key.child("ColumnReference").attribute("Column").value()) +
                    (key.attribute("Ascending").as_bool() ? "" : " DESC"));
  }
  if (!order.empty()) node.details.push_back("Sort Key: " + joined(order));
}

PlanNode node_of(const pugi::xml_node& step);

// A subquery's steps lie deep inside a predicate.
void add_steps_below(const pugi::xml_node& element, PlanNode& node) {
  for (const pugi::xml_node& child : element.children()) {
    if (std::string_view(child.name()) != "RelOp") {
      add_steps_below(child, node);
      continue;
    }
    node.children.push_back(node_of(child));
    node.buffers += node.children.back().buffers;
  }
}

PlanNode node_of(const pugi::xml_node& step) {
  PlanNode node{.operation = step.attribute("PhysicalOp").value(),
                .estimated_rows = step.attribute("EstimateRows").as_double()};
  node.adds_up = !step.select_node(
                          "*/DefinedValues//Aggregate[@AggType!='MIN' and "
                          "@AggType!='MAX' and @AggType!='ANY']")
                      .node()
                      .empty();
  add_counts(step, node);
  add_particulars(step.last_child(), node);
  add_steps_below(step, node);
  return node;
}

}  // namespace

std::vector<PlanNode> plans_in(std::string_view xml) {
  pugi::xml_document document;
  load_xml(xml, "the plan", document);
  if (!document.child("ShowPlanXML")) throw InputError("the server gave no plan");
  pugi::xpath_node_set roots = document.select_nodes("//QueryPlan/RelOp");
  roots.sort();
  std::vector<PlanNode> plans;
  for (const pugi::xpath_node& root : roots) plans.push_back(node_of(root.node()));
  return plans;
}

}  // namespace headroom::sqlserver
