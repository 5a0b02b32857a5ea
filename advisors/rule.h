#pragma once

#include <string_view>
#include <vector>

#include "model/proposal.h"
#include "model/run.h"
#include "model/traits.h"

namespace headroom {
struct Digest;
}

namespace headroom::advisors {

// What a log alone suggests. Nothing is tried, so every finding is `predicted`.
struct LogAdvice {
  std::vector<Finding> findings;
  std::vector<NotChecked> not_checked;
};

// A form of a rule is a pure function. It knows no table or column by name, and need not fill in
// Finding::rule or NotChecked::rule.
using Form = Advice (*)(const Run&);

// Takes the place of a rule's forms for a run and a watch on one engine.
struct EngineForm {
  Dialect dialect;
  Form advise = nullptr;
  // Where set, these take the place of the rule's own.
  std::vector<Evidence> needs;
  std::string_view ruled_out;
};

struct Rule;

// In a watch, findings of the `symptoms` follow from one of this rule, where the test holds.
struct Cause {
  // Earlier ones are looked for first.
  enum class Test { large_enough, always, stalls, same_statement, holds_locks, overloads };

  std::vector<const Rule*> symptoms;
  Test test;
};

struct Rule {
  enum class Fix { other, adds_index, drops_index, ends_failures, ends_waits };

  std::string_view id;  // released with it, and never changed
  // It is not checked, and never ruled out, where any of these could not be collected.
  std::vector<Evidence> needs;
  // Why it does not apply to an engine, after that engine's name. Empty where it does.
  std::string_view (*exemption)(const Traits&) = nullptr;

  Form in_run = nullptr;    // `tune` and `stress`
  Form in_watch = nullptr;  // `inspect`, where in_run does not serve
  std::vector<Proposal> (*also_in_watch)(const Run&) = nullptr;  // on every engine
  void (*in_log)(const Digest&, LogAdvice&) = nullptr;           // `digest`
  int log_order = 100;  // among findings of one severity, causes come first
  std::vector<EngineForm> on_engines;

  // What `inspect` says where it had the evidence and found nothing. Empty where that proves
  // nothing.
  std::string_view ruled_out;
  std::vector<Cause> causes;
  Fix fix = Fix::other;
  bool may_explain_cost = false;  // so it is not ruled out while a statement is costly
  bool wastes_reads = false;      // which can lead to timeouts, lock waits and a full cache
  bool predicts_relief = false;   // for each statement, and a watch weighs the finding by that

  // In the form that fits the run, with the rule's id filled in.
  Advice advise(const Run& run) const;

  bool applies_to(Dialect dialect) const;
  const std::vector<Evidence>& needs_on(Dialect dialect) const;
  bool needs_on(Dialect dialect, Evidence evidence) const;
  std::string_view ruled_out_on(Dialect dialect) const;
};

}  // namespace headroom::advisors
