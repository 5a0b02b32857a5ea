#include "trials/capacity/scaling_fit.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include <Eigen/Cholesky>
#include <fmt/core.h>

#include "base/units.h"

namespace headroom::trials {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;
using Points = std::vector<Scaling::Point>;

constexpr std::size_t kFewestCounts = 6;
constexpr double kMostError = 0.1;    // of the mean throughput
constexpr double kSmallError = 0.05;  // a level curve has no variation for a fit to explain
constexpr double kLeastRSquared = 0.8;
constexpr double kReach = 2;      // times the most clients that were measured
constexpr double kEnough = 0.95;  // of the most throughput, for the pool

// N / X = (1 + σ(N-1) + κN(N-1)) / λ is linear in (1, σ, κ) / λ, which is what we solve for.
Vector3d terms_at(double clients) { return {1, clients - 1, clients * (clients - 1)}; }

double squared_error(const Points& points, const Vector3d& weights) {
  double sum = 0;
  for (const auto& [clients, per_second] : points) {
    const double time = terms_at(clients).dot(weights);
    if (!(time > 0)) return std::numeric_limits<double>::infinity();
    sum += std::pow(per_second - clients / time, 2);
  }
  return sum;
}

// A step of Gauss and Newton. The terms that `free` has a zero for stay as they are.
Vector3d step_from(const Points& points, const Vector3d& weights, const Vector3d& free) {
  Matrix3d normal = Matrix3d::Zero();
  Vector3d gradient = Vector3d::Zero();
  for (const auto& [clients, per_second] : points) {
    const double time = terms_at(clients).dot(weights);
    const Vector3d slope = terms_at(clients).cwiseProduct(free) * (-clients / (time * time));
    normal += slope * slope.transpose();
    gradient += slope * (per_second - clients / time);
  }
  return normal.ldlt().solve(gradient);
}

Vector3d best_weights(const Points& points, const Vector3d& free) {
  constexpr int kMostSteps = 200;
  constexpr double kSmallestShare = 1e-9;
  Vector3d weights(1 / std::ranges::max(points, {}, &Scaling::Point::per_second).per_second, 0, 0);
  for (int steps = 0; steps < kMostSteps; ++steps) {
    const Vector3d step = step_from(points, weights, free);
    const double error = squared_error(points, weights);
    double share = 1;
    while (share > kSmallestShare && !(squared_error(points, weights + share * step) < error)) {
      share /= 2;
    }
    if (share <= kSmallestShare) break;
    weights += share * step;
  }
  return weights;
}

// The best fit within the bounds has each of σ and κ either free or at zero.
Vector3d best_within_bounds(const Points& points) {
  Vector3d best = best_weights(points, {1, 0, 0});
  for (const Vector3d& free : {Vector3d(1, 1, 0), Vector3d(1, 0, 1), Vector3d(1, 1, 1)}) {
    const Vector3d weights = best_weights(points, free);
    const bool is_within = weights[0] > 0 && weights.minCoeff() >= 0;
    if (is_within && squared_error(points, weights) < squared_error(points, best)) best = weights;
  }
  return best;
}

void size_pool(Scaling& scaling) {
  const ScalingLaw& law = *scaling.law;
  const double reach = scaling.reach.emplace(kReach * scaling.points.back().clients);
  double best = reach;
  if (law.kappa > 0 || law.sigma >= 1) {
    const double peak =
        law.sigma >= 1 ? 1 : std::max(1.0, std::floor(std::sqrt((1 - law.sigma) / law.kappa)));
    if (peak <= reach) scaling.peak = {peak, law.at(peak)};
    best = std::min(peak, reach);
  }
  double pool = 1;
  while (law.at(pool) < kEnough * law.at(best)) ++pool;
  scaling.pool = {pool, law.at(pool)};
}

}  // namespace

Scaling fit_scaling(std::vector<Scaling::Point> points, std::string source) {
  std::ranges::stable_sort(points, {}, &Scaling::Point::clients);
  Scaling scaling{.source = std::move(source), .points = points};
  std::set<double> counts;
  double mean = 0;
  for (const auto& [clients, per_second] : points) {
    if (per_second > 0) counts.insert(clients);
    mean += ratio(per_second, points.size());
  }
  if (counts.size() < kFewestCounts) {
    scaling.refusal =
        fmt::format("it takes throughput at {} numbers of clients, and there is at {}",
                    kFewestCounts, counts.size());
    return scaling;
  }

  const Vector3d weights = best_within_bounds(points);
  double variation = 0;
  for (const Scaling::Point& point : points) variation += std::pow(point.per_second - mean, 2);
  const double unexplained = squared_error(points, weights);
  const double error = std::sqrt(ratio(unexplained, points.size())) / mean;
  const double r_squared = 1 - ratio(unexplained, variation);
  if (error > kMostError || (error > kSmallError && r_squared < kLeastRSquared)) {
    scaling.refusal = fmt::format(
        "the points lie {} from the best curve (R² {:.2f}), so they are too noisy or follow "
        "another law",
        format_share(error), r_squared);
    return scaling;
  }
  scaling.law = {1 / weights[0], weights[1] / weights[0], weights[2] / weights[0]};
  scaling.r_squared = r_squared;
  scaling.typical_error = error;
  size_pool(scaling);
  return scaling;
}

}  // namespace headroom::trials
