#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "loadgen/driver.h"
#include "trials/runner/sample.h"

// All that the search asks of the world outside. copies.h runs it on a server; tests script it.
namespace headroom::trials {

// For whoever is watching. `tick` comes from another thread.
struct Progress {
  std::function<void(const std::string&)> step = [](const std::string&) {};    // a line that stays
  std::function<void(const std::string&)> detail = [](const std::string&) {};  // one that passes
  std::function<void(const Tick&)> tick = [](const Tick&) {};
  std::function<void(Duration)> time_left = [](Duration) {};  // the latest estimate
};

// A change, with its SQL as rendered for the store that it is tried on.
struct Treatment {
  Change change;
  ChangeSql sql;
};

// The server refused a statement of a change.
class ChangeFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What a sample holds beyond its counts. Each takes time to get.
struct Wanted {
  std::string plan_for;  // a Statement::sql
  bool indexes = false;
};

// What sample calls took on an idle copy, weighted by how often their statements ran.
struct Rehearsed {
  std::optional<double> work;  // as PlanNode::work(); empty where a call failed or took too long
  std::string refusal;         // of the change, by the server
};

// Whether a rewrite does what the statement does.
struct Sameness {
  enum class Kind { same, differs, unknown };
  Kind kind = Kind::unknown;
  std::string words;  // a sentence
};

// The store in one state, which never changes: every run is on a fresh copy. Members throw
// MeasureError, and Interrupted after a stop request.
class Store {
 public:
  virtual ~Store() = default;

  // Throws ChangeFailed.
  virtual Sample sample(const Treatment& treatment, const loadgen::Plan& plan,
                        const Wanted& wanted) = 0;
  // All that the advisors need. It stops short of `dry_after` passes.
  virtual Run observe(const loadgen::Plan& plan, std::optional<std::uint64_t> dry_after) = 0;
  // Runs a few of each statement's sample calls with each treatment, without the load.
  virtual std::vector<Rehearsed> rehearse(const std::vector<Treatment>& treatments,
                                          const std::vector<const Statement*>& sent) = 0;
  // For a treatment with rewrites of what `sent` runs. Throws ChangeFailed.
  virtual Sameness compare_results(const Treatment& treatment, const Statement& sent,
                                   const Catalog& catalog) = 0;
  // Throws ChangeFailed.
  virtual std::unique_ptr<Store> changed_by(const std::vector<std::string>& sql) = 0;
};

class Runner {
 public:
  virtual ~Runner() = default;

  virtual Store& store_as_given() = 0;
  virtual const loadgen::Description& load() const = 0;
  virtual ChangeSql render(const Change& change, const Catalog& catalog) const = 0;
  virtual const Progress& progress() const = 0;
  virtual Clock::time_point now() const = 0;
};

}  // namespace headroom::trials
