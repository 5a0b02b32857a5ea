#pragma once

#include <memory>
#include <vector>

#include "model/proposal.h"

// What a captured load can show stops where it stops being like production's.
namespace headroom::advisors {

// Marks the run's statements that are not reproduced, and adds the doubts that follow.
void note_fidelity(std::shared_ptr<Fidelity> fidelity, Run& run);

// Takes the options from proposals that are about such statements, so that none is verified.
void hold_to_production(const Run& run, std::vector<Proposal>& proposals);

// Says so on each finding that was verified on made-up rows.
void note_stand_in(const Run& run, std::vector<Finding>& findings);

}  // namespace headroom::advisors
