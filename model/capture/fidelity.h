#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace headroom {

// How a captured load does here, beside what it did in production.
struct Fidelity {
  // What production told of a statement's work, from the best to the least.
  enum class Basis { counters, plan, time, nothing };

  struct Figures {
    double calls_per_second = 0;  // at the capture's own speed
    // For each call.
    std::optional<double> rows;
    std::optional<double> buffers;
    std::optional<double> ms;
  };

  struct Line {
    std::string sql;
    double time_share = 0;  // in production
    Basis basis = Basis::nothing;
    Figures production;
    Figures here;
    std::string difference;  // follows "It"; empty where the statement is reproduced
  };

  double reproduced_share = 0;
  bool stand_in = false;         // the rows are made up
  double store_scale = 1;        // of a stand-in, against production
  std::vector<Line> statements;  // most time first
  std::vector<std::string> notes;

  // These are not stored.
  std::vector<std::string> doubts;                 // for Run::doubts
  std::map<std::string, std::string> differences;  // by class key
  std::set<std::string> altered_indexes;  // whose definitions on the stand-in are not production's
  std::set<std::string> used_indexes;     // in production
  // Tables and columns that may have wider values in production than the capture saw.
  std::set<std::pair<std::string, std::string>> unknown_widths;
};

}  // namespace headroom
