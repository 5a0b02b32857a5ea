#include "trials/capacity/limit.h"

#include <fmt/core.h>

#include "advisors/bottleneck/bottleneck.h"
#include "base/text.h"
#include "trials/capacity/rate_search.h"
#include "trials/runner/baseline.h"

namespace headroom::trials {
namespace {

using Purpose = RateRun::Purpose;

constexpr double kFirstGuess = 0.85;  // of the rate when flat out
constexpr double kBlindGuess = 8;     // where nothing got done
constexpr double kPastTheLimit = 1.25;
// In lengths of a short run.
constexpr double kLongRun = 3;
constexpr double kVerdictRun = 1.5;
constexpr double kBriefRun = 0.67;

class LimitFinder {
 public:
  LimitFinder(RateRunner& rates, const Objective& objective, Clock::time_point deadline,
              LimitFound& found)
      : rates_(rates), objective_(objective), deadline_(deadline), found_(found) {}

  void find() {
    progress().step("Running the load at full speed");
    const Run& flat_out = found_.run.emplace(rates_.watch(rates_.plan(0, kBriefRun)));
    if (rates_.runner().load().counts_passes) require_something_measured(flat_out);
    const double most = delivered_by(flat_out);
    search(most > 0 ? kFirstGuess * most : kBlindGuess);
    RateLimit& limit = *found_.search;
    if (limit.rate == 0) {
      found_.bottleneck = advisors::find_bottleneck(*found_.run);
      return;
    }
    progress().step("Running past the limit, to see what runs out");
    found_.bottleneck = advisors::find_bottleneck(add_to_curve(kPastTheLimit, kVerdictRun));
    for (const double share : {0.5, 0.2}) {
      if (has_time()) add_to_curve(share, kBriefRun);
    }
  }

 private:
  const Progress& progress() const { return rates_.runner().progress(); }
  bool has_time() const { return Clock::now() < deadline_; }

  void search(double first_guess) {
    progress().step("Searching for the highest rate with " + joined(objective_.words()));
    std::vector<RateRun> runs;
    try {
      search_rates(first_guess,
                   {.run = [&](auto... arguments) { return try_rate(arguments...); },
                    .has_time = [&] { return has_time(); }},
                   runs);
    } catch (const std::exception&) {
      if (RateLimit so_far = limit_of(runs); so_far.rate > 0) found_.search = std::move(so_far);
      throw;
    }
    found_.search = limit_of(std::move(runs));
  }

  // Every rate meets the same jobs, so that they differ in the rate alone. A repeat meets others.
  RateRun try_rate(double rate, Purpose purpose, int repeat) {
    const bool is_long = purpose == Purpose::confirm;
    loadgen::Plan plan = rates_.plan(rate, is_long ? kLongRun : 1);
    plan.checks_invariants = is_long;
    plan.seed = rates_.runner().workload().seed() + 1000 * repeat;
    Run run = rates_.watch(plan);
    RateRun judged = objective_.judge(run, rate);
    progress().step(fmt::format("  {} a second{}: {}", format_number(rate),
                                is_long ? ", for longer" : "",
                                judged.met() ? "met" : "missed: " + judged.misses.front()));
    // Long runs that meet it come in ascending order. A broken invariant must not be lost.
    const bool confirms = is_long && judged.met();
    if ((confirms || !confirmed_ || run.violations() > 0) && found_.run->violations() == 0) {
      found_.run = std::move(run);
    }
    confirmed_ |= confirms;
    return judged;
  }

  Run add_to_curve(double share_of_limit, double lengths) {
    RateLimit& limit = *found_.search;
    const double rate = share_of_limit * limit.rate;
    Run run = rates_.watch(rates_.plan(rate, lengths));
    limit.runs.emplace_back(objective_.judge(run, rate)).purpose = Purpose::curve;
    return run;
  }

  RateRunner& rates_;
  const Objective& objective_;
  Clock::time_point deadline_;
  LimitFound& found_;
  bool confirmed_ = false;
};

}  // namespace

void find_limit(RateRunner& rates, const Objective& objective, Clock::time_point deadline,
                LimitFound& found) {
  LimitFinder(rates, objective, deadline, found).find();
}

}  // namespace headroom::trials
