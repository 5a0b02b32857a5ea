#include "trials/capacity/rate_search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace headroom::trials {
namespace {

using Purpose = RateRun::Purpose;

constexpr double kLowestRate = 1;  // unless the store manages less than 8 when flat out
constexpr double kHighestRate = 1e7;

// The rates that may be tried, numbered from the first guess at 0.
class Ladder {
 public:
  Ladder(double first_guess, const RateTrier& trier, std::vector<RateRun>& runs)
      : first_guess_(first_guess),
        bottom_(rung_of(std::min(kLowestRate, first_guess / 8))),
        top_(rung_of(kHighestRate)),
        trier_(trier),
        runs_(runs) {}

  // The highest rung that meets the objective, to within `precision` rungs; empty where none does.
  // Strides double until the limit is between two rungs, and then the gap is halved.
  std::optional<int> climb(Purpose purpose, int from, int stride, int precision) {
    std::optional<int> met;
    std::optional<int> missed;
    for (int rung = from;; stride *= 2) {
      (meets(rung, purpose) ? met : missed) = rung;
      if (missed == bottom_ || met == top_) return met;
      if (met && (!trier_.has_time() || (missed && *missed - *met <= precision))) return met;
      if (met && missed) {
        rung = *met + (*missed - *met) / 2;
        stride = 1;
      } else {
        rung = std::clamp(met ? rung + stride : rung - stride, bottom_, top_);
      }
    }
  }

 private:
  int rung_of(double rate) const {
    return static_cast<int>(std::ceil(std::log(rate / first_guess_) / std::log(kRateStep)));
  }

  const RateRun& run(int rung, Purpose purpose, int repeat) {
    RateRun& added =
        runs_.emplace_back(trier_.run(first_guess_ * std::pow(kRateStep, rung), purpose, repeat));
    added.purpose = purpose;
    return added;
  }

  // A short run near the line is decided by the best of three.
  bool meets(int rung, Purpose purpose) {
    const RateRun first = run(rung, purpose, 0);
    if (purpose == Purpose::confirm || !first.near_the_line || !trier_.has_time()) {
      return first.met();
    }
    return run(rung, purpose, 1).met() == first.met() ? first.met() : run(rung, purpose, 2).met();
  }

  double first_guess_;
  int bottom_;
  int top_;
  const RateTrier& trier_;
  std::vector<RateRun>& runs_;
};

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

double highest_met(const std::vector<RateRun>& runs, double below, bool only_long) {
  double highest = 0;
  for (const RateRun& run : runs) {
    const bool counts = !only_long || run.purpose == Purpose::confirm;
    if (counts && run.met() && run.rate < below) highest = std::max(highest, run.rate);
  }
  return highest;
}

double lowest_missed(const std::vector<RateRun>& runs, double above) {
  double lowest = kUnbounded;
  for (const RateRun& run : runs) {
    if (!run.met() && run.rate > above) lowest = std::min(lowest, run.rate);
  }
  return lowest;
}

}  // namespace

void search_rates(double first_guess, const RateTrier& trier, std::vector<RateRun>& runs) {
  Ladder ladder(first_guess, trier, runs);
  if (const std::optional<int> rough = ladder.climb(Purpose::search, 0, 4, 2)) {
    ladder.climb(Purpose::confirm, *rough, 1, 1);
  }
}

RateLimit limit_of(std::vector<RateRun> runs) {
  RateLimit limit{.rate = highest_met(runs, kUnbounded, true)};
  limit.confirmed = limit.rate > 0;
  // A long run overrules the short ones. Where no long one ran, those must not have disagreed.
  if (!limit.confirmed) limit.rate = highest_met(runs, lowest_missed(runs, 0), false);

  const double first_miss = lowest_missed(runs, 0);
  const double safe = highest_met(runs, first_miss, false);
  limit.low = std::min(limit.rate, safe > 0 ? safe : first_miss / kRateStep);
  const double high = lowest_missed(runs, highest_met(runs, kUnbounded, false));
  if (high != kUnbounded) limit.high = high;
  const double next = lowest_missed(runs, limit.rate);
  if (next != kUnbounded && limit.rate > 0) limit.resolution = next / limit.rate - 1;
  limit.runs = std::move(runs);
  return limit;
}

}  // namespace headroom::trials
