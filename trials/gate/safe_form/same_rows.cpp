#include "trials/gate/safe_form/same_rows.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "db/require.h"
#include "trials/runner/row_sums.h"

namespace headroom::gate {
namespace {

using trials::RowSums;
using trials::Summed;
using trials::unequal_sums;

class RowComparison {
 public:
  RowComparison(const CheckContext& context, const std::vector<MigrationStep>& original,
                const OtherForm& form, bool has_load)
      : context_(context), original_(original), form_(form), has_load_(has_load) {
    if (!has_load) return;
    constexpr std::size_t kMostBursts = 12;
    const std::vector<MigrationStatement>& statements = form.migration.statements;
    for (std::size_t at = 0; at < statements.size(); ++at) {
      if (form.rewritten.contains(form.origins[at]) &&
          may_change_store(statements[at].sql, form.migration.dialect)) {
        bursts_.push_back(at);
      }
    }
    const std::size_t count = bursts_.size();
    if (count <= kMostBursts) return;
    for (std::size_t n = 0; n < kMostBursts; ++n) bursts_[n] = bursts_[n * count / kMostBursts];
    bursts_.resize(kMostBursts);
  }

  // Empty where the original itself does not leave the same rows twice.
  std::optional<RowVerdict> verdict() {
    const RowSums first = after_original(false);
    const std::set<std::string> failed_anyway = std::exchange(failed_, {});
    const RowSums found = after_form();
    for (const std::string& operation : failed_) {
      if (!failed_anyway.contains(operation))
        return RowVerdict{false, operation + " failed between its steps"};
    }
    if (found == first) return agreement({});
    // What the clock or chance fills in differs between any two runs.
    const std::set<Summed> unsteady = unequal_sums(first, after_original(false));
    if (std::ranges::count(unsteady, Summed::Of::rows, &Summed::of) > 0) return std::nullopt;
    const auto differences_from = [&](const RowSums& wanted) {
      std::set<Summed> unequal = unequal_sums(wanted, found);
      std::erase_if(unequal, [&](const Summed& one) { return unsteady.contains(one); });
      return unequal;
    };
    const std::set<Summed> unequal = differences_from(first);
    if (unequal.empty() || (has_load_ && differences_from(after_original(true)).empty())) {
      return agreement(unsteady);
    }
    return RowVerdict{false, trials::difference_in(*unequal.begin())};
  }

 private:
  RowVerdict agreement(const std::set<Summed>& unsteady) const {
    std::vector<std::string> columns;
    for (const Summed& one : unsteady) {
      if (one.of == Summed::Of::values) columns.push_back(one.table + "." + one.column);
    }
    std::string words =
        has_load_ ? "Under the same load, it leaves the same rows as the original."
                  : "It writes no row of its own, and leaves the same rows as the original on an "
                    "idle copy. This load does not repeat exactly.";
    if (!columns.empty()) {
      words += fmt::format(" The values of {} differ in every run, and were left out.",
                           shortened(joined(columns), 200));
    }
    return {true, words};
  }

  // One client with one seed sends the same statements every time.
  void send_burst(db::Database& copy, std::size_t number) {
    constexpr std::uint64_t kPasses = 20;
    const loadgen::Measured burst =
        context_.runner.workload().run(context_.runner.engine(), copy,
                                       {.passes = kPasses,
                                        .fewest_passes = 1,
                                        .runs_everything = true,
                                        .skips_idle_time = true,
                                        .is_trial = true,
                                        .adjustments = {.rate = 0, .clients = 1},
                                        .seed = number + 1},
                                       {}, context_.runner.stop());
    for (const Operation& operation : burst.operations) {
      if (count_of(operation.errors, FailureKind::other) > 0) failed_.insert(operation.name);
    }
  }

  // Each burst is sent once `is_due(burst, steps_done)`, and the rest at the end.
  RowSums after(const Migration& migration,
                const std::function<bool(std::size_t, std::size_t)>& is_due) {
    const auto copy = context_.store.clone();
    std::size_t sent = 0;
    std::exception_ptr error;  // a tool's commits come on threads of their own
    const auto catch_up = [&](std::size_t steps_done) {
      try {
        while (!error && sent < bursts_.size() && is_due(sent, steps_done))
          send_burst(*copy, sent++);
      } catch (const std::runtime_error&) {
        error = std::current_exception();
      }
    };
    catch_up(0);
    const Applied applied = context_.migrate(*copy, migration, {.after_commit = catch_up});
    if (error) std::rethrow_exception(error);
    if (applied.ending != Applied::Ending::done) throw MeasureError("a run did not reach its end");
    while (sent < bursts_.size()) send_burst(*copy, sent++);
    return trials::row_sums_of(*db::open_session(*copy), copy->probes()->catalog());
  }

  RowSums after_form() {
    return after(form_.migration,
                 [&](std::size_t burst, std::size_t done) { return bursts_[burst] < done; });
  }

  // `late`: each transaction takes effect at the last of the other form's commits, not the first.
  RowSums after_original(bool late) {
    return after(context_.request.migration, [&](std::size_t burst, std::size_t done) {
      const int origin = form_.origins[bursts_[burst]];
      const bool is_last =
          burst + 1 == bursts_.size() || form_.origins[bursts_[burst + 1]] != origin;
      const int committed =
          done == 0 ? 0 : original_[std::min(done, original_.size()) - 1].transaction;
      return committed >= (late && !is_last ? origin - 1 : origin);
    });
  }

  const CheckContext& context_;
  const std::vector<MigrationStep>& original_;
  const OtherForm& form_;
  bool has_load_;
  std::vector<std::size_t> bursts_;  // the other form's statements that a burst of load follows
  std::set<std::string> failed_;     // operations, in the bursts so far
};

}  // namespace

RowVerdict compare_rows(const CheckContext& context, const std::vector<MigrationStep>& original,
                        const OtherForm& form) {
  const auto compared = [&](bool has_load) -> std::optional<RowVerdict> {
    try {
      return RowComparison(context, original, form, has_load).verdict();
    } catch (const std::runtime_error&) {  // such as a load that no longer fits the schema
      if (context.runner.stopped()) throw Interrupted();
      return std::nullopt;
    }
  };
  std::optional<RowVerdict> verdict;
  if (context.runner.load().counts_passes) verdict = compared(true);
  if (!verdict && !form.writes_rows) verdict = compared(false);
  return verdict.value_or(RowVerdict{
      false, "its rows could not be compared with the original's, as the runs do not repeat"});
}

}  // namespace headroom::gate
