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
  buffers,      // for each of the aimed operations
  server_time,  // for a call of the aimed statements
  failures,     // the share of their tries that fail
  latency,      // their mean, from the scheduled time
  user_wait,    // the mean of the named UserWait
  lock_waits,   // in 100 operations of any kind
};

// It needs a fixed amount of work, and not real time.
inline bool measures_work(Metric metric) {
  return metric == Metric::buffers || metric == Metric::server_time;
}

struct Aim {
  Metric metric = Metric::buffers;
  std::vector<std::string> operations;  // empty: every foreground operation
  std::string user_wait;
  // The Statement::sql of those at fault, costliest first. The plans shown are of the first.
  std::vector<std::string> statements;
  // The gain depends on the state of the pages, which churn alters: measure after a warm-up, and
  // make sure that it lasts.
  bool depends_on_ageing = false;
  // Buffers are counted for a call of `statements`, whatever else their operations send.
  bool per_statement = false;
  // With `per_statement`, the statements that the change can make more expensive. Its costs are
  // sought there alone, where other changes share its runs.
  std::vector<std::string> writers;

  std::string statement() const { return statements.empty() ? "" : statements.front(); }
};

// One way to fix a fault.
struct Option {
  std::string action;  // becomes Finding::action if this option is chosen
  Change change;
  std::optional<double> x;  // its place on the curve of a sweep

  // Where set, these take the place of the finding's own once the option is chosen.
  Subject subject;
  std::vector<std::string> caveats;
  // Where it is several fixes at once, each by itself. Only those that earn their place stay.
  std::vector<Option> parts;
  std::vector<Snippet> snippets;
  bool spares_writers = false;  // so it may win with a smaller gain for readers
};

// The options as one, which has them as its parts.
Option combined(std::vector<Option> parts);

// Makes the finding's words describe this option.
void adopt(const Option& option, Finding& finding);

// An advisor's suspicion. Each option is tried once, and the best is tried in full. Among options
// that do about equally well the earliest wins, so list the mildest first.
struct Proposal {
  // As it reads untried. A trial sets status, action and SQL, and lowers the severity to a note
  // unless the change is verified and matters.
  Finding finding;
  Aim aim;
  std::vector<Option> options;  // empty: nothing to try, and the finding stands as it is
  // The share of the load's work or time that the fault can account for. It orders the trials.
  double load_share = 0;
  double relief = 1;  // the share of the aimed statements' time that the fix is expected to save
  std::string sweep;  // the curve's x label, where the options are a sweep
  std::optional<double> current_x;  // where the store stands on that curve
  std::string summary_if_refuted;   // the answer to give where no option helps; may be empty
  // Nothing shows that this is the cause. Unless it helps on sample calls, it is never reported.
  bool is_a_guess = false;
};

struct Advice {
  std::vector<Proposal> proposals;
  std::vector<NotChecked> not_checked;
};

}  // namespace headroom
