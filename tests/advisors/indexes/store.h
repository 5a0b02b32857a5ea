#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "advisors/rules.h"

namespace headroom::advisors {

// A run to build on: `job` (id, owner) and `task` (id, job_id, state, stage, lane, rank, due,
// beat, body), each with 100,000 rows in 2,000 pages and a primary key.
class IndexRule : public testing::Test {
 protected:
  IndexRule();

  Table& job() { return run_.catalog.tables[0]; }
  Table& task() { return run_.catalog.tables[1]; }

  // "name ON task (lane)". The result is valid until the next call.
  Index& add_index(const std::string& definition, double scans = 100);
  // 100 calls by an operation of the same name, each for one row. Valid until the next call.
  Statement& add_statement(const std::string& name, const std::string& sql, double buffers_each);
  PlanNode scan_of_task(const std::string& index, double buffers, double kept, double removed);

  // Each option as text: "+task (lane); -old_index".
  static std::vector<std::string> options_of(const Proposal& proposal);
  // The options of the advice's only proposal; the test fails unless there is exactly one.
  static std::vector<std::string> options_of(const Advice& advice);

  headroom::Run run_;
};

MATCHER(IsQuiet, "") { return arg.proposals.empty(); }

}  // namespace headroom::advisors
