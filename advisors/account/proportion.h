#pragma once

#include <string>
#include <vector>

#include "advisors/account/effort.h"
#include "model/run.h"

// Whether each statement's work is in proportion to its result. No rule has a say in this.
namespace headroom::advisors {

struct Proportion {
  enum class Kind {
    fair,
    excessive,
    waiting,  // its time goes to waiting for other sessions
    failing,  // it times out or deadlocks
    unknown,
  };

  Kind kind = Kind::unknown;
  std::string reason;  // follows the statement's name: "reads 747 buffers to return 1 row"
  Effort effort;
  double time_share = 0;
  // The nested statement in which an excessive one does its work, as a position in the run.
  std::optional<std::size_t> inner;
};

// One for each of the run's statements, in their order.
std::vector<Proportion> proportions_of(const Run& run);

// The statements with a warning's share of the time that are, or may be, out of proportion.
std::vector<const Statement*> out_of_proportion(const Run& run);

}  // namespace headroom::advisors
