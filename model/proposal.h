#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/change.h"
#include "model/finding.h"
#include "model/run.h"

namespace headroom {

// What a change must lower in order to count.
enum class Metric {
  buffers,     // for each of the aimed operations
  failures,    // the share of their tries that fail
  latency,     // their mean, from the scheduled time
  user_wait,   // the mean of the named UserWait
  lock_waits,  // in 100 operations of any kind
};

struct Aim {
  Metric metric = Metric::buffers;
  std::vector<std::string> operations;  // empty: every foreground operation
  std::string user_wait;
  std::string statement;  // the Statement::sql whose plans to show, if any
  // The gain depends on the state of the pages, which churn alters: measure after a warm-up, and
  // make sure that it lasts.
  bool depends_on_ageing = false;
};

// One way to cure a fault.
struct Option {
  std::string action;  // becomes Finding::action if this option is chosen
  Change change;
  std::optional<double> x;  // its place on the curve of a sweep
};

// An advisor's suspicion. Each option is tried once, and the best is tried in full. Among options
// that do about equally well the earliest wins, so list the mildest first.
struct Proposal {
  // As it reads untried. A trial sets status, action and SQL, and lowers the severity to a note
  // unless the change is verified and matters.
  Finding finding;
  Aim aim;
  std::vector<Option> options;  // empty: nothing to try, and the finding stands as it is
  // The share of the load's work or time that the fault can account for. It orders the trials.
  double stake = 0;
  std::string sweep;                // the curve's x label, where the options are a sweep
  std::optional<double> current_x;  // where the store stands on that curve
  std::string summary_if_refuted;   // the answer to give where no option helps; may be empty
};

struct Advice {
  std::vector<Proposal> proposals;
  std::vector<NotChecked> not_checked;
};

}  // namespace headroom
