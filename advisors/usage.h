#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/proposal.h"
#include "model/run.h"

// Which statements of a run use a table, and how much of the load they are.
namespace headroom::advisors {

struct Usage {
  std::vector<const Statement*> statements;  // most buffers first
  double share = 0;                          // of the load's buffers

  bool empty() const { return statements.empty(); }
  // Fewer buffers for the operations that send the statements.
  Aim aim() const;
};

using AccessTest = std::function<bool(const Access&)>;

Usage usage_where(const Run& run, const std::function<bool(const Statement&)>& test);
// The statements whose text or plan names the table.
Usage usage_of(const Run& run, const Table& table);
bool has_access(const Run& run, const Statement& statement, const Table& table,
                const AccessTest& test);
// The steps of the statement's plan that ran and read the table.
std::vector<const PlanNode*> scans_of(const Run& run, const Statement& statement,
                                      const Table& table);

// On rows that other sessions can see, which a plain insert does not.
bool takes_row_locks(const Access& access);

double buffers_per_call(const Statement& statement);
double rows_per_call(const Statement& statement);
// "'SELECT …' touches 1,388 buffers a call, 97% of the load's work."
std::string cost_sentence(const Run& run, const Statement& statement);

// The columns of a key that identifies the table's rows. Empty where it has none.
std::vector<std::string> row_key(const Catalog& catalog, const Table& table);

}  // namespace headroom::advisors
