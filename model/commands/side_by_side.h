#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/finding.h"

namespace headroom {

// Saved reports, compared. Every list of values has one for each side, in the order of `sides`.
struct SideBySide {
  struct Side {
    std::string label;  // "A"
    std::string file;
    std::string command;
    std::string started_at;
    std::string verdict;
    std::vector<std::string> remarks;  // what limits trust in its figures
  };

  // Something that shapes the results. A value is empty where that report does not state it.
  struct Condition {
    std::string name;
    std::vector<std::string> values;

    bool differs() const {
      return std::ranges::any_of(values, [&](const std::string& one) { return one != values[0]; });
    }
  };

  struct Figure {
    enum class Better { lower, higher, neither };
    std::string group;  // the table that it belongs in
    std::string name;
    Effect::Unit unit = Effect::Unit::count;
    Better better = Better::lower;
    // Times and rates vary from run to run far more than counts of work do.
    bool is_timed = false;
    bool is_key = false;  // for the first screen
    std::vector<std::optional<double>> values;
  };

  // A fault that some side found. A status is empty where that side has no such finding.
  struct Fault {
    std::string rule;
    std::string subject;
    std::vector<std::string> statuses;
  };

  // One curve for each side; it has no points where that side did not measure it.
  struct Overlay {
    std::string title;
    std::string x_label;
    Effect::Unit unit = Effect::Unit::count;
    std::vector<std::vector<Curve::Point>> curves;
  };

  std::vector<Side> sides;
  std::vector<Condition> conditions;
  std::vector<Figure> figures;
  std::vector<Fault> faults;
  std::vector<Overlay> overlays;
};

}  // namespace headroom
