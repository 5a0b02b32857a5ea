#pragma once

#include <optional>
#include <string>
#include <vector>

namespace headroom {

// A fault that we looked for, with all that it takes to see it, and did not find.
struct RuledOut {
  std::string rule;
  std::string because;
};

// What became of a finding since an earlier report.
struct FollowUp {
  enum class State {
    cleared,
    remains,
    appeared,
    unknown,  // it is gone, but so is what we saw it by
  };
  std::string rule;
  std::string subject;
  std::string summary;
  State state = State::remains;
};

// What `inspect` concludes, beside its findings.
struct Inspection {
  enum class Outcome {
    faults,   // some finding is above a note
    busy,     // no fault was found, but the server is hard at work or slow
    healthy,  // the database is not the problem
    idle,     // nor is it now, since nothing was asked of it
    unsure,   // no fault was found, but too much could not be seen
  };
  Outcome outcome = Outcome::unsure;
  std::string verdict;  // a sentence or two
  std::vector<RuledOut> ruled_out;
  std::string since;  // when the earlier report, or the watch, began; empty without one
  std::vector<FollowUp> follow_ups;
  std::optional<double> refresh_seconds;  // while --watch keeps the report up to date
};

}  // namespace headroom
