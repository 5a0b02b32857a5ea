#pragma once

#include <vector>

#include "db/probes.h"
#include "model/commands/sent.h"
#include "model/run.h"

namespace headroom::analyzer {

// What the server counted between two readings. Leaves out the classes that did not run.
std::vector<db::StatementCounters> counted_between(const std::vector<db::StatementCounters>& before,
                                                   const std::vector<db::StatementCounters>& after);

// A class of statements, with what is needed to parse and explain it. That part holds the user's
// literals, and goes no further than the analyzer.
struct StatementClass {
  Statement statement;
  std::string source;  // its text with constants, as far as we know it
  std::string sample_sql;
  std::vector<db::Value> sample_parameters;
};

// Joins the client's view with the server's, most buffers first, and shares the work out among
// `operations`.
std::vector<StatementClass> classify(const std::vector<SentStatement>& sent,
                                     const std::vector<db::StatementCounters>& counted,
                                     std::vector<Operation>& operations, Dialect dialect);

// Fills in shapes, and for nested statements their source and the operations that may lead to them.
void add_shapes(std::vector<StatementClass>& classes, const Catalog& catalog);

}  // namespace headroom::analyzer
