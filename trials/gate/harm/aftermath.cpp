#include "trials/gate/harm/aftermath.h"

#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "base/error.h"
#include "model/limits.h"

namespace headroom::gate {
namespace {

// Taken where the work has not doubled; three pairs do otherwise.
constexpr std::size_t kMostPairs = 5;

bool all_rise(const Confirmed& confirmed, double factor) {
  return std::ranges::all_of(confirmed.pairs,
                             [&](const Pair& pair) { return pair.after >= factor * pair.before; });
}

// Time alone is noisy. It counts where the plan handles more rows too, or it is far past any noise.
bool weigh_time(Confirmed& confirmed, const Trial& plans, const GateLimits& limits) {
  constexpr double kFarPastNoise = 3;
  constexpr double kLeastMs = 0.25;
  if (plans.plan_before && plans.plan_after) {
    const Pair rows{plans.plan_before->all_rows_met(), plans.plan_after->all_rows_met()};
    if (rows.after >= rows.before * (1 + limits.work_rise) &&
        rows.after - rows.before >= kLeastRows) {
      confirmed.rows = rows;
      return true;
    }
  }
  return all_rise(confirmed, kFarPastNoise) &&
         std::ranges::all_of(confirmed.pairs,
                             [](const Pair& pair) { return pair.after - pair.before >= kLeastMs; });
}

// More work takes more time, which is no second harm. A crawl, for its part, leaves so few passes
// that their work looks a little higher.
void keep_one_harm_each(std::vector<Confirmed>& harms) {
  // What fails leaves its rows as they were, and one column tells of the others.
  bool is_broken = false;
  std::erase_if(harms, [&](const Confirmed& one) {
    return std::exchange(is_broken, is_broken || one.harm.breaks()) && one.harm.is_about_a_column();
  });
  const std::vector<Confirmed> all = harms;
  std::erase_if(harms, [&](const Confirmed& one) {
    return std::ranges::any_of(all, [&](const Confirmed& other) {
      const bool is_time = one.harm.kind == Harm::Kind::more_time;
      if (other.harm.subject != one.harm.subject || one.harm.breaks() ||
          is_time == (other.harm.kind == Harm::Kind::more_time)) {
        return false;
      }
      return is_time !=
             (all_rise(is_time ? one : other, 10) && !all_rise(is_time ? other : one, 2));
    });
  });
}

// Three pairs settle a harm that is plain. One that is near the limit must show in more.
bool is_settled(const Confirmed& confirmed) {
  const bool is_plain = all_rise(confirmed, confirmed.harm.kind == Harm::Kind::more_time ? 10 : 2);
  return confirmed.pairs.size() >= (is_plain || confirmed.harm.kind == Harm::Kind::finds_nothing ||
                                            confirmed.harm.is_about_a_column()
                                        ? std::size_t{limits::kPairs}
                                        : kMostPairs);
}

void add_work(const CheckContext& context, const std::deque<RunPair>& pairs) {
  for (const Operation& operation : pairs.front().before.operations) {
    WorkChange sum{operation.name};
    double count = 0;
    for (const RunPair& pair : pairs) {
      const Operation* was = pair.before.find_operation(operation.name);
      const Operation* now = pair.after.find_operation(operation.name);
      if (!was || !can_compare(*was, now)) continue;
      sum.work = {sum.work.before + was->work->buffers, sum.work.after + now->work->buffers};
      sum.wal_bytes = {sum.wal_bytes.before + was->work->wal_bytes,
                       sum.wal_bytes.after + now->work->wal_bytes};
      ++count;
    }
    // The user wrote each script to be judged. A scenario and a log have their rare operations.
    const loadgen::Description& load = context.runner.load();
    const bool is_script = operation.background
                               ? operation.failed > 0
                               : load.counts_passes && !load.is_log && !load.is_capture;
    if (count == 0 && is_script && pairs.front().after.find_operation(operation.name)) {
      context.doubts.push_back(
          fmt::format("{} succeeded too seldom for its work to be compared{}", operation.name,
                      operation.first_error.empty()
                          ? ""
                          : ": " + shown_message(operation.first_error, context.baseline.catalog)));
    } else if (count == 0) {
      context.report.not_checked.push_back(
          {kMigrationRegresses,
           fmt::format("{} succeeded too seldom for its work to be compared.", operation.name)});
    }
    if (count == 0) continue;
    for (Pair* total : {&sum.work, &sum.wal_bytes}) {
      *total = {total->before / count, total->after / count};
    }
    context.gate.operations.push_back(sum);
  }
}

void remark_on_unconfirmed_rises(const CheckContext& context) {
  for (const WorkChange& one : context.gate.operations) {
    const auto is_its = [&](const Finding& found) { return found.subject.name == one.operation; };
    if (one.work.after - one.work.before >= 1 &&
        one.work.after >= one.work.before * (1 + context.request.limits.work_rise) &&
        std::ranges::none_of(context.report.findings, is_its)) {
      context.gate.remarks.push_back(fmt::format(
          "The work of {} is over the limit on average, but not clearly in every pair of runs.",
          one.operation));
    }
  }
}

// An operation that used to end, and is now still under way whenever a run is cut.
void refuse_to_pass_what_never_ends(const RunPair& pair) {
  for (const Operation& now : pair.after.operations) {
    const Operation* was = pair.before.find_operation(now.name);
    if (was && can_compare(*was, was) && was->skipped == 0 && now.ok + now.failed == 0 &&
        now.skipped > 0) {
      throw MeasureError(fmt::format(
          "{} ended {} before the migration and never after it, so its work cannot be compared",
          now.name, format_count(was->ok, "time")));
    }
  }
}

// Also those that the runs were too short to reach.
void check_every_statement(const CheckContext& context, const Rehearsal& rehearsal) {
  loadgen::Workload& load =
      context.request.load_after ? *context.request.load_after : context.runner.workload();
  try {
    load.check_statements(*rehearsal.migrated);
  } catch (const InputError& error) {
    const std::string whole = error.what();
    const std::string message = whole.substr(0, whole.find(". The load runs in"));
    const std::vector<MigrationStep>& steps = rehearsal.quiet.steps;
    const std::size_t step =
        step_naming(steps, steps.size(), names_in("", message, context.baseline.catalog));
    context.report.findings.push_back(finding_at(
        steps.empty() ? MigrationStep() : steps[step], kMigrationBreaks, {About::load, "the load"},
        "a statement of the load can no longer run: " + message));
  }
}

}  // namespace

std::vector<Confirmed> confirm(const std::function<std::vector<Harm>()>& next_pair) {
  std::vector<Confirmed> left;
  for (const Harm& harm : next_pair()) left.push_back({harm, {harm.figures}});
  const auto needs_a_pair = [&](const Confirmed& one) {
    // Its time adds nothing to work that has plainly risen.
    const auto explains_it = [&](const Confirmed& other) {
      return other.harm.subject == one.harm.subject && other.harm.kind == Harm::Kind::more_work &&
             all_rise(other, 2) && is_settled(other);
    };
    return !is_settled(one) && std::ranges::none_of(left, explains_it);
  };
  while (std::ranges::any_of(left, needs_a_pair)) {
    const std::vector<Harm> harms = next_pair();
    std::vector<Confirmed> still;
    for (Confirmed& confirmed : left) {
      const auto again = std::ranges::find_if(
          harms, [&](const Harm& harm) { return harm.is_same_as(confirmed.harm); });
      if (again == harms.end()) continue;
      confirmed.pairs.push_back(again->figures);
      still.push_back(std::move(confirmed));
    }
    left = std::move(still);
  }
  return left;
}

void report_aftermath(const CheckContext& context, const Rehearsal& rehearsal) {
  std::vector<Finding>& findings = context.report.findings;
  const GateLimits& limits = context.request.limits;
  const std::size_t earlier_findings = findings.size();
  check_every_statement(context, rehearsal);
  const bool refused = findings.size() > earlier_findings;

  Arms arms(context, context.runner.workload(), context.request.load_after.get(), context.store,
            *rehearsal.migrated);
  std::deque<RunPair> pairs;
  std::vector<Confirmed> harms = confirm([&] {
    context.runner.progress().step(
        fmt::format("Comparing the load before and after, pair {}", pairs.size() + 1));
    const RunPair& pair = pairs.emplace_back(arms.run_pair());
    std::vector<Harm> found = harms_in(pair.before, pair.after, limits);
    std::ranges::move(other_states_in(pair), std::back_inserter(found));
    return found;
  });
  keep_one_harm_each(harms);
  add_work(context, pairs);
  // The runs tell more of the same statement.
  const auto fails = [](const Confirmed& one) { return one.harm.kind == Harm::Kind::fails; };
  if (refused && std::ranges::any_of(harms, fails)) findings.pop_back();

  if (!harms.empty()) context.runner.progress().step("Finding the statements at fault");
  Culprits culprits(context, rehearsal.quiet.steps, arms, pairs.front().before);
  for (Confirmed& confirmed : harms) {
    Trial plans;
    add_plans(arms, context.baseline, pairs.front(), confirmed.harm, plans);
    if (confirmed.harm.kind == Harm::Kind::more_time && !weigh_time(confirmed, plans, limits))
      continue;
    Finding& finding = findings.emplace_back(finding_of(
        confirmed, culprits.of(confirmed.harm, plans.plan_before), pairs.front(), context));
    finding.trial->statement = plans.statement;
    finding.trial->plan_before = plans.plan_before;
    finding.trial->plan_after = plans.plan_after;
  }
  remark_on_unconfirmed_rises(context);
  if (!arms.invariants_unchecked().empty()) {
    context.report.not_checked.push_back(
        {kMigrationBreaks, "After the migration we " + arms.invariants_unchecked()});
  }
  const auto breaks = [](const Confirmed& one) { return one.harm.breaks(); };
  if (refused || std::ranges::any_of(harms, breaks)) {
    context.report.not_checked.push_back(
        {kMigrationRegresses, "Growth with the table was not checked, since the load is broken."});
  } else if (context.gate.operations.empty()) {
    throw MeasureError("no operation ran often enough for its work to be compared");
  } else {
    if (findings.empty()) refuse_to_pass_what_never_ends(pairs.front());
    report_growth(context, rehearsal, arms, pairs.front());
  }
}

}  // namespace headroom::gate
