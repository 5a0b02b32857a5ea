#pragma once

#include <string>
#include <vector>

#include "model/catalog.h"
#include "sql/shapes/clauses.h"

// Each pattern has a file of its name. README.md gives the method.
namespace headroom::advisors::rewrites {

using shapes::Clauses;
using shapes::Node;
using shapes::Written;

// Another form of a statement. Its words hold none of the statement's values.
struct Rewritten {
  std::string sql;      // empty where the application must change too, so that nothing can be tried
  std::string action;   // a sentence
  std::string differs;  // a sentence on where its result could differ; empty where it cannot
  bool repeats = false;  // see Rewrite::repeats
};

// The mildest first. The same text gives the same forms in the same order, whatever its values.
using Pattern = std::vector<Rewritten>(const Written& statement, const Catalog& catalog);

Pattern bare_column, filters_first, seed_recursion, batched_purge, lateral_group, seek_to_cursor,
    bounded_candidates, exists_for_count, lateral_first, lateral_latest, limit_first, not_exists,
    page_by_key, skip_scan, union_for_or, without_hints;

// It writes the rows of a LIMIT ... SKIP LOCKED subquery that the planner may run more than once.
bool may_claim_too_many(const Written& statement);

}  // namespace headroom::advisors::rewrites
