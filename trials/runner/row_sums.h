#pragma once

#include <map>
#include <set>
#include <string>

#include "db/session.h"
#include "model/catalog.h"

namespace headroom::trials {

// Sums that do not depend on the rows' order, by table, column and what is summed.
struct Summed {
  enum class Of { rows, values_set, values, values_by_key };
  std::string table;
  std::string column;
  Of of = Of::rows;

  auto operator<=>(const Summed&) const = default;
};
using RowSums = std::map<Summed, db::Value>;

// Of every table, as the session sees it. Throws MeasureError.
RowSums row_sums_of(db::Session& session, const Catalog& catalog);

std::set<Summed> unequal_sums(const RowSums& one, const RowSums& other);

// "it leaves other values in job.state"
std::string difference_in(const Summed& sum);

}  // namespace headroom::trials
