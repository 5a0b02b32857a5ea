#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "db/session.h"
#include "model/plan.h"

// What SQLite's compiler says of a statement. Nothing here runs it.
namespace headroom::sqlite {

// Tables and indexes by their root page, with those of triggers and cascades.
struct TreesUsed {
  std::set<std::int64_t> searched;
  std::set<std::int64_t> scanned;  // from one end
};

// Empty where the statement does not compile.
TreesUsed trees_used_by(db::Session& session, const std::string& sql);

// In SQLite's own words, and without figures: it gives none.
std::optional<PlanNode> plan_of(db::Session& session, const std::string& sql,
                                db::Parameters parameters, std::string& why_not);

}  // namespace headroom::sqlite
