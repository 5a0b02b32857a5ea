#include "advisors/account/small_faults.h"

#include <algorithm>

#include "model/limits.h"
#include "model/server/live.h"
#include "model/traits.h"

namespace headroom::advisors {
namespace {

template <class Test, class Figure>
double sum_over(const std::vector<Proportion>& all, const Run& run, const Test& test,
                const Figure& figure) {
  double own = 0;
  double nested = 0;  // mostly a part of `own`
  for (std::size_t at = 0; at < all.size(); ++at) {
    const Statement& statement = run.statements[at];
    if (all[at].kind == Proportion::Kind::excessive && test(all[at].effort))
      (statement.nested ? nested : own) += figure(statement);
  }
  return std::max(own, nested);
}

template <class Test>
void excuse(std::vector<Proportion>& all, const Test& test) {
  for (Proportion& one : all) {
    if (one.kind != Proportion::Kind::excessive || !test(one.effort)) continue;
    one.kind = Proportion::Kind::fair;
    one.reason += ", which is too little to matter, even added to similar statements";
  }
  for (Proportion& one : all) {
    if (one.inner &&
        (one.kind == Proportion::Kind::fair || all[*one.inner].kind == Proportion::Kind::fair))
      one.inner.reset();
  }
}

}  // namespace

void excuse_the_small(std::vector<Proportion>& proportions, const Run& run) {
  constexpr double kSmallBuffers = 250;
  constexpr double kSmallRows = 10'000;
  constexpr double kSmallMs = 2;
  constexpr double kIdleLoad = 0.002;  // of one processor
  const auto is_small = [&](const Effort& effort) {
    const double most = traits_of(run.server.dialect).work_in_rows ? kSmallRows : kSmallBuffers;
    return effort.buffers <= most && effort.undisturbed_ms <= kSmallMs &&
           (!effort.plan || effort.plan->rows_handled <= kSmallRows);
  };
  const auto is_quick = [](const Effort& effort) { return effort.ms < limits::kSlowCallMs; };

  if (are_few(sum_over(proportions, run, is_small, weighted_calls), run))
    excuse(proportions, is_small);
  const double ms =
      sum_over(proportions, run, is_quick, [](const Statement& one) { return one.total_ms(); });
  if (ms < limits::kWarningShare * run.total_ms() ||
      (run.live && ms < kIdleLoad * run.live->watched_seconds * 1000)) {
    excuse(proportions, is_quick);
  }
}

}  // namespace headroom::advisors
