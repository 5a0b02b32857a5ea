#pragma once

#include "trials/gate/harm/arms.h"
#include "trials/gate/rehearsal.h"

// Does it break, and does it regress?
namespace headroom::gate {

// A harm that every pair showed.
struct Confirmed {
  Harm harm;  // as the first pair showed it
  std::vector<Pair> pairs;
  std::optional<Pair> rows;  // that the plans of its statement handle, where those explain its time
};

// Calls `next_pair` until no harm is left, or those that are left have shown often enough.
std::vector<Confirmed> confirm(const std::function<std::vector<Harm>()>& next_pair);

// Compares the load before and after, and adds the findings and what could not be checked.
void report_aftermath(const CheckContext& context, const Rehearsal& rehearsal);

// In harm_finding.cpp. `first` is the first pair of runs.
Finding finding_of(const Confirmed& confirmed, const MigrationStep& step, const RunPair& first,
                   const CheckContext& context);
// Adds the statement's plans to a finding of a regression.
void add_plans(Arms& arms, const Run& baseline, const RunPair& first, const Harm& harm,
               Trial& trial);

// In culprit.cpp. The step that does each harm: the one that drops an index of its plan, or the
// first after which a run shows it, or else the last that names what its statement uses.
class Culprits {
 public:
  Culprits(const CheckContext& context, const std::vector<MigrationStep>& steps, Arms& arms,
           const Run& before);

  // A step with no line where the migration has none.
  MigrationStep of(const Harm& harm, const std::optional<PlanNode>& plan_before);

 private:
  bool shows_after(std::size_t step, const Harm& harm);

  const CheckContext& context_;
  const std::vector<MigrationStep>& steps_;
  Arms& arms_;
  const Run& before_;
  std::vector<std::size_t> candidates_;
  Duration searched_{};
  std::map<std::size_t, std::vector<Harm>> harms_after_;  // by step
};

// In growth.cpp. Compares two sizes of the store. `first` is the first pair at the given size.
void report_growth(const CheckContext& context, const Rehearsal& rehearsal, Arms& arms,
                   const RunPair& first);

// In disruption.cpp. What went wrong for the load, or for the migration, while both ran. Call it
// last: it leaves out what other findings tell.
void report_disruption(const CheckContext& context, const Rehearsal& rehearsal);

}  // namespace headroom::gate
