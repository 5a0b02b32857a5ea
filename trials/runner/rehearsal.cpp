#include "trials/runner/rehearsal.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "model/limits.h"

namespace headroom::trials {
namespace {

// The slowest call comes first, and is the least like the others.
std::span<const SampleCall> calls_to_rehearse(const Statement& statement) {
  const bool is_slow = ratio(statement.work.server_ms, statement.calls) >= limits::kSlowCallMs;
  return std::span(statement.samples)
      .last(std::min<std::size_t>(statement.samples.size(), is_slow ? 1 : 3));
}

// The root of a plan counts the buffers of functions, but neither their rows nor a trigger's work.
double work_with_nested(const PlanNode& plan) {
  double buffers = 0;
  double rows = plan.all_rows_met();
  for (const PlanNode& nested : plan.nested) {
    buffers = std::max(buffers, nested.buffers);
    rows += nested.all_rows_met();
  }
  return std::max(buffers, plan.buffers) + rows / kRowsInABuffer;
}

Rehearsed run_calls(db::Database& copy, const std::vector<Rewrite>& rewrites,
                    const std::vector<const Statement*>& sent) {
  constexpr Duration kLongestCall = std::chrono::seconds(3);
  const auto probes = copy.probes();
  Rehearsed all{.work = 0};
  for (const Statement* statement : sent) {
    const std::span<const SampleCall> calls = calls_to_rehearse(*statement);
    const double weight =
        ratio(static_cast<double>(statement->calls) * statement->weight, calls.size());
    for (const SampleCall& call : calls) {
      std::string why_not;
      const std::optional<PlanNode> plan = probes->explain(rewritten_call(call.sql, rewrites),
                                                           call.parameters, kLongestCall, why_not);
      if (!plan) return {};
      *all.work += weight * work_with_nested(*plan);
    }
  }
  return all;
}

// Its undo leaves nothing behind that a plan could notice.
bool leaves_no_trace(const Step& step) {
  const auto* rewrite = std::get_if<Rewrite>(&step);
  return rewrite ? rewrite->of_a_call != nullptr : std::holds_alternative<CreateIndex>(step);
}

}  // namespace

std::vector<Rehearsed> rehearse(const LoadRunner& runner, db::Database& store, BuiltChanges& built,
                                const std::vector<Treatment>& treatments,
                                const std::vector<const Statement*>& sent) {
  std::vector<Rehearsed> all;
  std::unique_ptr<db::Database> copy;
  for (const Treatment& treatment : treatments) {
    if (runner.stopped()) throw Interrupted();
    const std::vector<Rewrite> rewrites = steps_in<Rewrite>(treatment.change);
    Rehearsed& one = all.emplace_back();
    try {
      BuiltChanges::Built* changed = built.find(treatment.sql.apply);
      if (changed || !copy) copy = (changed ? *changed->store : store).clone();
      runner.apply(*copy, function_sql(edits_of(rewrites)).after);
      if (!changed) runner.apply(*copy, treatment.sql.apply);
      one = run_calls(*copy, rewrites, sent);
      if (changed) changed->work = one.work.value_or(HUGE_VAL);
      if (!store.clones_in_place() && std::ranges::all_of(treatment.change, leaves_no_trace)) {
        runner.apply(*copy, treatment.sql.undo);
        continue;
      }
    } catch (const ChangeFailed& refusal) {
      one = {.refusal = refusal.what()};
    }
    copy.reset();
  }
  return all;
}

}  // namespace headroom::trials
