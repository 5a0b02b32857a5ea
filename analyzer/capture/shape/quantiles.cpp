#include "analyzer/capture/shape/quantiles.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "analyzer/capture/shape/vocabulary.h"
#include "base/units.h"

namespace headroom::capture {
namespace {

constexpr std::size_t kMostKnots = 16;
constexpr double kLargestError = 0.02;

// Even steps, and ever finer ones towards each end.
Knots fine_quantiles(std::vector<Weighted> values) {
  constexpr int kSteps = 128;
  std::ranges::sort(values, {}, &Weighted::value);
  double total = 0;
  for (const Weighted& one : values) total += one.weight;
  std::set<double> shares{0, 1};
  for (int step = 1; step < kSteps; ++step) shares.insert(ratio(step, kSteps));
  for (double share = 1.0 / kSteps; share * total > 0.5; share /= 2)
    shares.insert({share, 1 - share});
  Knots knots;
  auto next = values.begin();
  double passed = 0;
  for (const double share : shares) {
    while (next + 1 != values.end() && passed + next->weight <= share * total)
      passed += next++->weight;
    knots.emplace_back(share, next->value);
  }
  return knots;
}

// How far the point is from the line between two others, in shares, over what is allowed there.
double error_of(const Knots::value_type& point, const Knots::value_type& from,
                const Knots::value_type& to, double least) {
  if (to.second == from.second) return 0;
  const double on_line = from.first + (to.first - from.first) * (point.second - from.second) /
                                          (to.second - from.second);
  const double allowed = std::min(kLargestError, std::min(point.first, 1 - point.first) / 2);
  return std::abs(on_line - point.first) / std::max(allowed, least);
}

double order_of(const std::vector<Weighted>& values) {
  constexpr double kAsGoodAsSorted = 0.985;
  std::vector<std::size_t> places(values.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {}, [&](std::size_t place) { return values[place].value; });
  const double middle = (static_cast<double>(values.size()) - 1) / 2;
  double together = 0;
  double ranks = 0;
  double rows = 0;
  for (std::size_t from = 0, to = 0; from < places.size(); from = to) {
    while (to < places.size() && values[places[to]].value == values[places[from]].value) ++to;
    const double rank = static_cast<double>(from + to - 1) / 2 - middle;  // ties share theirs
    for (std::size_t at = from; at < to; ++at) {
      const double row = static_cast<double>(places[at]) - middle;
      together += rank * row;
      ranks += rank * rank;
      rows += row * row;
    }
  }
  const double order = ranks == 0 ? 1 : together / std::sqrt(ranks * rows);
  return std::abs(order) >= kAsGoodAsSorted ? std::round(order) : std::round(order * 100) / 100;
}

}  // namespace

Knots quantiles_of(std::vector<Weighted> values, int digits) {
  if (values.empty()) return {};
  const double least_error = 1.01 / static_cast<double>(values.size());
  const Knots fine = fine_quantiles(std::move(values));
  std::set<std::size_t> kept{0, fine.size() - 1};
  while (kept.size() < kMostKnots) {
    std::pair<double, std::size_t> worst{1, 0};
    for (auto from = kept.begin(), to = std::next(from); to != kept.end(); from = to++) {
      for (std::size_t at = *from + 1; at < *to; ++at)
        worst = std::max(worst, {error_of(fine[at], fine[*from], fine[*to], least_error), at});
    }
    if (worst.first <= 1) break;
    kept.insert(worst.second);
  }
  Knots knots;
  for (const std::size_t at : kept)
    knots.emplace_back(rounded(fine[at].first, 7), rounded(fine[at].second, digits));
  if (knots.front().second == knots.back().second) knots.resize(1);
  return knots;
}

Spread spread_of(const std::vector<Weighted>& values, int digits) {
  return {quantiles_of(values, digits), values.empty() ? 0 : order_of(values)};
}

}  // namespace headroom::capture
