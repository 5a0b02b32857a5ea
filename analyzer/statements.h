#pragma once

#include <vector>

#include "db/probes.h"
#include "model/commands/sent.h"
#include "model/run.h"

namespace headroom::analyzer {

// What the server counted between two readings. Leaves out the classes that did not run.
std::vector<db::StatementCounters> counted_between(const std::vector<db::StatementCounters>& before,
                                                   const std::vector<db::StatementCounters>& after);

// A class of statements, with the plans that the load executed. Those hold the user's literals, and
// go no further than the analyzer.
struct StatementClass {
  Statement statement;
  std::vector<PlanNode> caught;
};

// Joins the client's view with the server's, most buffers first, and shares the work out among
// `operations`.
std::vector<StatementClass> classify(const std::vector<SentStatement>& sent,
                                     const std::vector<db::StatementCounters>& counted,
                                     std::vector<Operation>& operations, Dialect dialect);

// Fills in shapes, and for nested statements their source, their function and what may call them.
void add_shapes(std::vector<StatementClass>& classes, const Catalog& catalog);

}  // namespace headroom::analyzer
