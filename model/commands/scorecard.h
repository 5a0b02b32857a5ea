#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace headroom {

struct Run;

// A figure that says how far it can be trusted.
struct Figure {
  enum class Unit { number, ms, bytes };
  enum class Basis { measured, projected };

  std::string id;     // stable, for scripts and comparisons: "server_cpu_ms_per_job"
  std::string label;  // "Server CPU for each job"
  std::optional<double> value;
  Unit unit = Unit::number;
  Basis basis = Basis::measured;
  bool more_is_better = false;
  std::string note;  // how it was found, or why there is no value

  // The value with its unit, or "not measured".
  std::string text() const;
};

// Two results compare only as far as their conditions are the same.
struct Condition {
  std::string name;  // "Engine", "Round trip"
  std::string value;

  bool operator==(const Condition&) const = default;
};

// Hardware, versions, durability, round trip, load and seed. Measured times are given as a band,
// so that two runs in one place have equal conditions.
std::vector<Condition> conditions_of(const Run& run);

// What a store costs its scheduler, in figures that sites can compare.
struct Scorecard {
  struct Conformance {
    std::string rule;         // "no task ran before its predecessors"
    std::uint64_t cases = 0;  // that put it to the test; with none, it was not shown
    std::uint64_t violations = 0;
  };

  std::vector<Figure> figures;
  std::vector<Conformance> conformance;
  std::vector<Condition> conditions;
};

}  // namespace headroom
