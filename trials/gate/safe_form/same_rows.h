#pragma once

#include <set>
#include <string>
#include <vector>

#include "trials/gate/check_context.h"

namespace headroom::gate {

// A migration in another form than the user's.
struct OtherForm {
  Migration migration;
  std::vector<int> origins;  // for each statement, the original's transaction that it comes from
  std::set<int> rewritten;   // those transactions that are not as they were
  bool writes_rows = false;  // in statements that the original does not have
};

struct RowVerdict {
  bool agree = false;
  std::string words;  // a sentence of evidence where they agree, or else a clause that says why not
};

// Runs both on fresh copies, with the same passes of the load, and compares every table. The other
// form meets the load after each of its commits. It must leave what the original leaves when that
// runs before those passes, or after them. `original` are the steps of the user's migration.
RowVerdict compare_rows(const CheckContext& context, const std::vector<MigrationStep>& original,
                        const OtherForm& form);

}  // namespace headroom::gate
