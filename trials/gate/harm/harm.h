#pragma once

#include <string>
#include <vector>

#include "model/commands/gate.h"
#include "model/run.h"
#include "trials/gate/harm/states.h"

// What one pair of runs, before the migration and after it, shows. A harm counts only if every
// pair shows it.
namespace headroom::gate {

struct Harm {
  enum class Kind {
    fails,           // an operation fails, or fails more often
    violates,        // an invariant
    finds_nothing,   // a statement that found rows now finds none
    other_states,    // the load leaves its rows in other states
    writes_nothing,  // to a column that it used to change
    more_work,
    more_wal,
    more_time,  // at the same work; only a suspicion, until weigh_time() has seen the plans
    grows,      // a statement's work now grows with the store
  };
  Kind kind = Kind::fails;
  std::string subject;  // an operation, an invariant or a column
  Pair figures;
  std::string statement;  // the Statement::sql that is most to blame, after the migration
  std::string message;    // the server's, or the state

  bool is_same_as(const Harm& other) const {
    return kind == other.kind && subject == other.subject;
  }
  bool breaks() const { return kind <= Kind::writes_nothing; }
  bool is_about_a_column() const {
    return kind == Kind::other_states || kind == Kind::writes_nothing;
  }
};

struct RunPair {
  Run before;
  Run after;
  // The rows that each run added to each state. Empty where they were not counted.
  StateCounts gains_before;
  StateCounts gains_after;
};

// Whether an operation ran often enough in both runs for its work to be compared.
bool can_compare(const Operation& before, const Operation* after);

std::vector<Harm> harms_in(const Run& before, const Run& after, const GateLimits& limits);

// Columns where one run fills a state and the other does not, or that only the first changes.
std::vector<Harm> other_states_in(const RunPair& pair);

// Statements whose work is larger on the larger store after the migration, and was not before.
// `factor` is the ratio of the sizes. Figures are the work of one call on each store.
std::vector<Harm> growth_in(const RunPair& smaller, const RunPair& larger, double factor);

// Null where the run has none such.
const Statement* find_statement(const Run& run, const std::string& sql, bool nested = false);
// The operation's statement, nested or not, whose work rose most.
const Statement* largest_regression(const Run& before, const Run& after,
                                    const std::string& operation, bool nested,
                                    double Work::*measure = &Work::buffers);

}  // namespace headroom::gate
