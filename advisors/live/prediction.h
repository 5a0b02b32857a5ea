#pragma once

#include <functional>

#include "model/proposal.h"
#include "model/server/live.h"

// What takes the place of a trial where the store is not ours to change.
namespace headroom::advisors::live {

// What we may ask of the store's engine.
struct EngineHelp {
  std::function<ChangeSql(const Change&)> render;
  // As db::LiveStore::consult_planner().
  std::function<PlannerOpinion(const std::string&, const std::vector<CreateIndex>&)>
      consult_planner;
};

// Every rule's advice as finished findings: each has its likeliest fix as SQL, the severity that
// the evidence alone can carry, and its basis. `earlier` may be null; see analyzer::Watched.
Advice predict(const Run& run, const Run* earlier, const EngineHelp& engine);

}  // namespace headroom::advisors::live
